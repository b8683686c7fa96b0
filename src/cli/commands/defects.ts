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
    .option('--check', 'exit with 1 if a definition is invalid or its anchor is missing')
    .option(
      '--repair',
      'follow moved and renamed code and tests, and write each definition that is then detected',
    )
    .option('--gaps', 'name the tests, functions and branches that no named defect concerns');
  paged(command, MAX_LISTED_DEFECTS);
}

export async function run(command: Command, { options }: SharedOptions): Promise<Reply> {
  const own = command.opts<DefectsOptions>();
  const document = await defects({ ...options, ...own, paths: command.args });
  const faulty = document.counts['anchor-missing'] + document.counts['invalid-definition'];
  return {
    document,
    text: (style) => defectsText(document, style),
    gates:
      (!!own.check && (faulty > 0 || document.total === 0)) ||
      !!document.repairs?.some(({ repaired }) => !repaired),
  };
}
