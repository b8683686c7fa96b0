// What a session needs to know of a launch of Mocha.
import type { Launch } from '../../model/workspace.ts';
import type { Listing } from '../shared/executor/protocol.ts';
import type { Preloads } from '../shared/preloads.ts';

export interface MochaListing extends Listing {
  /** The absolute paths of `--file`, which load before every test file. */
  firstPaths: string[];
  /** Those of the launch, and those that Mocha hands on to Node. */
  nodeOptions: string[];
  preloads: Preloads;
  isParallel: boolean;
}

/** The words after `mocha`. A config from the settings replaces the launch's own. */
export function argumentsOf({ args, config }: Launch): string[] {
  if (config === undefined) return args;
  const isConfig = (word: string, at: number): boolean =>
    /^--(?:no-)?config(?:=|$)/.test(word) || args[at - 1] === '--config';
  return [...args.filter((word, at) => !isConfig(word, at)), '--config', config];
}
