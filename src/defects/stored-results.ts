import type { DefinitionEntry } from '../definitions/definition.ts';
import type { ProjectSnapshot } from '../freshness/results/project-snapshot.ts';
import type { Settings } from '../project/settings.ts';
import type { Store } from '../store/store.ts';
import { readEvidence, type DefectEvidence } from './evidence.ts';
import type { DefectsResult } from './result.ts';
import { KnownTests } from './known-tests.ts';
import { tally } from './tally.ts';

/** All the definitions of a project, and those that an answer is about. */
export interface ChosenDefinitions {
  all: readonly DefinitionEntry[];
  entries: readonly DefinitionEntry[];
}

/**
 * Joins the definitions with their stored evidence. `found` adds the findings of the present run
 * that have no recorded inputs.
 */
export function storedDefectsResult(
  { all, entries }: ChosenDefinitions,
  { store, snapshot, settings }: { store: Store; snapshot: ProjectSnapshot; settings: Settings },
  found: ReadonlyMap<DefinitionEntry, DefectEvidence> = new Map(),
): DefectsResult {
  const knownTests = new KnownTests(store, snapshot);
  const files = new Set(entries.map(({ definition }) => definition?.test.file));
  return tally(entries, {
    evidence: new Map([...readEvidence(entries, store, snapshot.checker, settings), ...found]),
    passes: ({ definition }) => definition !== undefined && knownTests.passes(definition.test),
    gaps: knownTests
      .unnamed(all, (file) => entries.length === all.length || files.has(file))
      .map(([file, tests]) => ({ file, tests: tests.length })),
  });
}
