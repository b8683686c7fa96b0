// What runners, manifests and imports show about a file. `file-roles.ts` draws the conclusions.
import { testNameOf, type TestName } from '../model/test-side.ts';
import { isUnder } from '../project/paths.ts';
import { hasHelperWord, isNamedAfter, roleByName } from './names.ts';
import { Packages, type Package } from './packages.ts';
import type { Role } from './role.ts';
import { isCode, type Tree } from './tree.ts';

/** What one launch of a runner says about the files of a tree. A `Session` is one. */
export interface RunnerFiles {
  testFiles: readonly { file: string }[];
  /** Files that are test files too, but that Redproof cannot run. */
  unsupported?: readonly { file: string }[];
  setupFiles?: readonly string[];
}

type FileTest = (file: string) => boolean;

export class RoleEvidence {
  readonly collected: ReadonlySet<string>;
  readonly setUp: ReadonlySet<string>;
  readonly #tree: Tree;
  readonly #packages: Packages;

  constructor(tree: Tree, runners: readonly RunnerFiles[]) {
    const collected = runners.flatMap(({ testFiles, unsupported = [] }) => [...testFiles, ...unsupported]);
    this.collected = new Set(collected.map(({ file }) => file));
    this.setUp = new Set(runners.flatMap(({ setupFiles = [] }) => setupFiles));
    this.#tree = tree;
    this.#packages = new Packages(tree);
  }

  packageOf(file: string): Package {
    return this.#packages.of(file);
  }

  /** The path by which a file's name is judged: the part inside its package. */
  pathOf(file: string): string {
    return this.packageOf(file).pathOf(file);
  }

  namedRole(file: string): Role {
    return roleByName(this.pathOf(file));
  }

  testName(file: string): TestName | undefined {
    return testNameOf(this.pathOf(file));
  }

  isEntry(file: string): boolean {
    const home = this.packageOf(file);
    if (home.entries.has(file)) return true;
    // An entry point with a `*` also covers the tests that lie beside the source.
    if (!home.offers(file) || this.testName(file)?.kind === 'plain') return false;
    const named = this.namedRole(file);
    return named === 'source' || (named === 'test' && !this.holdsOnlyTests(file) && !this.setUp.has(file));
  }

  isReachedFromEntry(file: string): boolean {
    return this.isEntry(file) || this.someUser(file, (user) => this.isEntry(user));
  }

  /**
   * A file that holds only tests is test code even if a script imports it, as a script that runs all tests
   * does.
   */
  holdsOnlyTests(file: string): boolean {
    const [name, isCollected] = [this.testName(file), this.collected.has(file)];
    if (!name && !isCollected) return false;
    const facts = this.#tree.facts(file);
    return !facts.exports && ((name?.kind === 'plain' && isCollected) || facts.usesTestLibrary);
  }

  hasTestsIn(folder: string): boolean {
    return [...this.collected].some((test) => isUnder(folder, test) && this.holdsOnlyTests(test));
  }

  /** Whether neither the file's name nor a runner sets the file apart from the product. */
  passesForSource(file: string): boolean {
    return this.namedRole(file) === 'source' && !this.collected.has(file) && !this.setUp.has(file);
  }

  /** Whether a file is code, and nothing about the file itself hints at test code. */
  readonly isPlainSource: FileTest = (file) =>
    isCode(file) &&
    this.passesForSource(file) &&
    !hasHelperWord(this.pathOf(file)) &&
    !this.#tree.facts(file).usesTestLibrary;

  importsPlainSource(file: string): boolean {
    return this.#tree.importsOf(file).some(this.isPlainSource);
  }

  testsImporting(file: string): string[] {
    return this.#tree.importersOf(file).filter((importer) => this.holdsOnlyTests(importer));
  }

  hasOwnTest(file: string): boolean {
    return this.testsImporting(file).some((test) => isNamedAfter(test, file));
  }

  /** Whether some test imports this file and nothing else of the product, and so can only be testing it. */
  isTestedAlone(file: string, isProduct: FileTest = this.isPlainSource): boolean {
    return this.testsImporting(file).some(
      (test) => !this.#tree.importsOf(test).some((other) => other !== file && isProduct(other)),
    );
  }

  /** Whether any code that imports this file, directly or not, is of the given kind. Test files are passed over. */
  someUser(file: string, isWanted: FileTest): boolean {
    const seen = new Set([file]);
    // A set's iterator also visits what is added on the way.
    for (const reached of seen) {
      for (const user of this.#tree.importersOf(reached)) {
        if (seen.has(user) || this.holdsOnlyTests(user) || !this.#tree.importsAtRunTime(user, reached))
          continue;
        if (isWanted(user)) return true;
        seen.add(user);
      }
    }
    return false;
  }
}
