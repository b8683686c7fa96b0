export type { CommonOptions } from './commands/context.ts';
export { defects, type DefectsAnswer, type DefectsOptions } from './commands/defects.ts';
export { prove, type ProveAnswer, type ProveOptions } from './commands/prove.ts';
export { run, type RunAnswer, type RunOptions } from './commands/run.ts';
export {
  status,
  summary,
  type StatusAnswer,
  type StatusOptions,
  type SummaryAnswer,
  type SummaryOptions,
} from './commands/status.ts';
export { verify, type VerifyAnswer, type VerifyOptions } from './commands/verify.ts';
export { why, type WhyAnswer, type WhyOptions } from './commands/why.ts';
export type { DefectResult, Gap } from './defects/result.ts';
export type { VerifiedTest } from './fixes/result.ts';
export type { TestState } from './freshness/result.ts';
export type { FailedTest, FileStanding } from './freshness/tally.ts';
export type { Problem } from './model/problem.ts';
export type { Warning } from './model/warning.ts';
export type { Place } from './model/place.ts';
export type { Progress } from './model/progress.ts';
export { Refusal } from './model/refusal.ts';
export type { DefectState, Freshness } from './model/verdicts.ts';
