import type { Command } from 'commander';
import { DEFAULT_WAIT_S, MAX_WAIT_S, wait, type WaitOptions } from '../../commands/wait.ts';
import { resultsText } from '../../report/terminal/results.ts';
import type { Reply, SharedOptions } from '../command.ts';
import { integer } from '../values.ts';

export function define(command: Command): void {
  command
    .argument('[file...]', 'wait for the tests that depend on these (default: all tests)')
    .option(
      '--limit <seconds>',
      `give up after this long (default: ${DEFAULT_WAIT_S}, most: ${MAX_WAIT_S})`,
      integer,
    );
}

export async function run(command: Command, { options }: SharedOptions): Promise<Reply> {
  const document = await wait({ ...options, ...command.opts<WaitOptions>(), paths: command.args });
  return { document, text: (style) => resultsText(document, style), gates: document.gates };
}
