// Carries places from the text that the daemon saw to the text that an editor holds now.
import type { Range } from 'vscode-languageserver';
import type { Span } from '../daemon/editors/view.ts';
import { textLines } from '../project/lines.ts';
import { lineChanges } from '../source/line-changes.ts';

/** The daemon's lines start at 1, and the editor's at 0. */
export interface Placement {
  /** The editor's text differs by more than line endings and a byte order mark. */
  isEdited: boolean;
  /** Undefined for a line that was edited or removed. */
  editorLine(line: number): number | undefined;
  /** Undefined for a line that was edited or added. */
  daemonLine(line: number): number | undefined;
  range(span: Span): Range | undefined;
}

/** For a file that the editor does not have open, and so reads from the disk. */
export const AS_ON_DISK = placementOf('', '');

export function placementOf(seen: string, held: string): Placement {
  const [before, after] = [seen, held].map((text) => textLines(text).join('\n')) as [string, string];
  // The runs of lines that differ, by their first line and their length in each text.
  const runs: { seen: [number, number]; held: [number, number] }[] = [];
  let growth = 0;
  for (const { line, removed, added } of before === after ? [] : lineChanges(before, after)) {
    runs.push({ seen: [line - growth, removed.length], held: [line, added.length] });
    growth += added.length - removed.length;
  }
  const carried = (line: number, from: 'seen' | 'held', to: 'seen' | 'held'): number | undefined => {
    const run = runs.findLast((one) => one[from][0] <= line);
    if (!run) return line;
    const past = line - run[from][0] - run[from][1];
    return past < 0 ? undefined : run[to][0] + run[to][1] + past;
  };
  const editorLine = (line: number): number | undefined => {
    const found = carried(line, 'seen', 'held');
    return found === undefined ? undefined : found - 1;
  };
  return {
    isEdited: runs.length > 0,
    editorLine,
    daemonLine: (line) => carried(line + 1, 'held', 'seen'),
    range({ line: seenLine, column, endColumn }) {
      const line = editorLine(seenLine);
      if (line === undefined) return undefined;
      // Most editors take a byte order mark off the text. For one that does not, it is a character.
      const shift = line === 0 && held.startsWith('\uFEFF') ? 0 : -1;
      return { start: { line, character: column + shift }, end: { line, character: endColumn + shift } };
    },
  };
}
