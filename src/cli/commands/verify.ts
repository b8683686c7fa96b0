import type { Command } from 'commander';
import { verify, type VerifyOptions } from '../../commands/verify.ts';
import { withWarnings } from '../../report/terminal/notes.ts';
import { verifyText } from '../../report/terminal/verify.ts';
import type { Reply, SharedOptions } from '../command.ts';
import { verifyGates } from '../../commands/shared/gates.ts';
import { usualReports } from '../reports.ts';
import { integer } from '../values.ts';

export const reports = usualReports();

export function define(command: Command): void {
  command
    .argument('[commit]', 'the fix (default: uncommitted work, or HEAD if there is none)')
    .option('--against <ref>', 'use the merge base with a ref as the code before the fix')
    .option('--runs <n>', 'run each test file this often on the fix and on the base (default: 1)', integer)
    .option('--strict', 'count only failed assertions on the unaltered base')
    .option('--hunks', 'undo each source hunk alone, to see whether a test fails without it')
    .option('--keep', 'leave the temporary checkouts, and print where they are')
    .option('--save', 'write a fix that an assertion catches as a named defect');
}

export async function run(command: Command, { options, failOn }: SharedOptions): Promise<Reply> {
  const document = await verify({
    ...options,
    hunks: failOn.includes('loose'),
    ...command.opts<VerifyOptions>(),
    commit: command.args[0],
  });
  return {
    document,
    text: (style) => withWarnings(verifyText(document, style), document.warnings, style),
    gates: verifyGates(document, failOn),
  };
}
