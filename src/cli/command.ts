// The contract between the command line and the file of each command.
import type { Command } from 'commander';
import type { CommonOptions } from '../commands/shared/context.ts';
import type { FailOnFinding } from '../commands/shared/fail-on.ts';
import type { Style } from '../report/terminal/style.ts';
import type { Reports } from './formats.ts';

/** The values of the flags that all commands share. */
export interface SharedOptions {
  options: CommonOptions;
  failOn: FailOnFinding[];
  /** True if one of the requested formats lists every test. */
  listsTests: boolean;
  /** True if one of the requested formats says which lines are executed. */
  listsLines: boolean;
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
