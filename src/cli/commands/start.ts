import type { Command } from 'commander';
import { start } from '../../commands/start.ts';
import { startText } from '../../report/terminal/daemon.ts';
import type { Reply, SharedOptions } from '../command.ts';
import { trustOf } from '../trust.ts';

export { defineTrust as define } from '../trust.ts';

export async function run(command: Command, { options }: SharedOptions): Promise<Reply> {
  const document = await start({ ...options, trust: trustOf(command, options.signal) });
  return { document, text: (style) => startText(document, style), gates: false };
}
