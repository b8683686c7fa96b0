import type { Command } from 'commander';
import { stop } from '../../commands/start.ts';
import type { Reply, SharedOptions } from '../command.ts';

export async function run(_command: Command, { options }: SharedOptions): Promise<Reply> {
  const document = await stop(options);
  const text =
    document.pid === null ? 'No daemon was running.' : `The daemon, process ${document.pid}, has ended.`;
  return { document, text: () => text, gates: false };
}
