import type { Command } from 'commander';
import { verify } from '../commands/verify.ts';
import { verifyText } from '../report/verify-text.ts';
import type { Reply, Shared } from './command.ts';
import { integer } from './values.ts';

export function define(command: Command): void {
  command
    .argument('[commit]', 'the fix (default: uncommitted work, or HEAD if there is none)')
    .option('--against <ref>', 'take the merge base with a ref for the base')
    .option('--runs <n>', 'run each test file this often in each arm (default: 1)', integer)
    .option('--strict', 'count only assertions on the exact base');
}

export async function run(command: Command, { options, failOn }: Shared): Promise<Reply> {
  const { against, runs, strict } = command.opts<{ against?: string; runs?: number; strict?: boolean }>();
  const document = await verify({ ...options, commit: command.args[0], against, runs, strict });
  return {
    document,
    text: (style) => verifyText(document, style),
    // A flaky change is undecided too.
    gates: failOn.some(
      (finding) => finding === (document.verdict === 'flaky' ? 'inconclusive' : document.verdict),
    ),
  };
}
