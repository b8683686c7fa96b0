import type { Command } from 'commander';
import type { PageOptions } from '../../commands/shared/paging.ts';
import { why } from '../../commands/why.ts';
import { whyText } from '../../report/terminal/why.ts';
import type { Reply, SharedOptions } from '../command.ts';
import { paged } from '../values.ts';

export function define(command: Command): void {
  paged(command).argument('<path>', 'a test file, a source file, a folder, or FILE:LINE');
}

export async function run(command: Command, { options }: SharedOptions): Promise<Reply> {
  const document = await why({ ...options, ...command.opts<PageOptions>(), path: command.args[0] ?? '.' });
  return { document, text: (style) => whyText(document, style), gates: false };
}
