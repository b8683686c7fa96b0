import type { Command } from 'commander';
import { run as runTests, type RunOptions } from '../../commands/run.ts';
import { resultsText } from '../../report/terminal/results.ts';
import type { Reply, SharedOptions } from '../command.ts';
import { usualReports } from '../reports.ts';
import { paged, sharded } from '../values.ts';

export const reports = usualReports();

export function define(command: Command): void {
  command
    .argument(
      '[path...]',
      'run only the test files that are under a path or depend on it, or whose path holds a word',
    )
    .option('-t, --test-name-pattern <pattern>', 'run only the tests whose name matches, and store nothing')
    .option('--all', 'run current files too')
    .option('--failed', 'run the files that failed last time, and no others')
    .option('--update', 'run every file in scope, and write snapshots');
  sharded(paged(command));
}

export async function run(command: Command, { options, listsTests }: SharedOptions): Promise<Reply> {
  const document = await runTests({
    ...options,
    tests: listsTests,
    ...command.opts<RunOptions>(),
    paths: command.args,
  });
  return { document, text: (style) => resultsText(document, style), gates: document.gates };
}
