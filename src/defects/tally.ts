// Builds the result of each named defect, and the totals.
import type { DefinitionEntry } from '../definitions/definition.ts';
import { countEach } from '../model/counts.ts';
import { DEFECT_STATES } from '../model/verdicts.ts';
import type { DefectEvidence } from './evidence.ts';
import { inWords } from './reasons.ts';
import type { DefectResult, DefectsResult, Gap } from './result.ts';

export interface Known {
  evidence: ReadonlyMap<DefinitionEntry, DefectEvidence>;
  /** Whether the entry's test is known to pass on the files as they are. */
  passes(entry: DefinitionEntry): boolean;
  gaps: Gap[];
}

export function tally(entries: readonly DefinitionEntry[], known: Known): DefectsResult {
  const defects = entries.map((entry) => resultOf(entry, known.evidence.get(entry)));
  const isEligible = (entry: DefinitionEntry): boolean => {
    const { finding, freshness } = known.evidence.get(entry) ?? {};
    if (entry.state !== 'not-proven') return false;
    return finding && freshness === 'current' ? finding.eligible : known.passes(entry);
  };
  return { ...totalsOf(defects), defects, eligible: entries.filter(isEligible).length, gaps: known.gaps };
}

export function totalsOf(
  defects: readonly DefectResult[],
): Pick<DefectsResult, 'verified' | 'counts' | 'total' | 'notCurrent'> {
  const counts = countEach(
    DEFECT_STATES,
    defects.map(({ state }) => state),
  );
  const notCurrent = defects.filter(
    ({ state, freshness }) => state !== 'not-proven' && freshness !== 'current',
  );
  return {
    verified: defects.length > 0 && counts.detected === defects.length && notCurrent.length === 0,
    counts,
    total: defects.length,
    notCurrent: notCurrent.length,
  };
}

function resultOf(
  entry: DefinitionEntry,
  { finding, freshness = 'unknown', causes = [] }: Partial<DefectEvidence> = {},
): DefectResult {
  const { id, place, definition } = entry;
  const about = { place, defect: definition?.defect, required: definition?.required, test: definition?.test };
  const sound = entry.state === 'not-proven';
  const edits = sound ? entry.edits : [];
  // Ignore evidence that is not current if the anchor is now missing, or if it said that the test
  // does not exist.
  if (finding && (freshness === 'current' || (sound && finding.state !== 'invalid-definition'))) {
    const { state, reason, detail, failure } = finding;
    const words = { reasonCode: reason, reason: inWords(reason, detail) };
    return { id, state, ...words, freshness, causes, ...about, edits, failure };
  }
  const { reasonCode, reason } = sound ? { reasonCode: 'not-run', reason: inWords('not-run') } : entry;
  const fileState = { freshness: sound ? ('unknown' as const) : ('current' as const), causes: [] };
  return { id, state: entry.state, reasonCode, reason, ...fileState, ...about, edits };
}
