import { setFlagsFromString } from 'node:v8';
import type { Command } from 'commander';
import { mutate, type MutateOptions } from '../../commands/mutate.ts';
import { mutantListText, mutantsText } from '../../report/terminal/mutants.ts';
import { withExitNote } from '../../report/terminal/notes.ts';
import type { Reply, SharedOptions } from '../command.ts';
import { isBelowScore, mutateGates } from '../../commands/shared/gates.ts';
import { usualReports } from '../reports.ts';
import { commaList, scored, seconds, sharded } from '../values.ts';

export const reports = usualReports('mutation-report', 'lcov');

export function define(command: Command): void {
  scored(sharded(command))
    .argument('[path...]', 'mutate only the source at or under a path, or at FILE:LINE or FILE:FIRST-LAST')
    .option('--ids <a,b>', 'try only these mutants', commaList)
    .option('--list', 'list the mutants, and run nothing')
    .option('--against <ref>', 'mutate only the lines changed since the merge base with a ref')
    .option('--budget <seconds>', 'stop after this long, and say what is left', seconds)
    .option(
      '--endless <rule>',
      'wait for a mutant that seems endless, or skip it (default: skip with a budget)',
    )
    .option('--all', 'try mutants with a current verdict too')
    .option('--every', 'show every survivor (default: one for each line)');
}

export async function run(command: Command, { options, failOn, listsLines }: SharedOptions): Promise<Reply> {
  // Make V8 collect garbage sooner. Over thousands of runs, the heap would otherwise grow to
  // several times the live data.
  setFlagsFromString('--semi-space-growth-factor=1');
  setFlagsFromString('--heap-growing-percent=30');
  const { every, minScore, ...own } = command.opts<MutateOptions & { every?: true; minScore?: number }>();
  const document = await mutate({ ...options, ...own, executedLines: listsLines, paths: command.args });
  if (own.list) return { document, text: (style) => mutantListText(document, style), gates: false };
  const isLow = isBelowScore(document, minScore);
  return {
    document,
    text: (style) => withExitNote(mutantsText(document, style, every), isLow ? ['--min-score'] : []),
    gates: isLow || mutateGates(document, failOn),
  };
}
