import type { Command } from 'commander';
import { accept, type AcceptOptions } from '../../commands/accept.ts';
import { acceptText } from '../../report/terminal/accept.ts';
import type { Reply, SharedOptions } from '../command.ts';

export function define(command: Command): void {
  command
    .argument('<id...>', 'the ids of mutants, as `mutate` prints them')
    .option(
      '--test <name>',
      'the test that must reject them, as "file > suite > title" (default: the one that killed each)',
    )
    .option('--equivalent', 'record instead that no test could tell them from the original')
    .option('--reason <text>', 'with --equivalent: why no test could tell them from the original');
}

export async function run(command: Command, { options }: SharedOptions): Promise<Reply> {
  const document = await accept({ ...options, ...command.opts<AcceptOptions>(), ids: command.args });
  return { document, text: () => acceptText(document), gates: false };
}
