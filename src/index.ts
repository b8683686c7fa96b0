export type { CommonOptions } from './commands/context.ts';
export { defects, type DefectsAnswer, type DefectsOptions } from './commands/defects.ts';
export { prove, type ProveAnswer, type ProveOptions } from './commands/prove.ts';
export type { DefectResult, Gap } from './defects/result.ts';
export type { Place } from './model/place.ts';
export type { Progress } from './model/progress.ts';
export { Refusal } from './model/refusal.ts';
export type { DefectState, Freshness } from './model/verdicts.ts';
