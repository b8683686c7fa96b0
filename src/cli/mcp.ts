import type { Command } from 'commander';
import { serveMcp } from '../agents/mcp.ts';
import { answer } from '../commands/answer.ts';
import type { Reply, Shared } from './command.ts';

export async function run(_command: Command, { options }: Shared): Promise<Reply> {
  await serveMcp(options);
  return { document: answer('mcp', {}), text: () => '', gates: false };
}
