// The names that people give to test code. A name is only a hint: `roles/` weighs it against evidence.

const TEST_SUFFIX = /[._-](?:test|spec)(?:-d)?\.[cm]?[jt]sx?$/;
const PLAIN_SUFFIX = /\.(?:(?:e2e-)?(?:test|spec)(?:-d)?|cy|e2e)\.[cm]?[jt]sx?$|\.snap(?:shot)?$/;
const SUPPORT_FILE =
  /(?:^|[/.])(?:test[._-]?(?:utils?|helpers?|setup)|setup[._-]?tests?|(?:vitest|jest)[._-]setup|(?<=\.)(?:fixtures?|mocks?))\.[cm]?[jt]sx?$/i;
const PLAIN_FOLDER =
  /(?:^|\/)(?:test[_-]?(?:utils?|helpers?|support|data|fixtures)|__(?:tests?|specs?|mocks|fixtures|snapshots|helpers|utils)__)\//i;
/**
 * Matches a test folder beside the source, or at its top. Deeper down, that name may mean a command or a
 * page called "test".
 */
const OUTER_FOLDER = /^(?:(?!(?:src|lib|app)\/)[^/]+\/)*?(?:src\/)?(?:tests?|cypress)\//;
const AMBIGUOUS_FOLDER = /^(?:.*?\/)??(?:tests?|specs?|e2e|cypress|fixtures|[\w.]+-tests)(?=\/)/i;

const TEST_LIBRARY =
  /^(?:node:test|(?:vitest|@jest|@testing-library|@playwright\/test|bun:test|chai|sinon|supertest|mocha|ava|tape|tap|cypress)(?:\/.*)?)$/;
/** What runners give to tests without an import. */
export const TEST_GLOBALS =
  'expect describe it test beforeEach afterEach beforeAll afterAll jest vi cy'.split(' ');

export type TestName =
  /** Such as `fee.test.js` or `test/data.js`, which a product seldom uses. */
  | { kind: 'plain' }
  /** Such as `src/pages/fixtures/list.js`. */
  | { kind: 'ambiguous-folder'; folder: string }
  /** Such as `src/ab-test.js`. */
  | { kind: 'ambiguous-suffix' };

/** In what way a path reads as a test, helper, fixture or snapshot, if it does. */
export function testNameOf(file: string): TestName | undefined {
  if ([PLAIN_SUFFIX, SUPPORT_FILE, PLAIN_FOLDER, OUTER_FOLDER].some((pattern) => pattern.test(file)))
    return { kind: 'plain' };
  const folder = AMBIGUOUS_FOLDER.exec(file)?.[0];
  if (folder !== undefined) return { kind: 'ambiguous-folder', folder };
  return hasTestSuffix(file) ? { kind: 'ambiguous-suffix' } : undefined;
}

/** Whether a file is named like a test, whatever a runner makes of it. */
export function hasTestSuffix(file: string): boolean {
  return TEST_SUFFIX.test(file);
}

/** Whether a path reads as test code in any way. No verdict may rest on this alone. */
export function isTestSide(file: string): boolean {
  return testNameOf(file) !== undefined;
}

/** Whether an import names a well-known library for tests. */
export function isTestLibrary(specifier: string): boolean {
  return TEST_LIBRARY.test(specifier);
}
