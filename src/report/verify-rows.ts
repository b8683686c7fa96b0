import type { VerifiedTest } from '../fixes/result.ts';
import { counted } from './words.ts';

/**
 * A test to show. `alike` counts further unchanged tests of its file that are inconclusive for the
 * same reason.
 */
export type VerifyRow = VerifiedTest & { alike: number };

/** The tests that a reader needs: the changed ones, and those that do not simply pass on both sides. */
export function rowsOf(tests: readonly VerifiedTest[]): VerifyRow[] {
  const rows: VerifyRow[] = [];
  const byFileAndReason = new Map<string, VerifyRow>();
  for (const test of tests) {
    const { changed, verdict, file, reason } = test;
    if (!changed && (verdict === 'non-discriminating' || verdict === 'skipped')) continue;
    const key = JSON.stringify([file, verdict, reason]);
    const first = !changed && verdict === 'inconclusive' ? byFileAndReason.get(key) : undefined;
    if (first) first.alike++;
    else byFileAndReason.set(key, rows[rows.push({ ...test, alike: 0 }) - 1] as VerifyRow);
  }
  return rows;
}

/** How many tests the rows stand for. */
export function testsIn(rows: readonly VerifyRow[]): number {
  return rows.reduce((sum, { alike }) => sum + alike + 1, 0);
}

export function alikeNote({ alike }: VerifyRow): string {
  return alike > 0 ? `The same holds for ${counted(alike, 'unchanged test')} of this file.` : '';
}
