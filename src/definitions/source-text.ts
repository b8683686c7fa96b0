import { countBelow } from '../model/sorted.ts';
import { Lines } from '../project/lines.ts';
import { nearestWord } from '../project/suggestion.ts';
import type { AnchoredEdit } from './definition.ts';

/** An edit at its anchor. Its offsets and its text are those of the file with LF and no byte order mark. */
export interface Splice {
  start: number;
  end: number;
  text: string;
}

export function withLf(text: string): string {
  return text.replaceAll('\r\n', '\n');
}

/**
 * A file to mutate. Searches treat LF and CRLF alike, and edits keep the file's own line endings.
 */
export class SourceText {
  readonly file: string;
  /** The text as it is on disk. */
  readonly text: string;
  readonly #plain: string;
  readonly #markLength: number;
  /** The offsets in `#plain` of the line feeds that follow a carriage return on disk. */
  readonly #crlfs: number[];
  readonly #lines: Lines;

  constructor(file: string, text: string) {
    this.file = file;
    this.text = text;
    this.#markLength = text.startsWith('\uFEFF') ? 1 : 0;
    const body = text.slice(this.#markLength);
    this.#plain = withLf(body);
    this.#crlfs = Array.from(body.matchAll(/\r\n/g), ({ index }, earlier) => index - earlier);
    this.#lines = new Lines(this.#plain);
  }

  /** The offsets of up to `most` matches of a text with LF. Matches that overlap each count. */
  matches(old: string, most: number): number[] {
    const found: number[] = [];
    let offset = this.#plain.indexOf(old);
    while (offset !== -1 && found.push(offset) < most) offset = this.#plain.indexOf(old, offset + 1);
    return found;
  }

  lineAt(offset: number): number {
    return this.#lines.at(offset).line;
  }

  /** The line most like the start of a text that does not match, if one is close. */
  nearestLine(old: string): number | undefined {
    const wanted = old.trim().split('\n')[0]?.trim();
    if (!wanted) return undefined;
    const exact = this.#plain.indexOf(wanted);
    if (exact !== -1) return this.lineAt(exact);
    // An anchor is often part of a line, so compare it with the stretches that begin or end as it does.
    const stretches = [
      ...this.matches(wanted.slice(0, 3), 200),
      ...this.matches(wanted.slice(-3), 200).map((offset) => Math.max(0, offset + 3 - wanted.length)),
    ].map((offset) => this.#plain.slice(offset, offset + Math.min(wanted.length, 200)));
    const nearest = nearestWord(wanted.slice(0, 200), stretches);
    return nearest === undefined
      ? undefined
      : this.lineAt(this.#plain.indexOf(nearest) + Math.max(0, nearest.search(/\S/)));
  }

  /** The text after splices that are in order and do not overlap. */
  spliced(splices: readonly Splice[]): string {
    let result = '';
    let copied = 0;
    for (const { start, end, text } of splices) {
      result += this.text.slice(copied, this.#onDisk(start)) + text.replaceAll('\n', this.#endingAt(start));
      copied = this.#onDisk(end);
    }
    return result + this.text.slice(copied);
  }

  frame({ start, end, text }: Splice): AnchoredEdit {
    const { line, column } = this.#lines.at(start);
    const lineEnd = this.#plain.indexOf('\n', end);
    const head = this.#plain.slice(start - column + 1, start);
    const tail = this.#plain.slice(end, lineEnd === -1 ? undefined : lineEnd);
    const linesWith = (middle: string): string[] => (head + middle + tail).split('\n');
    return {
      file: this.file,
      line,
      column,
      before: linesWith(this.#plain.slice(start, end)),
      after: linesWith(text),
    };
  }

  #onDisk(offset: number): number {
    return this.#markLength + offset + countBelow(this.#crlfs, offset);
  }

  /** The ending of the line at an offset or, on a last line without one, of the line before. */
  #endingAt(offset: number): string {
    const next = this.#plain.indexOf('\n', offset);
    const feed = next === -1 ? this.#plain.lastIndexOf('\n') : next;
    return this.#crlfs[countBelow(this.#crlfs, feed)] === feed ? '\r\n' : '\n';
  }
}
