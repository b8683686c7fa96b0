import { statSync } from 'node:fs';
import { join, posix, resolve } from 'node:path';
import { escapePath, globSync, isDynamicPattern } from 'tinyglobby';
import type { Launch } from '../../model/workspace.ts';
import { rootRelative } from '../../project/paths.ts';
import { splitPatterns, withContents } from '../../project/patterns.ts';
import type { Globs } from '../shared/listing.ts';
import { nodeOptionsOf } from '../shared/preloads.ts';
import { NODE_MAJOR, type Arguments } from './arguments.ts';

/** Which files a launch runs. */
export function patternsOf(folder: string, launch: Launch, { paths }: Arguments): Globs {
  const { include: wanted, exclude: unwanted } = splitPatterns(launch.patterns ?? paths);
  const include = (wanted.length > 0 ? wanted : ['.']).flatMap((path) => {
    const found = statSync(resolve(folder, path), { throwIfNoEntry: false });
    const relative = rootRelative(folder, resolve(folder, path));
    if (found?.isDirectory()) return defaultsUnder(relative, launch);
    return found || !isDynamicPattern(path) ? escapePath(relative) : posix.normalize(path);
  });
  // Node 20 walks folders, hidden ones too. A glob enters those only by name.
  const walked = NODE_MAJOR < 22 && !wanted.some((path) => isDynamicPattern(path));
  const hidden =
    walked || wanted.some((path) => /(?:^|\/)\.[^./]/.test(path)) ? '**/.{git,redproof}' : '**/.*';
  return { include, exclude: ['**/node_modules', hidden, ...unwanted] };
}

/** Absolute paths, in the order in which Node runs them. */
export function filesMatching(folder: string, { include, exclude }: Globs): string[] {
  const ignore = withContents(exclude);
  const options = { cwd: folder, ignore, dot: true, expandDirectories: false, followSymbolicLinks: false };
  return globSync(include, options)
    .toSorted()
    .map((file) => join(folder, file));
}

/** What this version of `node --test` finds in a folder by itself. */
function defaultsUnder(folder: string, launch: Launch): string[] {
  const extensions = `{js,mjs,cjs${stripsTypes(launch) ? ',ts,mts,cts' : ''}}`;
  const names =
    posix.basename(folder) === 'test' ? ['*'] : ['test', 'test/**/*', 'test-*', '*.test', '*-test', '*_test'];
  return names.map((name) => posix.join(escapePath(folder), '**', `${name}.${extensions}`));
}

function stripsTypes(launch: Launch): boolean {
  const last = nodeOptionsOf(launch).findLast((word) =>
    /^--(?:no-)?(?:experimental-)?(?:strip|transform)-types$/.test(word),
  );
  return last ? !last.startsWith('--no-') : Boolean(Reflect.get(process.features, 'typescript'));
}
