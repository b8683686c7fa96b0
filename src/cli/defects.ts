import type { Command } from 'commander';
import { defects } from '../commands/defects.ts';
import { defectsText } from '../report/defects-text.ts';
import type { Reply, Shared } from './command.ts';
import { integer } from './values.ts';

export function define(command: Command): void {
  command
    .argument('[path...]', 'keep to definitions whose file, test file or mutated file is at or under a path')
    .option('--check', 'exit with 1 if a definition is invalid or its anchor is missing')
    .option('--limit <n>', 'list at most this many (default and most: 500)', integer)
    .option('--offset <n>', 'skip this many', integer);
}

export async function run(command: Command, { options }: Shared): Promise<Reply> {
  const {
    check = false,
    limit,
    offset,
  } = command.opts<{ check?: boolean; limit?: number; offset?: number }>();
  const document = await defects({ ...options, paths: command.args, check, limit, offset });
  const faulty = document.counts['anchor-missing'] + document.counts['invalid-definition'];
  return { document, text: (style) => defectsText(document, style), gates: check && faulty > 0 };
}
