// Orders the test files that the daemon has to run.
import { posix } from 'node:path';
import { causesOf } from '../../freshness/check/reasons.ts';
import type { Check } from '../../freshness/check/checker.ts';
import { hasFailed } from '../../freshness/results/result.ts';
import type { TestFileState } from '../../freshness/results/project-snapshot.ts';

export interface Queued {
  fileState: TestFileState;
  /** The freshness check that shows why the file needs a run. */
  check: Check;
}

/**
 * Puts first the files that a client waits for, then those nearest an edit, then earlier failures,
 * then the quickest.
 */
export function inOrder(
  due: readonly Queued[],
  awaited: ReadonlySet<string>,
  edits: readonly string[],
): Queued[] {
  const ranked = due.map((queued) => {
    const { key, file, result } = queued.fileState;
    const rank = [
      Number(!awaited.has(key)),
      nearnessOf(file, edits),
      Number(!result || !hasFailed(result)),
      result?.durationMs ?? 0,
    ];
    return { queued, rank };
  });
  const compare = (a: number[], b: number[]): number =>
    a.map((value, at) => value - (b[at] ?? 0)).find(Boolean) ?? 0;
  return ranked.toSorted((a, b) => compare(a.rank, b.rank)).map(({ queued }) => queued);
}

export function reasonOf({ fileState, check }: Queued): string {
  return fileState.record ? (causesOf([check])[0] ?? 'it is not current') : 'it has not been run';
}

/** How far a test file is from the nearest of the edited files. */
export function nearnessOf(test: string, edits: readonly string[]): number {
  return Math.min(...edits.map((edit) => distance(test, edit)), Number.MAX_SAFE_INTEGER);
}

/**
 * How far a test file is from an edited file. The file itself is nearest, then a test named after
 * it, then tests by the steps between the two folders.
 */
function distance(test: string, edit: string): number {
  if (test === edit) return 0;
  const stem = (file: string): string | undefined => posix.basename(file).split('.')[0];
  const steps = posix
    .relative(`/${posix.dirname(test)}`, `/${posix.dirname(edit)}`)
    .split('/')
    .filter(Boolean);
  return (stem(test) === stem(edit) ? 1 : 100) + steps.length;
}
