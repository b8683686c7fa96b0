import type { Command } from 'commander';
import { serveMcp } from '../../agents/mcp.ts';
import { answer } from '../../commands/shared/answer.ts';
import type { Reply, SharedOptions } from '../command.ts';

export function define(command: Command): void {
  command.option('--brief', 'keep each answer under 8 KB: counts, the first findings, and a way to page');
}

export async function run(command: Command, { options }: SharedOptions): Promise<Reply> {
  await serveMcp({ ...options, ...command.opts<{ brief?: true }>() });
  return { document: answer('mcp', {}), text: () => '', gates: false };
}
