import type { Entry } from '../definitions/definition.ts';
import type { Survey } from '../freshness/survey.ts';
import type { Settings } from '../project/settings.ts';
import type { Store } from '../store/store.ts';
import { readEvidence, type Evidence } from './evidence.ts';
import type { DefectsResult } from './result.ts';
import { Rosters } from './rosters.ts';
import { tally } from './tally.ts';

/** All the definitions of a project, and those that an answer is about. */
export interface Chosen {
  all: readonly Entry[];
  entries: readonly Entry[];
}

/**
 * Joins the definitions with their stored evidence. `found` adds the findings of the present run
 * that have no recorded inputs.
 */
export function standingOf(
  { all, entries }: Chosen,
  { store, survey, settings }: { store: Store; survey: Survey; settings: Settings },
  found: ReadonlyMap<Entry, Evidence> = new Map(),
): DefectsResult {
  const rosters = new Rosters(store, survey);
  const files = new Set(entries.map(({ definition }) => definition?.test.file));
  return tally(entries, {
    evidence: new Map([...readEvidence(entries, store, survey.checker, settings), ...found]),
    passes: ({ definition }) => definition !== undefined && rosters.passes(definition.test),
    gaps: rosters.gaps(all, (file) => entries.length === all.length || files.has(file)),
  });
}
