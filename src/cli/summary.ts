import type { Command } from 'commander';
import type { PageOptions } from '../commands/paging.ts';
import { summary } from '../commands/status.ts';
import { resultsText } from '../report/results-text.ts';
import type { Reply, Shared } from './command.ts';
import { paged } from './values.ts';

export function define(command: Command): void {
  paged(command);
}

export async function run(command: Command, { options }: Shared): Promise<Reply> {
  const document = await summary({ ...options, ...command.opts<PageOptions>() });
  return { document, text: (style) => resultsText(document, style), gates: false };
}
