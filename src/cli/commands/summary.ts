import type { Command } from 'commander';
import type { PageOptions } from '../../commands/shared/paging.ts';
import { summary } from '../../commands/status.ts';
import { resultsText } from '../../report/terminal/results.ts';
import type { Reply, SharedOptions } from '../command.ts';
import { usualReports } from '../reports.ts';
import { paged } from '../values.ts';

export const reports = usualReports();

export function define(command: Command): void {
  paged(command);
}

export async function run(command: Command, { options, listsTests }: SharedOptions): Promise<Reply> {
  const document = await summary({ ...options, tests: listsTests, ...command.opts<PageOptions>() });
  return { document, text: (style) => resultsText(document, style), gates: false };
}
