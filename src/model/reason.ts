export const MAX_REASON_LENGTH = 1_000;

/** Cuts a reason to its limit, never through a surrogate pair. */
export function clipReason(reason: string): string {
  if (reason.length <= MAX_REASON_LENGTH) return reason;
  return `${reason.slice(0, MAX_REASON_LENGTH - 1).replace(/[\uD800-\uDBFF]$/, '')}…`;
}
