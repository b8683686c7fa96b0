// Puts the reason codes of `verify` into words.
import type { TestJudgement, TestReasonCode } from '../judge/fix.ts';
import type { OutcomeKind } from '../judge/outcome.ts';
import type { Refusal } from '../model/refusal.ts';
import type { FileReasonCode, VerifiedTest, VerifyResult } from './result.ts';
import type { ChangeReasonCode } from '../judge/change.ts';

export interface IgnoredFile {
  file: string;
  /** False if nothing shows that the run looked for the file. */
  certain: boolean;
}

export interface ReasonDetails {
  /** An export, member or file that the test uses and the base lacks. */
  lacking?: string;
  ignored?: IgnoredFile;
  /** The command that fetches a file which the clone lacks. */
  fetch?: string;
}

const RED: Partial<Record<OutcomeKind, string>> = {
  'load-failed': "The test's file does not load on the fix",
  'hook-failed': 'A hook fails on the fix',
  'fixture-failed': 'A fixture fails on the fix',
  stalled: 'A hook never ends on the fix',
  crashed: 'The test process dies on the fix',
  unhandled: 'An error that no test catches arises on the fix',
  missing: "The test's name differs from run to run",
};

const FILES: Record<FileReasonCode, string> = {
  'not-collected': 'The file is named like a test, but no runner collects it and no test imports it.',
  'cannot-run': "The file's workspace cannot be run.",
  'tests-in-source': 'The tests are inside a changed source file, so they cannot be run on the old code.',
  'no-tests-in-file': 'The file declares no tests on the fix.',
};

export function testReason({ code, bridged, error, detail }: TestJudgement, about: ReasonDetails): string {
  const old = bridged ? 'the old code plus the new declarations' : 'the old code';
  const uses = about.lacking ? `The test uses \`${about.lacking}\`, which the old code lacks. ` : '';
  const cause = error?.message.trim().split('\n')[0]?.slice(0, 300);
  const because = (text = cause): string => (text ? `: ${text.replace(/(?<![.?!])$/, '.')}` : '.');
  const words: Record<TestReasonCode, string> = {
    assertion: `The test passes on the fix and fails by an assertion on ${old}.`,
    type: `The type test passes on the fix, and does not type-check on ${old}${because()}`,
    exception: `The test passes on the fix, and on ${old} that code throws${because()}`,
    hang: `The test is quick on the fix and does not end on ${old}.`,
    'passes-on-both': 'The test passes on the fix and on the old code.',
    skipped: 'The runner skipped the test.',
    'red-on-fix': `${RED[detail as OutcomeKind] ?? 'The test fails on the fix itself'}${because()}${prepareHint(about.ignored)}`,
    'flaky-on-fix': 'The test passed in one run on the fix and not in another.',
    'flaky-on-base': `The test passed in one run on ${old} and failed in another.`,
    'base-not-loaded': `The test's file does not load on ${old}${because(detail ?? cause)}`,
    'base-not-collected': `The runner does not collect the test on ${old}.`,
    'base-skipped': `The runner skips the test on ${old}.`,
    'base-hook-failed': `A hook or fixture fails or never ends on ${old}, so the test itself says nothing${because()}`,
    'base-crashed': `The test process dies on ${old}.`,
    'base-unhandled': `An error that no test catches arises on ${old}${because()}`,
    'base-unclear': `The test fails on ${old}, but not plainly by an assertion, an exception of that code or a hang${because()}`,
    'thrown-by-test': `On ${old} an error is thrown by the test's own code, which shows no bug${because()}`,
    'thrown-by-new-code': `On ${old} it is a new declaration that throws, which shows no bug${because()}`,
    'parameters-altered': `The old code throws, but the change altered the parameters of \`${detail}\`, so the test may only call it in the new way.`,
    'not-quick': `The test times out on ${old}, but it is not quick on the fix either.`,
    'needs-stopped-test': 'The test builds on an earlier test, which stops the process on the old code.',
    'passes-on-bridge': `${uses}The test passes once the new declarations are added to the old code, and those may be the fix.`,
    'not-bridgeable': `The test calls \`${detail}\`, a new method that is made inside a function and cannot be added to the old code.`,
    'not-strict': `The test fails on ${old}, but --strict counts only assertions on the exact base.`,
    'not-fetched': `The run wanted ${detail}, whose content was never fetched. Run \`${about.fetch}\` and try again.`,
    'identity-unproven': `The run used ${detail} from the working tree and not from its temporary checkout, so the verdict is withheld.`,
  };
  return words[code];
}

