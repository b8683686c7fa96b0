import { countBelow } from '../model/sorted.ts';

/** Turns offsets in one text into lines and columns, both from 1. LF, CRLF and CR each end a line. */
export class Lines {
  readonly #starts: number[];

  constructor(text: string) {
    // A byte order mark takes no column.
    this.#starts = [text.startsWith('\uFEFF') ? 1 : 0];
    for (const ending of text.matchAll(/\r\n?|\n/g)) this.#starts.push(ending.index + ending[0].length);
  }

  offsetOf(line: number, column: number): number {
    return (this.#starts[line - 1] ?? Infinity) + column - 1;
  }

  at(offset: number): { line: number; column: number } {
    const line = Math.max(1, countBelow(this.#starts, offset + 1));
    return { line, column: Math.max(1, offset - (this.#starts[line - 1] ?? 0) + 1) };
  }
}

/** The lines of a text, as `Lines` counts them. */
export function textLines(text: string): string[] {
  return text.replace(/^\uFEFF/, '').split(/\r\n?|\n/);
}

/** The ending for a line that is added to a text. */
export function lineEndingOf(text: string): '\r\n' | '\n' {
  return text.includes('\r\n') ? '\r\n' : '\n';
}
