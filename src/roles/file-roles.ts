// The one rule for what a file is. Evidence comes first, and the file's name decides only what that leaves open.
import { posix } from 'node:path';
import { RoleEvidence, type RunnerFiles } from './evidence.ts';
import { hasHelperWord, isInSourceFolder, isSetApartByFolder, roleByName } from './names.ts';
import type { Basis, FileRole, Role } from './role.ts';
import { isCode, type Tree } from './tree.ts';

const certain = (role: Role, basis: Basis): FileRole => ({ role, basis, inDoubt: false });
const doubtful = (role: Role, basis: Basis): FileRole => ({ role, basis, inDoubt: true });

/** The roles of the files of one tree. Files are root-relative. Nothing is read before a role is asked for. */
export class FileRoles {
  readonly #tree: Tree;
  readonly #evidence: RoleEvidence;
  readonly #roles = new Map<string, FileRole>();

  constructor(tree: Tree, runners: readonly RunnerFiles[] = []) {
    this.#tree = tree;
    this.#evidence = new RoleEvidence(tree, runners);
  }

  roleOf(file: string): FileRole {
    const known = this.#roles.get(file);
    if (known) return known;
    // A role may depend on those of the file's importers. In a cycle of imports, the name stands in meanwhile.
    this.#roles.set(file, certain(this.#evidence.namedRole(file), 'name'));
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
    const evidence = this.#evidence;
    const [named, isCollected] = [evidence.namedRole(file), evidence.collected.has(file)];
    if (named === 'types') return certain(named, 'name');
    if (evidence.isEntry(file)) return certain('source', 'entry-point');
    if (evidence.holdsOnlyTests(file))
      return certain('test', isCollected ? 'collected' : 'uses-test-library');
    if (evidence.passesForSource(file)) return this.#sourceOrHelper(file);
    if (this.#productImports(file)) return certain('source', 'imported-by-product');
    if (evidence.setUp.has(file)) return certain('test', 'set-up');
    if (isCollected && !this.#tree.facts(file).exports) return certain('test', 'collected');
    if (named === 'test' || isCollected) return this.#testOrSource(file);
    return certain(this.#isTestedInAuxiliaryFolder(file) ? 'source' : named, 'name');
  }

  /** A file with an ordinary name is source, unless only tests import it and something else marks it as their helper. */
  #sourceOrHelper(file: string): FileRole {
    const source = certain('source', 'name');
    if (!isCode(file)) return source;
    const [evidence, facts] = [this.#evidence, this.#tree.facts(file)];
    const hasWord = hasHelperWord(evidence.pathOf(file));
    const hasEntries = evidence.packageOf(file).entries.size > 0;
    if (!hasWord && !hasEntries && !facts.usesTestLibrary) return source;

    const importers = this.#tree.importersOf(file);
    if (importers.some((importer) => this.roleOf(importer).role !== 'test')) return source;
    if (evidence.hasOwnTest(file)) return certain('source', 'has-own-test');
    if (facts.usesTestLibrary && (importers.length > 0 || !facts.exports))
      return certain('test', 'uses-test-library');
    if (importers.length === 0) return source;

    const isInHelperFolder =
      hasHelperWord(`${posix.dirname(evidence.pathOf(file))}/`) && !isInSourceFolder(file);
    const wrapsProduct = isInHelperFolder && evidence.importsPlainSource(file);
    const isProduct = hasWord
      ? evidence.isPlainSource
      : (other: string): boolean => evidence.isReachedFromEntry(other);
    if (!wrapsProduct && evidence.isTestedAlone(file, isProduct)) return source;
    return (isInHelperFolder ? certain : doubtful)('test', 'imported-only-by-tests');
  }

  /**
   * Decides the role of a file that the product does not import, and that is named like test code or is
   * collected although it has exports.
   */
  #testOrSource(file: string): FileRole {
    const [evidence, facts] = [this.#evidence, this.#tree.facts(file)];
    const [name, home] = [evidence.testName(file), evidence.packageOf(file)];
    if (facts.usesTestLibrary) return certain('test', 'uses-test-library');
    const isTestedAlone = (): boolean => facts.exports && evidence.isTestedAlone(file);
    if (name?.kind === 'plain') {
      const mayBeSource = isInSourceFolder(file) && isTestedAlone() && !evidence.importsPlainSource(file);
      return (mayBeSource ? doubtful : certain)('test', 'name');
    }
    if (home.isOutput(file)) return certain('auxiliary', 'name');
    if (facts.exports && evidence.hasOwnTest(file)) return certain('source', 'has-own-test');
    // A test file has nothing to export. A runner may collect source for its name, or for the tests that stand in it.
    if (name?.kind !== 'ambiguous-folder') return doubtful(facts.exports ? 'source' : 'test', 'name');

    if (evidence.hasTestsIn(posix.join(home.folder, name.folder))) return certain('test', 'name');
    // A framework or the product itself may load a whole folder, with no import that names the file.
    const mayBeLoaded =
      (isCode(file) && isInSourceFolder(file)) ||
      this.#tree.namersOf(posix.basename(name.folder)).some(evidence.isPlainSource);
    return (mayBeLoaded || isTestedAlone() ? doubtful : certain)('test', 'name');
  }

  #productImports(file: string): boolean {
    const evidence = this.#evidence;
    if (evidence.packageOf(file).isOutput(file)) return false;
    // A loose script beside the product, such as a benchmark, may well borrow a file of the tests.
    const looseScriptsCount = evidence.testName(file)?.kind !== 'plain';
    const isProduct = (user: string): boolean =>
      evidence.passesForSource(user) &&
      (looseScriptsCount || isInSourceFolder(user)) &&
      this.roleOf(user).role === 'source';
    return evidence.someUser(file, (user) => evidence.isEntry(user) || isProduct(user));
  }

  /** A folder such as `packages/build` may be a part of the product that has no manifest of its own. */
  #isTestedInAuxiliaryFolder(file: string): boolean {
    const evidence = this.#evidence;
    const path = evidence.pathOf(file);
    const isNested = roleByName(`${path.split('/')[0]}/index.js`) === 'source';
    if (!isNested || !isCode(file) || !isSetApartByFolder(path)) return false;
    const isTested = (code: string): boolean => evidence.testsImporting(code).length > 0;
    return isTested(file) || evidence.someUser(file, isTested);
  }
}
