import {
  dropOtherEvidence,
  isReadable,
  readEvidence,
  type ReadableDefinition,
} from '../../defects/evidence.ts';
import { dropOtherKnownTests, KnownTests } from '../../defects/known-tests.ts';
import { loadDefinitions } from '../../definitions/load.ts';
import type { DefinitionEntry } from '../../definitions/definition.ts';
import type { Context } from '../../experiment/context.ts';
import type { ProjectSnapshot } from '../../freshness/results/project-snapshot.ts';
import { Refusal } from '../../model/refusal.ts';
import type { Store } from '../../store/store.ts';

/**
 * The named defects that need a proof: their evidence is not current, and their test passes and is
 * in one of the allowed files.
 */
export function dueProofs(
  context: Context,
  store: Store,
  snapshot: ProjectSnapshot,
  allowed: ReadonlySet<string>,
): ReadableDefinition[] {
  const all = definitionsOf(context);
  if (all.length === 0) return [];
  dropOtherEvidence(store, all);
  dropOtherKnownTests(store, all);
  const evidence = readEvidence(all, store, snapshot.checker, context.settings);
  const open = all
    .filter(isReadable)
    .filter((entry) => entry.state === 'not-proven' && evidence.get(entry)?.freshness !== 'current');
  if (open.length === 0) return [];
  const knownTests = new KnownTests(store, snapshot);
  return open.filter(({ definition: { test } }) => allowed.has(test.file) && knownTests.passes(test));
}

/**
 * Returns no definitions if they cannot be loaded. A project need not have any, and the `defects`
 * command reports mistakes in them.
 */
export function definitionsOf({ root, settings, stateDir }: Context): DefinitionEntry[] {
  try {
    return loadDefinitions(root, settings, stateDir);
  } catch (error) {
    if (error instanceof Refusal) return [];
    throw error;
  }
}
