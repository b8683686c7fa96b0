// The contract between the command line and the file of each command.
import type { Command } from 'commander';
import type { CommonOptions } from '../commands/shared/context.ts';
import type { Style } from '../report/terminal/style.ts';
import type { Reports } from './formats.ts';

export const FAIL_ON_FINDINGS = ['blind', 'inconclusive', 'survived', 'loose'] as const;

/** A finding that gives exit code 1 only when `--fail-on` names it. */
export type FailOnFinding = (typeof FAIL_ON_FINDINGS)[number];

/** The values of the flags that all commands share. */
export interface SharedOptions {
  options: CommonOptions;
  failOn: FailOnFinding[];
  /** True if one of the requested formats lists every test. */
  listsTests: boolean;
}

export interface Reply {
  document: object;
  text(style: Style): string;
  /** Whether the command exits with 1. */
  gates: boolean;
}

/** What a command's file exports. The file is loaded only when that command is named. */
export interface CommandModule {
  /** Adds the command's own arguments and flags. */
  define?(command: Command): void;
  /**
   * The command's formats besides text and JSON. Any other format is refused before the work
   * starts.
   */
  reports?: Reports<never>;
  /**
   * Reads the arguments and flags from `command.args` and `command.opts()`, and calls the typed
   * API.
   */
  run(command: Command, shared: SharedOptions): Promise<Reply>;
}
