import { inert } from './words.ts';

export type Cell = string | number | boolean | null | undefined;

/** A table as RFC 4180 has it. No text in it is a formula to a spreadsheet. */
export function csv(head: readonly string[], rows: readonly (readonly Cell[])[]): string {
  return [head, ...rows].map((row) => `${row.map(field).join(',')}\r\n`).join('');
}

function field(cell: Cell): string {
  if (typeof cell !== 'string') return String(cell ?? '');
  // Where the list separator is a semicolon, a cell begins after each one too.
  const text = inert(cell).replace(/(?<=^|;)(?=[\s"]*[=+\-@＝＋－＠])/g, "'");
  return /[",;]|^\s|\s$/.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
}
