import type { Command } from 'commander';
import type { SummaryAnswer } from '../../commands/status.ts';
import { watch } from '../../commands/watch.ts';
import { resultsHeadline, resultsText } from '../../report/terminal/results.ts';
import { styleFor } from '../../report/terminal/style.ts';
import { watchLines } from '../../report/terminal/watch.ts';
import type { Reply, SharedOptions } from '../command.ts';

/** The alternate screen, with no cursor and no wrapping of long lines. */
const ENTER = '\u001B[?1049h\u001B[?25l\u001B[?7l';
const LEAVE = '\u001B[?7h\u001B[?25h\u001B[?1049l';
const QUIT = new Set(['q', '\u0003', '\u0004']);

/** Draws the live view on stderr, so that stdout holds only the final summary. */
export async function run(_command: Command, { options }: SharedOptions): Promise<Reply> {
  const { stdin, stderr } = process;
  const quit = new AbortController();
  const signal = AbortSignal.any([quit.signal, ...(options.signal ? [options.signal] : [])]);
  let [last, logged] = [undefined as SummaryAnswer | undefined, ''];
  const draw = (): void => {
    if (!last) return;
    const lines = watchLines(last, styleFor(stderr), stderr.rows || 24);
    stderr.write(`\u001B[H${lines.join('\u001B[K\r\n')}\u001B[J`);
  };
  const log = (summary: SummaryAnswer): void => {
    const headline = resultsHeadline(summary);
    if (headline !== logged) stderr.write(`${(logged = headline)}\n`);
  };
  if (stdin.isTTY) stdin.setRawMode(true).on('data', (keys) => QUIT.has(String(keys)) && quit.abort());
  if (stderr.isTTY) stderr.on('resize', draw).write(ENTER);
  try {
    for await (last of watch({ ...options, signal })) (stderr.isTTY ? draw : log)(last);
  } catch (error) {
    if (!quit.signal.aborted || !last) throw error;
  } finally {
    if (stdin.isTTY) stdin.setRawMode(false);
    if (stderr.isTTY) stderr.write(LEAVE);
  }
  const document = last as SummaryAnswer;
  return {
    document: { ...document, command: 'watch' },
    text: (style) => resultsText(document, style),
    gates: false,
  };
}
