import { setFlagsFromString } from 'node:v8';
import type { Command } from 'commander';
import { mutate, type MutateOptions } from '../../commands/mutate.ts';
import { mutantsText } from '../../report/terminal/mutants.ts';
import type { Reply, SharedOptions } from '../command.ts';
import { mutateGates } from '../exit-rules.ts';
import { usualReports } from '../reports.ts';
import { seconds, sharded } from '../values.ts';

export const reports = usualReports('mutation-report');

export function define(command: Command): void {
  sharded(command)
    .argument('[path...]', 'mutate only the source at or under a path')
    .option('--against <ref>', 'mutate only the lines changed since the merge base with a ref')
    .option('--budget <seconds>', 'stop after this long, and say what is left', seconds)
    .option(
      '--endless <rule>',
      'wait for a mutant that seems endless, or skip it (default: skip with a budget)',
    )
    .option('--all', 'try mutants with a current verdict too')
    .option('--every', 'show every survivor, and not only one a line');
}

export async function run(command: Command, { options, failOn }: SharedOptions): Promise<Reply> {
  // Make V8 collect garbage sooner. Over thousands of runs, the heap would otherwise grow to
  // several times the live data.
  setFlagsFromString('--semi-space-growth-factor=1');
  setFlagsFromString('--heap-growing-percent=30');
  const { every, ...own } = command.opts<MutateOptions & { every?: true }>();
  const document = await mutate({ ...options, ...own, paths: command.args });
  return {
    document,
    text: (style) => mutantsText(document, style, every),
    gates: mutateGates(document, failOn),
  };
}
