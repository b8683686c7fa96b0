import type { AuditAnswer } from '../commands/audit.ts';
import type { CheckAnswer } from '../commands/check.ts';
import type { DefectsAnswer } from '../commands/defects.ts';
import type { MutateAnswer } from '../commands/mutate.ts';
import type { ProveAnswer } from '../commands/prove.ts';
import type { ReportAnswer } from '../commands/report.ts';
import type { RunAnswer } from '../commands/run.ts';
import type { StatusAnswer, SummaryAnswer } from '../commands/status.ts';
import type { VerifyAnswer } from '../commands/verify.ts';
import type { VerifyResult } from '../fixes/result.ts';
import type { Review } from '../review/result.ts';
import { counted } from './words.ts';

export type Reportable =
  | RunAnswer
  | SummaryAnswer
  | StatusAnswer
  | ProveAnswer
  | DefectsAnswer
  | VerifyAnswer
  | MutateAnswer
  | AuditAnswer
  | CheckAnswer
  | ReportAnswer;

/**
 * The sections that an answer may have. A format renders these sections, so it works for every
 * command.
 */
export type ReportSections = {
  [Name in 'results' | 'defects' | 'audit' | 'mutate']?: ReportAnswer[Name] | null;
} & {
  verify?: VerifyResult | null;
  review?: Review;
};

export function sectionsOf(answer: Reportable): ReportSections {
  switch (answer.command) {
    case 'run':
    case 'summary':
    case 'status':
      return { results: answer };
    case 'prove':
    case 'defects':
      return { defects: answer };
    case 'verify':
      return { verify: answer };
    case 'mutate':
      return { mutate: answer };
    case 'audit':
      return { audit: answer };
    case 'check':
      return {
        results: answer.run,
        defects: answer.prove,
        verify: verifyFor(answer),
        mutate: answer.mutate,
        review: answer,
      };
    case 'report':
      return answer;
  }
}

/**
 * What the runs on the old code say of a change. Of any change but a fix they speak without the word "bug",
 * and not at all of the tests that cannot run there, which is normal for new code.
 */
function verifyFor({ verify, kind }: CheckAnswer): VerifyResult | null {
  if (!verify || kind === 'fix') return verify;
  const { verdict, counts, hunks = [] } = verify;
  const reasons: Partial<Record<VerifyResult['verdict'], string | false>> = {
    caught:
      kind !== 'feature' &&
      `${counted(counts.caught, 'test fails', 'tests fail')} on the code before the change and not after it.`,
    blind:
      kind !== 'refactoring' &&
      'Every test that was added or edited also passes on the code before the change.',
    flaky: verify.reason,
  };
  const reason = reasons[verdict] || (hunks.length > 0 && 'Each hunk of the change was undone alone.');
  if (!reason) return null;
  const tests = verify.tests.filter((test) => test.verdict !== 'inconclusive');
  const reasonCode = reasons[verdict] ? verify.reasonCode : 'no-changed-test';
  return { ...verify, notAFix: true, reason, reasonCode, tests, counts: { ...counts, inconclusive: 0 } };
}
