import type { Command } from 'commander';
import { defects, MAX_LISTED_DEFECTS, type DefectsOptions } from '../../commands/defects.ts';
import { defectsText } from '../../report/terminal/defects.ts';
import type { Reply, SharedOptions } from '../command.ts';
import { usualReports } from '../reports.ts';
import { paged } from '../values.ts';

export const reports = usualReports();

export function define(command: Command): void {
  command
    .argument(
      '[path...]',
      'list only definitions whose file, test file or mutated file is at or under a path',
    )
    .option('--check', 'exit with 1 if a definition is invalid or its anchor is missing');
  paged(command, MAX_LISTED_DEFECTS);
}

export async function run(command: Command, { options }: SharedOptions): Promise<Reply> {
  const own = command.opts<DefectsOptions>();
  const document = await defects({ ...options, ...own, paths: command.args });
  const faulty = document.counts['anchor-missing'] + document.counts['invalid-definition'];
  return {
    document,
    text: (style) => defectsText(document, style),
    gates: !!own.check && (faulty > 0 || document.total === 0),
  };
}
