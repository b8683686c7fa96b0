import type { Problem } from '../../model/problem.ts';
import type { Warning } from '../../model/warning.ts';
import type { Style } from './style.ts';
import { counted, indented, paragraphs, safeLines } from '../words.ts';

const MOST_LINES = 8;

/** Problems or warnings, each with its next step. */
export function noteLines(heading: string, notes: readonly (Problem | Warning)[], style: Style): string[] {
  if (notes.length === 0) return [];
  const lines = notes.flatMap(({ reason, next }, index) => {
    const [first = '', ...rest] = safeLines(reason.trim(), MOST_LINES);
    const advice = notes[index + 1]?.next === next ? [] : safeLines(next).map(style.dim);
    return [`${style.warn('!')} ${first}`, ...indented([...rest, ...advice])];
  });
  return [heading, ...indented(lines)];
}

/** A report, followed by the warnings of its answer. */
export function withWarnings(text: string, warnings: readonly Warning[], style: Style): string {
  return paragraphs([[text], noteLines('Warnings:', warnings, style)]);
}

/** A report, followed by the flags that made its findings give exit code 1. */
export function withExitNote(text: string, flags: readonly string[]): string {
  return paragraphs([
    [text],
    flags.length > 0 ? [`The exit code is 1 because of ${flags.join(' and ')}.`] : [],
  ]);
}

/**
 * Says how many items were cut from each list of an answer. `nouns` has the singular noun for each
 * list.
 */
export function leftOutLines<List extends string>(
  leftOut: Record<List, number>,
  nouns: Record<List, string>,
): string[] {
  const lacking = (Object.keys(nouns) as List[]).filter((list) => leftOut[list] > 0);
  if (lacking.length === 0) return [];
  return [
    `Not listed: ${lacking.map((list) => counted(leftOut[list], nouns[list])).join(', ')}. Use --offset and --limit to see them.`,
  ];
}
