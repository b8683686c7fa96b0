import { safeLine } from '../../words.ts';

export type Cell = string | number | boolean | null | undefined;

/**
 * Renders a table as RFC 4180 CSV. Text that a spreadsheet would run as a formula gets a leading
 * apostrophe.
 */
export function csv(head: readonly string[], rows: readonly (readonly Cell[])[]): string {
  return [head, ...rows].map((row) => `${row.map(field).join(',')}\r\n`).join('');
}

function field(cell: Cell): string {
  if (typeof cell !== 'string') return String(cell ?? '');
  // Also guard the text after each semicolon, because spreadsheets in some locales start a new cell
  // there.
  const text = safeLine(cell).replace(/(?<=^|;)(?=[\s"]*[=+\-@＝＋－＠])/g, "'");
  return /[",;]|^\s|\s$/.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
}
