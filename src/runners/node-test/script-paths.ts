import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { globSync } from 'tinyglobby';
import type { Launch } from '../../model/workspace.ts';
import { readNodeCommand } from '../discovery/node-command.ts';

/** The files, folders and globs that a launch of `node --test` names, and that match nothing. */
export function missingPaths(folder: string, { args, patterns, isGuessed }: Launch): string[] {
  const { rest } = readNodeCommand(patterns || isGuessed ? [] : args);
  // A word after an option may be that option's value.
  const paths = rest.filter((word, at) => !/^[-!]/.test(word) && !rest[at - 1]?.startsWith('-'));
  return paths.filter((word) => {
    // A `$(command)` is never run, so it counts as missing.
    if (/^\$\(|^`/.test(word) || !/[*?[{(]/.test(word)) return !existsSync(resolve(folder, word));
    // Where a lone glob matches nothing, the launch is reported for having no test file.
    if (paths.length === 1 || existsSync(resolve(folder, word))) return false;
    return globSync(word, { cwd: folder, onlyFiles: false, ignore: '**/node_modules' }).length === 0;
  });
}
