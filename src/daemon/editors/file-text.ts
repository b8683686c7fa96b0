// The text of a file as a snapshot of the project saw it, and places in it.
import { readFileSync } from 'node:fs';
import type { Checker } from '../../freshness/check/checker.ts';
import { digestOf } from '../../project/digests.ts';
import { textLines } from '../../project/lines.ts';
import type { Span } from './view.ts';

/** Undefined if the file is gone, or was edited after the checker had looked at it. */
export function textSeenBy({ disk }: Checker, file: string): string | undefined {
  try {
    const bytes = readFileSync(disk.path(file));
    return digestOf(bytes) === disk.digest(file) ? bytes.toString() : undefined;
  } catch {
    return undefined;
  }
}

/** Gives the span of the code on a line of this text. */
export function lineSpans(text: string): (line: number) => Span {
  const lines = textLines(text);
  return (given) => {
    const line = Math.min(given, lines.length);
    const code = (lines[line - 1] ?? '').trimEnd();
    return { line, column: code.length - code.trimStart().length + 1, endColumn: code.length + 1 };
  };
}
