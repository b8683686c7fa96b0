import type { Command } from 'commander';
import { changes, MAX_LISTED_CHANGES, type ChangesOptions } from '../../commands/changes.ts';
import { changesText } from '../../report/terminal/daemon.ts';
import type { Reply, SharedOptions } from '../command.ts';
import { paged } from '../values.ts';

export function define(command: Command): void {
  command
    .argument('[file...]', 'list only the tests that depend on these files')
    .option('--since <cursor>', 'the cursor of an earlier answer (default: list the present failures)');
  paged(command, MAX_LISTED_CHANGES);
}

export async function run(command: Command, { options }: SharedOptions): Promise<Reply> {
  const document = await changes({ ...options, ...command.opts<ChangesOptions>(), paths: command.args });
  return { document, text: (style) => changesText(document, style), gates: false };
}
