import type { Command } from 'commander';
import { accept, type Accepted, type AcceptOptions } from '../../commands/accept.ts';
import { safeLine } from '../../report/words.ts';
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
  const line = ({ mutant, defect, file, added }: Accepted): string =>
    safeLine(
      `${mutant} ${added ? 'is now' : 'was already'} ${defect === null ? 'listed as equivalent' : `the named defect ${defect}`} in ${file}.`,
    );
  const next = document.accepted.some(({ defect }) => defect !== null)
    ? ['', 'Next: Say in its `defect` what goes wrong, run `redproof prove`, and commit the file.']
    : [];
  return { document, text: () => [...document.accepted.map(line), ...next].join('\n'), gates: false };
}
