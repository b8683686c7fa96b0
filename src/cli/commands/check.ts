import type { Command } from 'commander';
import { check, CHECK_BUDGET_S, type CheckOptions } from '../../commands/check.ts';
import { checkText } from '../../report/terminal/check.ts';
import { withExitNote } from '../../report/terminal/notes.ts';
import type { Reply, SharedOptions } from '../command.ts';
import { checkGates, isBelowScore } from '../../commands/shared/gates.ts';
import { usualReports } from '../reports.ts';
import { scored, seconds } from '../values.ts';

export const reports = usualReports('lcov');

export function define(command: Command): void {
  scored(command)
    .option(
      '--against <ref>',
      'check all that differs from the merge base with a ref (default: the default branch)',
    )
    .option('--endless <rule>', 'wait for a mutant that seems endless, or skip it (default: skip)')
    .option('--budget <seconds>', `how long to spend on mutants (default: ${CHECK_BUDGET_S})`, seconds)
    .option('--hunks', 'undo each source hunk alone, to see whether a test fails without it');
}

export async function run(command: Command, shared: SharedOptions): Promise<Reply> {
  const { options, failOn } = shared;
  const { minScore, ...own } = command.opts<CheckOptions & { minScore?: number }>();
  const document = await check({
    ...options,
    tests: shared.listsTests,
    executedLines: shared.listsLines,
    hunks: failOn.includes('loose'),
    ...own,
  });
  const isLow = isBelowScore(document.mutate, minScore);
  const met = checkGates(document, []) ? [] : failOn.filter((finding) => checkGates(document, [finding]));
  const flags = [...met.map((finding) => `--fail-on ${finding}`), ...(isLow ? ['--min-score'] : [])];
  return {
    document,
    text: (style) => withExitNote(checkText(document, style), flags),
    gates: isLow || checkGates(document, failOn),
  };
}
