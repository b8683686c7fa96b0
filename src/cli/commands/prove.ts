import type { Command } from 'commander';
import { prove, type ProveOptions } from '../../commands/prove.ts';
import { defectsText } from '../../report/terminal/defects.ts';
import type { Reply, SharedOptions } from '../command.ts';
import { proveGates } from '../../commands/shared/gates.ts';
import { givenText } from '../given-text.ts';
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
    .option('--all', 'prove every definition in scope, even if its evidence is current')
    .option(
      '--try <file>',
      'prove the definitions in a file, or in standard input for -, without saving them',
    )
    .option('--save', 'with --try: keep the definitions that are detected');
  sharded(command);
}

export async function run(command: Command, { options }: SharedOptions): Promise<Reply> {
  const { try: file, ...own } = command.opts<Omit<ProveOptions, 'try'> & { try?: string }>();
  const proposed = file === undefined ? undefined : await givenText(file);
  const document = await prove({ ...options, ...own, try: proposed, paths: command.args });
  return {
    document,
    text: (style) => defectsText(document, style),
    gates: proveGates(document),
  };
}
