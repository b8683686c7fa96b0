import { diffArrays } from 'diff/lib/diff/array.js';

/** A run of changed lines without context. */
export interface LineChange {
  /** Its first line in the new text, from 1. If it only removes, the line that now follows the gap. */
  line: number;
  removed: string[];
  added: string[];
}

/** Comparing takes time in the square of this. A file that differs by more counts as rewritten. */
const MOST_EDITS = 4_000;

/** Line endings do not count. */
export function lineChanges(oldText: string, newText: string): LineChange[] {
  const [before, after] = [linesOf(oldText), linesOf(newText)];
  const parts = diffArrays(before, after, { maxEditLength: MOST_EDITS });
  if (!parts) return [{ line: 1, removed: before, added: after }];
  const changes: LineChange[] = [];
  let line = 1;
  let open: LineChange | undefined;
  for (const { added, removed, value } of parts) {
    if (added || removed) {
      if (!open) changes.push((open = { line, removed: [], added: [] }));
      open[added ? 'added' : 'removed'] = value;
    } else {
      open = undefined;
    }
    if (!removed) line += value.length;
  }
  return changes.map((change, index) => slidDown(change, after, changes[index + 1]?.line ?? Infinity));
}

/** The share of their lines that two texts have in common, from 0 to 1, weighed by length. */
export function similarity(a: string, b: string): number {
  const unmatched = new Map<string, number>();
  for (const line of linesOf(a)) unmatched.set(line, (unmatched.get(line) ?? 0) + 1);
  const weight = (lines: string[]): number => lines.reduce((sum, line) => sum + line.length + 1, 0);
  const shared = linesOf(b).filter((line) => {
    const left = unmatched.get(line) ?? 0;
    unmatched.set(line, left - 1);
    return left > 0;
  });
  return weight(shared) / Math.max(weight(linesOf(a)), weight(linesOf(b)), 1);
}

/** A new test ends as its neighbour does, so an insertion fits in several places. The last keeps both whole. */
function slidDown(change: LineChange, after: readonly string[], limit: number): LineChange {
  const { length } = change.added;
  if (change.removed.length > 0) return change;
  let { line } = change;
  while (line + length < limit && after[line - 1] === after[line - 1 + length]) line++;
  return { line, removed: [], added: after.slice(line - 1, line - 1 + length) };
}

function linesOf(text: string): string[] {
  const lines = text.split(/\r\n?|\n/);
  return lines.at(-1) === '' ? lines.slice(0, -1) : lines;
}
