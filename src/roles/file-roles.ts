// The one rule for what a file is. Evidence comes first, and the file's name decides only what that leaves open.
import { posix } from 'node:path';
import { testNameOf } from '../model/test-side.ts';
import { isUnder } from '../project/paths.ts';
import { hasHelperWord, isInSourceFolder, isNamedAfter, isSetApartByFolder, roleByName } from './names.ts';
import { Packages } from './packages.ts';
import type { Basis, FileRole, Role } from './role.ts';
import { isCode, type Tree } from './tree.ts';

/** What one launch of a runner says about the files of a tree. A `Session` is one. */
export interface RunnerFiles {
  testFiles: readonly { file: string }[];
  /** Test files too, which Redproof cannot run. */
  unsupported?: readonly { file: string }[];
  setupFiles?: readonly string[];
}

const certain = (role: Role, basis: Basis): FileRole => ({ role, basis, inDoubt: false });
const doubtful = (role: Role, basis: Basis): FileRole => ({ role, basis, inDoubt: true });

/** The roles of the files of one tree. Files are root-relative. Nothing is read before a role is asked for. */
export class FileRoles {
  readonly #tree: Tree;
  readonly #packages: Packages;
  readonly #collected: ReadonlySet<string>;
  readonly #setUp: ReadonlySet<string>;
  readonly #roles = new Map<string, FileRole>();

