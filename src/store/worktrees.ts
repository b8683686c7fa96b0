// Finds the stores of the repository's other worktrees. It reads git's files, because starting git
// would cost more than a run with no change.
import { existsSync, readdirSync, readFileSync, statSync } from 'node:fs';
import { dirname, join, relative, resolve } from 'node:path';
import { nearestWith } from '../project/files.ts';
import { stateFolderOf, STORE_FILE } from './state-folder.ts';

/** The paths of the stores that the same project has in other worktrees, the most recently written first. */
export function storesOfOtherWorktrees(root: string): string[] {
  const top = nearestWith(root, '.git');
  if (top === undefined) return [];
  const own = resolve(top, /^gitdir: (.+)/.exec(lineOf(join(top, '.git')))?.[1] ?? '.git');
  const common = resolve(own, lineOf(join(own, 'commondir')));
  const list = join(common, 'worktrees');
  const linked = (existsSync(list) ? readdirSync(list) : []).map((name) =>
    resolve(list, name, lineOf(join(list, name, 'gitdir'))),
  );
  return [common, ...linked]
    .map((gitPath) => dirname(gitPath))
    .filter((other) => linked.length > 0 && other !== top)
    .map((other) => join(stateFolderOf(join(other, relative(top, root))), STORE_FILE))
    .map((path) => ({ path, writtenAt: statSync(path, { throwIfNoEntry: false })?.mtimeMs }))
    .flatMap(({ path, writtenAt }) => (writtenAt === undefined ? [] : [{ path, writtenAt }]))
    .toSorted((a, b) => b.writtenAt - a.writtenAt)
    .map(({ path }) => path);
}

/** Empty for a folder, and for a file that cannot be read. */
function lineOf(path: string): string {
  try {
    return readFileSync(path, 'utf8').trim();
  } catch {
    return '';
  }
}
