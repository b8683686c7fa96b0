import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import type { Launch } from '../../model/workspace.ts';
import { readNodeCommand } from '../discovery/node-command.ts';

/** The files and folders that a launch of `node --test` names outright, and that are not there. */
export function missingPaths(folder: string, { args, patterns }: Launch): string[] {
  const { rest } = readNodeCommand(patterns ? [] : args);
  // A word after an option may be that option's value. A `$(command)` is never run, so it counts as missing.
  return rest.filter(
    (word, at) =>
      (/^\$\(|^`/.test(word) || !/^-|[*?[{(!]/.test(word)) &&
      !rest[at - 1]?.startsWith('-') &&
      !existsSync(resolve(folder, word)),
  );
}
