// Shows code in the terminal: an edit, the lines around a failure, and a difference.
import type { AnchoredEdit } from '../../definitions/definition.ts';
import type { CodeAround } from '../../freshness/results/failure-places.ts';
import { spellPlace } from '../../model/place.ts';
import { difference, excerpt, type DiffLine } from '../difference.ts';
import type { Style } from './style.ts';
import { counted, safeLine } from '../words.ts';

const MOST_LINES = 12;

/**
 * Shows an edit as a diff below its file and line. Lines that the edit does not change are shown
 * once.
 */
export function codeFrame(edit: AnchoredEdit, style: Style): string[] {
  const { before, after, line } = edit;
  const lead = sharedLines(before, after);
  const trail = sharedLines(before.slice(lead).toReversed(), after.slice(lead).toReversed());
  const width = String(line + Math.max(before.length, after.length) - 1).length;
  const rows = (lines: string[], from: number, to: number, sign: string, paint: Style['dim']): string[] => {
    const shown = lines.slice(from, Math.min(to, from + MOST_LINES)).map((text, index) => {
      const visible = excerpt(text, from + index === 0 ? edit.column : 1);
      return paint(`${sign} ${String(line + from + index).padStart(width)} │ ${safeLine(visible)}`.trimEnd());
    });
    const left = to - from - shown.length;
    return left > 0 ? [...shown, style.dim(`  … ${counted(left, 'more line')}`)] : shown;
  };
  return [
    style.dim(safeLine(spellPlace(edit))),
    ...rows(before, 0, lead, ' ', style.dim),
    ...rows(before, lead, before.length - trail, '-', style.bad),
    ...rows(after, lead, after.length - trail, '+', style.good),
    ...rows(before, before.length - trail, before.length, ' ', style.dim),
  ];
}

/** Shows the lines around a place, and points at its column if that is given. */
export function codeAt(
  { line, column }: { line: number; column?: number },
  { firstLine, lines }: CodeAround,
  style: Style,
): string[] {
  const width = String(firstLine + lines.length - 1).length;
  return lines.flatMap((text, index) => {
    const number = String(firstLine + index).padStart(width);
    if (firstLine + index !== line) return style.dim(`  ${number} │ ${safeLine(excerpt(text, 1))}`.trimEnd());
    const shown = excerpt(text, column ?? 1);
    const row = `${style.bad('>')} ${number} │ ${safeLine(shown)}`;
    if (column === undefined || shown !== text || column > text.length) return row;
    const lead = ' '.repeat(safeLine(text.slice(0, column - 1)).length);
    return [row, `${style.dim(`  ${' '.repeat(width)} │`)} ${lead}${style.bad('^')}`];
  });
}

export function expectedAgainstActual(
  values: { expected?: string; actual?: string },
  style: Style,
): string[] {
  return paintedDiff(difference(values), style);
}

export function paintedDiff(lines: readonly DiffLine[], style: Style): string[] {
  const paints = { same: String, removed: style.good, added: style.bad, note: style.dim };
  return lines.map(({ kind, text }) => paints[kind](safeLine(text)));
}

function sharedLines(a: string[], b: string[]): number {
  const differing = a.findIndex((text, index) => text !== b[index]);
  return differing === -1 ? a.length : differing;
}
