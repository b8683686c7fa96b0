import type { Command } from 'commander';
import type { CommonOptions } from '../commands/context.ts';
import type { Style } from '../report/style.ts';
import type { Reports } from './formats.ts';

export const FINDINGS = ['blind', 'inconclusive', 'survived', 'loose'] as const;

/** A finding that gates only on request. */
export type Finding = (typeof FINDINGS)[number];

/** What the shared flags came to. */
export interface Shared {
  options: CommonOptions;
  failOn: Finding[];
  /** A format was asked for that lists every test. */
  listsTests: boolean;
}

export interface Reply {
  document: object;
  text(style: Style): string;
  /** True gives exit code 1. */
  gates: boolean;
}

/** What a command's file exports. It is loaded only when that command is named. */
export interface CommandModule {
  /** Adds the command's own arguments and flags. */
  define?(command: Command): void;
  /** The formats that it has beside text and JSON. Any other is refused before the work starts. */
  reports?: Reports<never>;
  /** Reads them from `command.args` and `command.opts()`, and calls the typed API. */
  run(command: Command, shared: Shared): Promise<Reply>;
}