export function fileReason(code: FileReasonCode, refusal?: Refusal): string {
  return refusal ? `${refusal.message} ${refusal.next}` : FILES[code];
}

export function prepareHint(ignored: IgnoredFile | undefined): string {
  if (!ignored) return '';
  const need = ignored.certain
    ? `The test needs ${ignored.file}, which git ignores and so is missing from the temporary checkout`
    : `The temporary checkout has no files that git ignores, such as ${ignored.file}`;
  return ` ${need}; set \`prepare\` in redproof.json to a command that makes them.`;
}

/** `inDoubt` are the changed files that could be test code as well as source. */
export function changeReason(result: Omit<VerifyResult, 'reason'>, inDoubt: readonly string[]): string {
  const { reasonCode, tests, counts, dependencies, workspace } = result;
  const some = (count: number): string => (count === 1 ? '1 test' : `${count} tests`);
  const first = (wanted: (test: VerifiedTest) => boolean): string => {
    const test = tests.find(wanted);
    return test ? `${[test.file, ...test.name].join(' › ').slice(0, 200)}: ${test.reason}` : '';
  };
  const words: Record<ChangeReasonCode, string> = {
    'no-change': 'Nothing differs from the base.',
    'no-tests': 'The change adds or edits no tests.',
    'only-tests': 'Only tests changed, so there is no older code to run them on.',
    'only-docs-or-build': 'No code changed: only docs, build files or tests did.',
    'only-types':
      'Nothing changed at run time: only types, comments or layout did. Only a type test that the runner checks can catch that.',
    caught: `The tests would have caught the bug: ${some(counts.caught)} ${counts.caught === 1 ? 'fails' : 'fail'} on the code before the change and not after it.`,
    flaky: `Repeated runs of ${some(counts.flaky)} disagree, and no other test fails on the old code.`,
    blind:
      'The tests would not have caught the bug: every test that was added or edited also passes on the code before the change.',
    'identity-unproven': `There is no verdict. ${first((test) => test.reasonCode === 'identity-unproven')}`,
    'tests-inconclusive': `No test is seen to fail on the old code, and ${some(counts.inconclusive)} could not be decided. ${first((test) => test.verdict === 'inconclusive')}`,
    'changed-test-skipped': 'No test fails on the old code, but a test that was added or edited is skipped.',
    'no-changed-test': 'No test fails on the old code, but the change adds or edits no test itself.',
    'dependency-changed': `No test fails on the old code, but the old and the new code run with the same installed packages and the change alters ${dependencies.slice(0, 3).join(', ')}, so the fix may lie in a dependency.`,
    'role-in-doubt': `No test is seen to fail on the old code, but Redproof cannot tell whether ${inDoubt.slice(0, 3).join(', ')} is source or test code, and so whether the tests must run on its old or its new version.`,
  };
  if (result.notAFix) {
    words.caught = `The change says that it is no fix, but it alters behaviour: ${some(counts.caught)} ${counts.caught === 1 ? 'fails' : 'fail'} on the code before it and not after it.`;
    words.blind =
      'The change says that it is no fix, and every test that was added or edited passes on the code before it too.';
  }
  const weak =
    result.newCode && (result.verdict === 'caught' || result.verdict === 'inconclusive')
      ? ' This is new code, without which any test fails, so a failure is weak evidence; `redproof mutate` says more.'
      : '';
  const old =
    result.readFromReport.length > 0
      ? ` ${result.readFromReport.join(' and ')} is old and was read through its own report, where only a plain assertion counts.`
      : '';
  const slow = result.slowWays.map((sentence) => ` ${sentence}`).join('');
  return `${words[reasonCode]}${weak}${old}${slow}${workspace === null ? '' : ` Only the workspace ${workspace} was looked at.`}`;
}

export const RUNNER_REPLACED_HINT =
  'If the project has moved to another runner since this commit, check the commit out and install its dependencies, because `verify` uses the packages that are installed now.';
