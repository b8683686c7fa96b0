import { proveDefects } from '../defects/prove.ts';
import type { DefectsResult } from '../defects/result.ts';
import { filterOf, inScope, type Filtered, type Scope } from '../defects/scope.ts';
import { loadDefinitions } from '../definitions/load.ts';
import { answer, type Answer } from './answer.ts';
import { contextOf, type CommonOptions } from './context.ts';

export interface ProveOptions extends CommonOptions, Scope {}

export type ProveAnswer = Answer<'prove', DefectsResult & Filtered>;

/** Runs each named defect's test against its mutation. Rejects with a `Refusal` if it cannot answer. */
export async function prove(options: ProveOptions = {}): Promise<ProveAnswer> {
  const context = contextOf(options);
  const all = loadDefinitions(context.root, context.settings, context.stateDir);
  const entries = await inScope(all, context, options);
  const result = await proveDefects(entries, context);
  return answer('prove', { ...result, ...filterOf(options, context, all.length - entries.length) });
}
