import type { Command } from 'commander';
import { serveMcp } from '../../agents/mcp.ts';
import { answer } from '../../commands/shared/answer.ts';
import type { Reply, SharedOptions } from '../command.ts';

export async function run(_command: Command, { options }: SharedOptions): Promise<Reply> {
  await serveMcp(options);
  return { document: answer('mcp', {}), text: () => '', gates: false };
}
