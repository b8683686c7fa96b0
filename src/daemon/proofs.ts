import { dropOtherEvidence, isReadable, readEvidence, type Readable } from '../defects/evidence.ts';
import { dropOtherRosters, Rosters } from '../defects/rosters.ts';
import { loadDefinitions } from '../definitions/load.ts';
import type { Entry } from '../definitions/definition.ts';
import type { Context } from '../experiment/context.ts';
import type { Survey } from '../freshness/survey.ts';
import { Refusal } from '../model/refusal.ts';
import type { Store } from '../store/store.ts';

/** The named defects that have a passing test, among the files allowed, and no current evidence. */
export function dueProofs(
  context: Context,
  store: Store,
  survey: Survey,
  allowed: ReadonlySet<string>,
): Readable[] {
  const all = definitionsOf(context);
  if (all.length === 0) return [];
  dropOtherEvidence(store, all);
  dropOtherRosters(store, all);
  const evidence = readEvidence(all, store, survey.checker, context.settings);
  const open = all
    .filter(isReadable)
    .filter((entry) => entry.state === 'not-proven' && evidence.get(entry)?.freshness !== 'current');
  if (open.length === 0) return [];
  const rosters = new Rosters(store, survey);
  return open.filter(({ definition: { test } }) => allowed.has(test.file) && rosters.passes(test));
}

/** A project need have none. `defects` says what else is wrong with them. */
function definitionsOf({ root, settings, stateDir }: Context): Entry[] {
  try {
    return loadDefinitions(root, settings, stateDir);
  } catch (error) {
    if (error instanceof Refusal) return [];
    throw error;
  }
}
