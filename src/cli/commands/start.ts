import type { Command } from 'commander';
import { start } from '../../commands/start.ts';
import type { TrustListing } from '../../daemon/trust.ts';
import { listingLines, startText } from '../../report/terminal/daemon.ts';
import { styleFor } from '../../report/terminal/style.ts';
import type { Reply, SharedOptions } from '../command.ts';
import { confirm } from '../confirm.ts';

export function define(command: Command): void {
  command.option('--trust', 'let the daemon run the project’s tests and configs without asking');
}

export async function run(command: Command, { options }: SharedOptions): Promise<Reply> {
  const ask = (listing: TrustListing): Promise<boolean> => {
    const lines = [
      'The daemon will run the tests of this project at every save:',
      ...listingLines(listing, styleFor(process.stderr)),
    ];
    return confirm(lines.join('\n'), 'Do you trust it?', options.signal);
  };
  const document = await start({ ...options, trust: command.opts<{ trust?: true }>().trust ?? ask });
  return { document, text: (style) => startText(document, style), gates: false };
}
