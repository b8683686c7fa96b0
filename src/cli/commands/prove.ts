import type { Command } from 'commander';
import { prove, type ProveOptions } from '../../commands/prove.ts';
import { defectsText } from '../../report/terminal/defects.ts';
import type { Reply, SharedOptions } from '../command.ts';
import { proveGates } from '../exit-rules.ts';
import { usualReports } from '../reports.ts';
import { commaList, sharded } from '../values.ts';

export const reports = usualReports();

export function define(command: Command): void {
  command
    .argument(
      '[path...]',
      'prove only definitions whose file, test file or mutated file is at or under a path',
    )
    .option('--ids <a,b>', 'prove only these ids', commaList)
    .option('--against <ref>', 'prove only definitions touched since the merge base with a ref')
    .option('--all', 'prove every definition in scope, even if its evidence is current');
  sharded(command);
}

export async function run(command: Command, { options }: SharedOptions): Promise<Reply> {
  const document = await prove({ ...options, ...command.opts<ProveOptions>(), paths: command.args });
  return {
    document,
    text: (style) => defectsText(document, style),
    gates: proveGates(document),
  };
}
