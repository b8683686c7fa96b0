/** Turns offsets in one text into lines and columns, both from 1. LF, CRLF and CR each end a line. */
export class Lines {
  readonly #starts: number[] = [0];

  constructor(text: string) {
    for (const ending of text.matchAll(/\r\n?|\n/g)) this.#starts.push(ending.index + ending[0].length);
  }

  at(offset: number): { line: number; column: number } {
    let low = 0;
    let high = this.#starts.length - 1;
    while (low < high) {
      const middle = Math.ceil((low + high) / 2);
      if ((this.#starts[middle] ?? 0) <= offset) low = middle;
      else high = middle - 1;
    }
    return { line: low + 1, column: offset - (this.#starts[low] ?? 0) + 1 };
  }
}
