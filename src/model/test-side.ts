const TEST_SUFFIX = /[._-](?:test|spec)(?:-d)?\.[cm]?[jt]sx?$/;
const SUPPORT_FILE =
  /(?:^|[/.])(?:test[._-]?(?:utils?|helpers?|setup)|setup[._-]?tests?|(?:vitest|jest)[._-]setup|(?<=\.)(?:fixtures?|mocks?))\.[cm]?[jt]sx?$|\.snap(?:shot)?$/i;
const TEST_FOLDER =
  /(?:^|\/)(?:tests?|specs?|e2e|fixtures|[\w.]+-tests|test[_-]?(?:utils?|helpers?|support|data|fixtures)|__(?:tests?|specs?|mocks|fixtures|snapshots|helpers|utils)__)\//i;
const ONLY_FOR_TESTS =
  /\.(?:test|spec)(?:-d)?\.[cm]?[jt]sx?$|\.snap(?:shot)?$|(?:^|\/)__\w+__\/|^(?:(?!(?:src|lib|app)\/)[^/]+\/)*?tests?\//;

/** Whether a file is named like a test, whatever a runner makes of it. */
export function hasTestSuffix(file: string): boolean {
  return TEST_SUFFIX.test(file);
}

/** Whether a root-relative path is, by its name or folder, a test, helper, fixture or snapshot. */
export function isTestSide(file: string): boolean {
  return hasTestSuffix(file) || SUPPORT_FILE.test(file) || TEST_FOLDER.test(file);
}

/** Whether a name that reads as test side could also be the product's own, as `src/spec/parser.ts` could. */
export function mayBeProduct(file: string): boolean {
  return isTestSide(file) && !ONLY_FOR_TESTS.test(file);
}
