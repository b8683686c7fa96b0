import type { Command } from 'commander';
import { answer } from '../../commands/shared/answer.ts';
import { serveLsp } from '../../lsp/server.ts';
import type { Reply, SharedOptions } from '../command.ts';

export function define(command: Command): void {
  command.option('--stdio', 'speak over standard input and output, which is the only way');
}

export async function run(_command: Command, { options }: SharedOptions): Promise<Reply> {
  await serveLsp({
    ...options,
    onProgress: undefined,
    signal: options.signal ?? new AbortController().signal,
  });
  return { document: answer('lsp', {}), text: () => '', gates: false };
}
