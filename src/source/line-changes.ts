import { diffArrays } from 'diff/lib/diff/array.js';

/** A run of changed lines without context. */
export interface LineChange {
  /**
   * The first changed line in the new text, from 1. For a pure removal, the line that follows the
   * gap.
   */
  line: number;
  removed: string[];
  added: string[];
}

/**
 * A file with more changed lines than this counts as rewritten, because the comparison takes
 * quadratic time.
 */
const MOST_EDITS = 4_000;

/** Lists the changed lines between two texts, ignoring line endings. */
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

/** Whether a line of the new text is one that the changes wrote. */
export function isAddedBy(changes: readonly LineChange[], line: number): boolean {
  return changes.some((change) => change.line <= line && line < change.line + change.added.length);
}

/** The range of `before` that remains once the start and the end which both texts share are taken off, and what replaces it. */
export function differingPart(before: string, after: string): { start: number; end: number; text: string } {
  const most = Math.min(before.length, after.length);
  let [start, shared] = [0, 0];
  while (start < most && before[start] === after[start]) start++;
  while (start + shared < most && before.at(-1 - shared) === after.at(-1 - shared)) shared++;
  return { start, end: before.length - shared, text: after.slice(start, after.length - shared) };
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

/**
 * Moves an insertion as far down as it fits. A new test ends with the same lines as its neighbour,
 * and only the last position keeps both tests whole.
 */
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
