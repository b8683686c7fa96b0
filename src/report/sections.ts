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
      return { results: answer.run, defects: answer.prove, verify: answer.verify, mutate: answer.mutate };
    case 'report':
      return answer;
  }
}
