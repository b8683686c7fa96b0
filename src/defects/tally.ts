import type { Entry } from '../definitions/definition.ts';
import type { Verdict } from '../experiment/judge.ts';
import type { ErrorFacts } from '../model/facts.ts';
import { DEFECT_STATES, type DefectState } from '../model/verdicts.ts';
import { inWords, type Obstacle } from './reasons.ts';
import type { DefectResult, DefectsResult, Gap } from './result.ts';

/** What became of a definition at run time. */
export interface Finding {
  state: DefectState;
  reason: Verdict['reason'] | Obstacle;
  detail?: string;
  error?: ErrorFacts;
  /** Whether its test passed without the mutation. */
  eligible: boolean;
}

/** The definitions as they stand, with nothing run. */
export function describeDefects(entries: readonly Entry[]): DefectsResult {
  return tally(entries, new Map(), []);
}

export function tally(
  entries: readonly Entry[],
  findings: ReadonlyMap<Entry, Finding>,
  gaps: Gap[],
): DefectsResult {
  const defects = entries.map((entry) => resultOf(entry, findings.get(entry)));
  const counts = Object.fromEntries(DEFECT_STATES.map((state) => [state, 0])) as Record<DefectState, number>;
  for (const { state } of defects) counts[state]++;
  return {
    verified:
      defects.length > 0 &&
      defects.every(({ state, freshness }) => state === 'detected' && freshness === 'current'),
    defects,
    counts,
    total: defects.length,
    eligible: entries.filter((entry) => findings.get(entry)?.eligible).length,
    gaps,
  };
}

function resultOf(entry: Entry, finding: Finding | undefined): DefectResult {
  const { id, place, definition } = entry;
  const about = { place, defect: definition?.defect, required: definition?.required, test: definition?.test };
  const edits = entry.state === 'not-proven' ? entry.edits : [];
  if (finding) {
    const { state, reason, detail, error } = finding;
    const words = { reasonCode: reason, reason: inWords(reason, detail) };
    return { id, state, ...words, freshness: 'current', ...about, edits, failure: error && failureOf(error) };
  }
  if (entry.state === 'not-proven') {
    return {
      id,
      state: entry.state,
      reasonCode: 'not-run',
      reason: inWords('not-run'),
      freshness: 'unknown',
      ...about,
      edits,
    };
  }
  const { state, reasonCode, reason } = entry;
  return { id, state, reasonCode, reason, freshness: 'current', ...about, edits };
}

function failureOf({ message, frames, expected, actual }: ErrorFacts): DefectResult['failure'] {
  const frame = frames.find(({ owner }) => owner === 'project');
  return {
    message,
    place: frame && { file: frame.file, line: frame.line, column: frame.column },
    expected,
    actual,
  };
}
