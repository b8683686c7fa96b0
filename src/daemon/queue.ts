import { posix } from 'node:path';
import { causesOf } from '../freshness/causes.ts';
import type { Check } from '../freshness/checker.ts';
import { hasFailed } from '../freshness/result.ts';
import type { Standing } from '../freshness/survey.ts';

export interface Queued {
  standing: Standing;
  /** Why it is due. */
  check: Check;
}

/** Those that someone waits for, then those nearest an edit, then earlier failures, then the quickest. */
export function inOrder(
  due: readonly Queued[],
  awaited: ReadonlySet<string>,
  edits: readonly string[],
): Queued[] {
  const ranked = due.map((queued) => {
    const { key, file, result } = queued.standing;
    const nearness = Math.min(...edits.map((edit) => distance(file, edit)), Number.MAX_SAFE_INTEGER);
    const rank = [
      Number(!awaited.has(key)),
      nearness,
      Number(!result || !hasFailed(result)),
      result?.durationMs ?? 0,
    ];
    return { queued, rank };
  });
  const compare = (a: number[], b: number[]): number =>
    a.map((value, at) => value - (b[at] ?? 0)).find(Boolean) ?? 0;
  return ranked.toSorted((a, b) => compare(a.rank, b.rank)).map(({ queued }) => queued);
}

export function reasonOf({ standing, check }: Queued): string {
  return standing.record ? (causesOf([check])[0] ?? 'it is not current') : 'it has not been run';
}

/** The file itself, then a test named after it, then by the steps from one folder to the other. */
function distance(test: string, edit: string): number {
  if (test === edit) return 0;
  const stem = (file: string): string | undefined => posix.basename(file).split('.')[0];
  const steps = posix
    .relative(`/${posix.dirname(test)}`, `/${posix.dirname(edit)}`)
    .split('/')
    .filter(Boolean);
  return (stem(test) === stem(edit) ? 1 : 100) + steps.length;
}
