// The question of trust, for the commands that start a daemon.
import type { Command } from 'commander';
import type { StartOptions } from '../commands/start.ts';
import { trustLines } from '../report/terminal/daemon.ts';
import { styleFor } from '../report/terminal/style.ts';
import { confirm } from './confirm.ts';

export function defineTrust(command: Command): void {
  command.option('--trust', 'let the daemon run the project’s tests and configs without asking');
}

export function trustOf(command: Command, signal: AbortSignal | undefined): StartOptions['trust'] {
  if (command.opts<{ trust?: true }>().trust) return true;
  return (listing) =>
    confirm(trustLines(listing, styleFor(process.stderr)).join('\n'), 'Do you trust it?', signal);
}
