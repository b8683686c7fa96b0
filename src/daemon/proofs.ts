import { dropOtherEvidence, isReadable, readEvidence, type Readable } from '../defects/evidence.ts';
import { dropOtherRosters, Rosters } from '../defects/rosters.ts';
import { loadDefinitions } from '../definitions/load.ts';
import type { Entry } from '../definitions/definition.ts';
import type { Context } from '../experiment/context.ts';
import type { Survey } from '../freshness/survey.ts';
import { Refusal } from '../model/refusal.ts';
import type { Store } from '../store/store.ts';

/**
 * The named defects that need a proof: their evidence is not current, and their test passes and is
 * in one of the allowed files.
 */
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

/**
 * Returns no definitions if they cannot be loaded. A project need not have any, and the `defects`
 * command reports mistakes in them.
 */
function definitionsOf({ root, settings, stateDir }: Context): Entry[] {
  try {
    return loadDefinitions(root, settings, stateDir);
  } catch (error) {
    if (error instanceof Refusal) return [];
    throw error;
  }
}