  constructor(tree: Tree, runners: readonly RunnerFiles[] = []) {
    this.#tree = tree;
    this.#packages = new Packages(tree);
    this.#collected = new Set(
      runners
        .flatMap(({ testFiles, unsupported = [] }) => [...testFiles, ...unsupported])
        .map(({ file }) => file),
    );
    this.#setUp = new Set(runners.flatMap(({ setupFiles = [] }) => setupFiles));
  }

  roleOf(file: string): FileRole {
    const known = this.#roles.get(file);
    if (known) return known;
    // A role may depend on those of the file's importers. In a cycle of imports, the name stands in meanwhile.
    this.#roles.set(file, certain(roleByName(this.#pathOf(file)), 'name'));
    const role = this.#decide(file);
    this.#roles.set(file, role);
    return role;
  }

  /** Whether a file is test code beyond doubt, so that an assertion in it is a test's own. */
  readonly isTestCode = (file: string): boolean => {
    const { role, inDoubt } = this.roleOf(file);
    return role === 'test' && !inDoubt;
  };

  #decide(file: string): FileRole {
    const named = roleByName(this.#pathOf(file));
    if (named === 'types') return certain(named, 'name');
    if (this.#isEntry(file)) return certain('source', 'entry-point');
    if (this.#holdsOnlyTests(file))
      return certain('test', this.#collected.has(file) ? 'collected' : 'uses-test-library');
    if (this.#passesForSource(file)) return this.#sourceOrHelper(file);
    if (this.#productImports(file)) return certain('source', 'imported-by-product');
    if (this.#setUp.has(file)) return certain('test', 'set-up');
    if (named === 'test') return this.#namedLikeTest(file);
    if (this.#collected.has(file)) return this.#collectedWithOtherName(file);
    return certain(this.#isTestedInAuxiliaryFolder(file) ? 'source' : named, 'name');
  }

  /** A file with an ordinary name is source, unless only tests import it and something else marks it as their helper. */
  #sourceOrHelper(file: string): FileRole {
    if (!isCode(file)) return certain('source', 'name');
    const { usesTestLibrary } = this.#tree.facts(file);
    const hasWord = hasHelperWord(this.#pathOf(file));
    const hasEntries = this.#packages.of(file).entries.size > 0;
    if (!(usesTestLibrary || hasWord || hasEntries) || !this.#onlyTestsImport(file))
      return certain('source', 'name');
    if (this.#hasOwnTest(file)) return certain('source', 'has-own-test');
    if (usesTestLibrary) return certain('test', 'uses-test-library');
    const isInHelperFolder =
      hasHelperWord(`${posix.dirname(this.#pathOf(file))}/`) && !isInSourceFolder(file);
    const isProduct = (other: string): boolean =>
      hasWord ? this.#isPlainlySource(other) : this.#isReachedFromEntry(other);
    const wrapsProduct = isInHelperFolder && this.#importsPlainSource(file);
    // A test that imports nothing else of the product can only be testing this file.
    if (!wrapsProduct && !this.#itsTestsAlsoImport(file, isProduct)) return certain('source', 'name');
    return (isInHelperFolder ? certain : doubtful)('test', 'imported-only-by-tests');
  }

  /** A file that is named like test code, and that the product does not import. */
  #namedLikeTest(file: string): FileRole {
    const name = testNameOf(this.#pathOf(file));
    const { exports, usesTestLibrary } = this.#tree.facts(file);
    const isCollected = this.#collected.has(file);
    if (isCollected && !exports) return certain('test', 'collected');
    if (usesTestLibrary) return certain('test', 'uses-test-library');
    const isAllThatIsTested = (): boolean =>
      exports && !this.#itsTestsAlsoImport(file, (other) => this.#isPlainlySource(other));
    if (name?.kind === 'plain') {
      const mayBeSource = isInSourceFolder(file) && isAllThatIsTested() && !this.#importsPlainSource(file);
      return (mayBeSource ? doubtful : certain)('test', 'name');
    }
    if (this.#packages.of(file).isOutput(file)) return certain('auxiliary', 'name');
    if (exports && this.#hasOwnTest(file)) return certain('source', 'has-own-test');
    // A test file has nothing to export, and a helper is not named like one.
    if (name?.kind !== 'ambiguous-folder') return doubtful(exports ? 'source' : 'test', 'name');

    const folder = posix.join(this.#packages.of(file).folder, name.folder);
    const holdsTests = [...this.#collected].some(
      (test) => isUnder(folder, test) && this.#holdsOnlyTests(test),
    );
    if (holdsTests) return certain('test', 'name');
    // A framework or the product itself may load a whole folder, with no import that names the file.
    const mayBeLoaded =
      (isCode(file) && isInSourceFolder(file)) ||
      this.#tree.namersOf(posix.basename(folder)).some((namer) => this.#isPlainlySource(namer));
    return (mayBeLoaded || isAllThatIsTested() ? doubtful : certain)('test', 'name');
  }

  /** A runner may collect a source file for the tests that stand in it, or because its name fits a pattern. */
  #collectedWithOtherName(file: string): FileRole {
    const { exports, usesTestLibrary } = this.#tree.facts(file);
    return exports && !usesTestLibrary ? doubtful('source', 'name') : certain('test', 'collected');
  }

  #isTestedInAuxiliaryFolder(file: string): boolean {
    const path = this.#pathOf(file);
    // A folder such as `packages/build` may be a part of the product that has no manifest of its own.
    const isNested = roleByName(`${path.split('/')[0]}/index.js`) === 'source';
    if (!isNested || !isCode(file) || !isSetApartByFolder(path) || this.#packages.of(file).isOutput(file))
      return false;
    return this.#someUser(file, (user) => this.#holdsOnlyTests(user));
  }

  #productImports(file: string): boolean {
    if (this.#packages.of(file).isOutput(file)) return false;
    // A loose script beside the product, such as a benchmark, may well borrow a fixture.
    const needsMore = testNameOf(this.#pathOf(file))?.kind === 'plain';
    return this.#someUser(
      file,
      (user) =>
        this.#isEntry(user) ||
        (this.#passesForSource(user) &&
          (!needsMore || isInSourceFolder(user)) &&
          this.roleOf(user).role === 'source'),
    );
  }

  #importsPlainSource(file: string): boolean {
    return this.#tree.importsOf(file).some((other) => isCode(other) && this.#isPlainlySource(other));
  }

  #isReachedFromEntry(file: string): boolean {
    return this.#isEntry(file) || this.#someUser(file, (user) => this.#isEntry(user));
  }

  #onlyTestsImport(file: string): boolean {
    let isImported = false;
    for (const importer of this.#tree.importersOf(file)) {
      if (this.roleOf(importer).role !== 'test') return false;
      isImported = true;
    }
    return isImported;
  }

  #testsImporting(file: string): string[] {
    return [...this.#tree.importersOf(file)].filter((importer) => this.#holdsOnlyTests(importer));
  }

  #hasOwnTest(file: string): boolean {
    return this.#testsImporting(file).some((test) => isNamedAfter(test, file));
  }

  /** Whether each test file that imports this file also imports another of the given kind. */
  #itsTestsAlsoImport(file: string, isWanted: (other: string) => boolean): boolean {
    return this.#testsImporting(file).every((test) =>
      this.#tree.importsOf(test).some((other) => other !== file && isCode(other) && isWanted(other)),
    );
  }

  /** Whether any file that imports this one, directly or through others that are no tests, is of the given kind. */
  #someUser(file: string, isWanted: (user: string) => boolean): boolean {
    const seen = new Set([file]);
    // A set's iterator also visits what is added on the way.
    for (const reached of seen) {
      if (reached !== file && this.#holdsOnlyTests(reached)) continue;
      for (const user of this.#tree.importersOf(reached)) {
        if (!seen.has(user) && isWanted(user)) return true;
        seen.add(user);
      }
    }
    return false;
  }

  #isEntry(file: string): boolean {
    const home = this.#packages.of(file);
    if (home.entries.has(file)) return true;
    if (!home.offers(file) || testNameOf(this.#pathOf(file))?.kind === 'plain') return false;
    const named = roleByName(this.#pathOf(file));
    return named === 'source' || (named === 'test' && !this.#holdsOnlyTests(file) && !this.#setUp.has(file));
  }

  /** Such a file is test code even if a script imports it, as one that runs all tests does. */
  #holdsOnlyTests(file: string): boolean {
    const name = testNameOf(this.#pathOf(file));
    if (!name && !this.#collected.has(file)) return false;
    const { exports, usesTestLibrary } = this.#tree.facts(file);
    return !exports && (usesTestLibrary || (name?.kind === 'plain' && this.#collected.has(file)));
  }

  /** Neither its name nor a runner sets it apart from the product. */
  #passesForSource(file: string): boolean {
    return (
      roleByName(this.#pathOf(file)) === 'source' && !this.#collected.has(file) && !this.#setUp.has(file)
    );
  }

  /** Nothing about the file itself hints at test code. */
  #isPlainlySource(file: string): boolean {
    return (
      this.#passesForSource(file) &&
      !hasHelperWord(this.#pathOf(file)) &&
      !this.#tree.facts(file).usesTestLibrary
    );
  }

  #pathOf(file: string): string {
    return this.#packages.of(file).pathOf(file);
  }
}
