import { clipReason } from '../../model/reason.ts';
import type { Freshness } from '../../model/verdicts.ts';
import type { Check } from './checker.ts';
import { describeChange, describeDoubt } from './reasons.ts';

const MOST_CAUSES = 20;
const WORST_FIRST: Freshness[] = ['unknown', 'stale', 'current'];

/**
 * Lists the reasons why a result is not current. A list that is cut ends with how many were left
 * out.
 */
export function causesOf(checks: readonly Check[]): string[] {
  const doubts = checks.flatMap(({ doubt }) => (doubt ? [describeDoubt(doubt)] : []));
  const changes = checks.flatMap((check) => check.changes.map(describeChange));
  const causes = [...new Set([...doubts, ...changes])];
  const more = causes.length > MOST_CAUSES ? [`and ${causes.length - MOST_CAUSES} more`] : [];
  return [...causes.slice(0, MOST_CAUSES).map(clipReason), ...more];
}

export function worstFreshness(checks: readonly Check[]): Freshness {
  return WORST_FIRST.find((worst) => checks.some(({ freshness }) => freshness === worst)) ?? 'unknown';
}
