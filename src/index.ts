export { accept, type AcceptAnswer, type AcceptOptions } from './commands/accept.ts';
export { audit, type AuditAnswer, type AuditOptions } from './commands/audit.ts';
export { changes, type ChangesAnswer, type ChangesOptions } from './commands/changes.ts';
export { check, type CheckAnswer, type CheckOptions } from './commands/check.ts';
export type { CommonOptions } from './commands/shared/context.ts';
export { defects, type DefectsAnswer, type DefectsOptions } from './commands/defects.ts';
export { doctor, type DoctorAnswer } from './commands/doctor.ts';
export { init, type InitAnswer, type InitOptions } from './commands/init.ts';
export { merge, type MergeAnswer, type MergeOptions } from './commands/merge.ts';
export { mutate, type MutateAnswer, type MutateOptions } from './commands/mutate.ts';
export { comment, type CommentAnswer, type CommentOptions } from './commands/comment.ts';
export { prove, type ProveAnswer, type ProveOptions } from './commands/prove.ts';
export { report, type ReportAnswer } from './commands/report.ts';
export { run, type RunAnswer, type RunOptions } from './commands/run.ts';
export { start, stop, type StartAnswer, type StartOptions, type StopAnswer } from './commands/start.ts';
export {
  status,
  summary,
  type StatusAnswer,
  type StatusOptions,
  type SummaryAnswer,
  type SummaryOptions,
} from './commands/status.ts';
export { verify, type VerifyAnswer, type VerifyOptions } from './commands/verify.ts';
export { wait, type WaitAnswer, type WaitOptions } from './commands/wait.ts';
export { watch } from './commands/watch.ts';
export { why, type WhyAnswer, type WhyOptions } from './commands/why.ts';
export type { TestChange } from './daemon/journal.ts';
export type { DefectResult, Gap } from './defects/result.ts';
export type { AuditedCommit } from './fixes/audit/tally.ts';
export type { VerifiedTest } from './fixes/result.ts';
export type { TestState } from './freshness/results/result.ts';
export type { FailedTest, FileStanding } from './freshness/results/tally.ts';
export type { Place } from './model/place.ts';
export type { Problem } from './model/problem.ts';
export type { Progress } from './model/progress.ts';
export { Refusal } from './model/refusal.ts';
export type { DefectState, Freshness } from './model/verdicts.ts';
export type { Warning } from './model/warning.ts';
export type { ChangedTest, LostKill, Unexecuted } from './review/result.ts';
export type { MutantResult, MutantState } from './mutants/result.ts';
