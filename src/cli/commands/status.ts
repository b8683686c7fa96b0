import type { Command } from 'commander';
import type { PageOptions } from '../../commands/shared/paging.ts';
import { status } from '../../commands/status.ts';
import { resultsText } from '../../report/terminal/results.ts';
import type { Reply, SharedOptions } from '../command.ts';
import { usualReports } from '../reports.ts';
import { paged } from '../values.ts';

export const reports = usualReports();

export function define(command: Command): void {
  paged(command).argument('<path...>', 'test files, source files or folders');
}

export async function run(command: Command, { options, listsTests }: SharedOptions): Promise<Reply> {
  const document = await status({
    ...options,
    tests: listsTests,
    ...command.opts<PageOptions>(),
    paths: command.args,
  });
  return { document, text: (style) => resultsText(document, style), gates: false };
}
