import type { Command } from 'commander';
import { startForNow } from '../../commands/start.ts';
import type { SummaryAnswer } from '../../commands/status.ts';
import { watch, type WatchOptions } from '../../commands/watch.ts';
import { resultsHeadline, resultsText } from '../../report/terminal/results.ts';
import type { Reply, SharedOptions } from '../command.ts';
import { trustOf } from '../trust.ts';
import { WatchScreen } from '../watch-screen.ts';

export { defineTrust as define } from '../trust.ts';

export async function run(command: Command, { options }: SharedOptions): Promise<Reply> {
  const trust = trustOf(command, options.signal);
  // Where nobody can be asked, `watch` only joins a daemon.
  const daemon = trust === true || process.stdin.isTTY ? await startForNow({ ...options, trust }) : undefined;
  const last = await untilLeft(options).finally(() => daemon?.release?.());
  const document = {
    ...last,
    command: 'watch' as const,
    tests: undefined,
    daemon: daemon?.started ? null : last.daemon,
  };
  return { document, text: (style) => resultsText(document, style), gates: false };
}

/** Shows each summary, and gives the last. Without a terminal, logs each new headline. */
async function untilLeft(options: WatchOptions): Promise<SummaryAnswer> {
  const quit = new AbortController();
  const signal = AbortSignal.any([quit.signal, ...(options.signal ? [options.signal] : [])]);
  const screen = process.stderr.isTTY ? new WatchScreen(options, () => quit.abort()) : undefined;
  let last: SummaryAnswer | undefined;
  try {
    for await (const summary of watch({ ...options, signal, listsTests: () => !!screen?.listsTests })) {
      const headline = resultsHeadline(summary);
      if (screen) screen.show(summary);
      else if (!last || headline !== resultsHeadline(last)) process.stderr.write(`${headline}\n`);
      last = summary;
    }
  } catch (error) {
    if (!quit.signal.aborted || !last) throw error;
  } finally {
    screen?.close();
  }
  return last as SummaryAnswer;
}
