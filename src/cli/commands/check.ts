import type { Command } from 'commander';
import { check, CHECK_BUDGET_S, type CheckOptions } from '../../commands/check.ts';
import { checkText } from '../../report/terminal/check.ts';
import type { Reply, SharedOptions } from '../command.ts';
import { mutateGates, proveGates, verifyGates } from '../exit-rules.ts';
import { usualReports } from '../reports.ts';
import { seconds } from '../values.ts';

export const reports = usualReports();

export function define(command: Command): void {
  command
    .option(
      '--against <ref>',
      'check all that differs from the merge base with a ref (default: the default branch)',
    )
    .option('--endless <rule>', 'wait for a mutant that seems endless, or skip it (default: skip)')
    .option('--budget <seconds>', `how long to spend on mutants (default: ${CHECK_BUDGET_S})`, seconds)
    .option('--hunks', 'undo each source hunk alone, to see whether a test fails without it');
}

export async function run(command: Command, { options, failOn, listsTests }: SharedOptions): Promise<Reply> {
  const document = await check({
    ...options,
    tests: listsTests,
    hunks: failOn.includes('loose'),
    ...command.opts<CheckOptions>(),
  });
  const { run: tests, prove, verify, mutate } = document;
  const gates = [
    tests?.gates,
    document.unanswered.length > 0,
    prove && proveGates(prove),
    verify && verifyGates(verify, failOn),
    mutate && mutateGates(mutate, failOn),
  ].includes(true);
  return { document, text: (style) => checkText(document, style), gates };
}
