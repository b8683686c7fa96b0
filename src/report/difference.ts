// Shows how two values in print differ, and keeps that part of a long message.
import type { Failure } from '../model/failure.ts';
import { textLines } from '../project/lines.ts';
import { differingPart, lineChanges } from '../source/line-changes.ts';
import { counted } from './words.ts';

/** A line of a text. A `removed` one is of the expected value, and an `added` one of the actual value. */
export interface DiffLine {
  text: string;
  kind: 'same' | 'removed' | 'added' | 'note';
}

const LINES_AROUND = 2;
const MOST_MESSAGE_LINES = 12;
const MOST_DIFF_LINES = 30;
const MOST_COLUMNS = 160;

/** A failure's message, followed by the difference of its values unless the message shows that in full. */
export function failureDifference({ message, expected, actual }: Failure): DiffLine[] {
  const text = message.trim();
  const lines = textLines(text).map((line): DiffLine => ({ text: line, kind: kindOf(line) }));
  const hasDiff = ['removed', 'added'].every((kind) => lines.some((line) => line.kind === kind));
  const hasValues = expected !== undefined && actual !== undefined;
  const isWhole = !text.endsWith('…') && lines.every((line) => line.text.length <= MOST_COLUMNS);
  if (hasDiff && (isWhole || !hasValues)) return cut(nearChanges(lines, true), MOST_DIFF_LINES);
  const words = lines.map((line): DiffLine => ({
    text: hasValues ? excerpt(line.text, 0) : line.text,
    kind: 'same',
  }));
  return [...cut(words, hasDiff ? 1 : MOST_MESSAGE_LINES), ...difference({ expected, actual })];
}

/** Values of one line stand below each other, and longer ones are shown as a diff. */
export function difference({ expected, actual }: Pick<Failure, 'expected' | 'actual'>): DiffLine[] {
  if (expected === undefined || actual === undefined) return [];
  const changes = /[\r\n]/.test(expected + actual) ? lineChanges(expected, actual) : [];
  if (changes.length === 0) {
    const { start } = differingPart(expected, actual);
    return [
      { kind: 'removed', text: `expected  ${excerpt(expected, start)}` },
      { kind: 'added', text: `actual    ${excerpt(actual, start)}` },
    ];
  }
  const rows = textLines(actual).map((line): DiffLine => ({ kind: 'same', text: `  ${excerpt(line, 0)}` }));
  for (const { line, removed, added } of changes.toReversed()) {
    const { start } = differingPart(removed[0] ?? '', added[0] ?? '');
    const side = (lines: string[], kind: DiffLine['kind'], sign: string): DiffLine[] =>
      lines.map((text, at) => ({ kind, text: `${sign} ${excerpt(text, at === 0 ? start : 0)}` }));
    rows.splice(line - 1, added.length, ...side(removed, 'removed', '-'), ...side(added, 'added', '+'));
  }
  return [
    { kind: 'removed', text: '- expected' },
    { kind: 'added', text: '+ actual' },
    ...cut(nearChanges(rows, false), MOST_DIFF_LINES),
  ];
}

/** The part of a long line around a column. */
export function excerpt(text: string, column: number): string {
  const from = column > MOST_COLUMNS / 2 && text.length > MOST_COLUMNS ? column - MOST_COLUMNS / 4 : 0;
  const to = from + MOST_COLUMNS;
  return `${from > 0 ? '…' : ''}${text.slice(from, to)}${to < text.length ? '…' : ''}`;
}

/** For a line of a runner's own diff, whose legend says what its signs mean. */
function kindOf(line: string): DiffLine['kind'] {
  return line.startsWith('- ') ? 'removed' : line.startsWith('+ ') ? 'added' : 'same';
}

function nearChanges(lines: readonly DiffLine[], keepsFirst: boolean): DiffLine[] {
  const isKept = (at: number): boolean =>
    (keepsFirst && at === 0) ||
    lines.slice(Math.max(0, at - LINES_AROUND), at + LINES_AROUND + 1).some(({ kind }) => kind !== 'same');
  return lines.flatMap((line, at): DiffLine[] => {
    if (isKept(at)) return [line];
    return at === 0 || isKept(at - 1) ? [{ kind: 'note', text: '  …' }] : [];
  });
}

function cut(lines: DiffLine[], most: number): DiffLine[] {
  if (lines.length <= most) return lines;
  return [...lines.slice(0, most), { kind: 'note', text: `… ${counted(lines.length - most, 'more line')}` }];
}
