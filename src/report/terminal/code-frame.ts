import type { AnchoredEdit } from '../../definitions/definition.ts';
import { spellPlace } from '../../model/place.ts';
import type { Style } from './style.ts';
import { counted, safeLine, safeLines } from '../words.ts';

const MOST_LINES = 12;
const MOST_COLUMNS = 160;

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

export function expectedAgainstActual(
  { expected, actual }: { expected?: string; actual?: string },
  style: Style,
): string[] {
  if (expected === undefined || actual === undefined) return [];
  const side = (label: string, value: string, paint: Style['dim']): string[] =>
    safeLines(value, MOST_LINES).map(
      (text, index) => (index === 0 ? label : '').padEnd(10) + paint(excerpt(text, 1)),
    );
  return [...side('expected', expected, style.good), ...side('actual', actual, style.bad)];
}

function sharedLines(a: string[], b: string[]): number {
  const differing = a.findIndex((text, index) => text !== b[index]);
  return differing === -1 ? a.length : differing;
}

/** The part of a long line around a column. */
function excerpt(text: string, column: number): string {
  const from = column > MOST_COLUMNS / 2 && text.length > MOST_COLUMNS ? column - MOST_COLUMNS / 4 : 0;
  const to = from + MOST_COLUMNS;
  return `${from > 0 ? '…' : ''}${text.slice(from, to)}${to < text.length ? '…' : ''}`;
}
