// Lists what a walk of a folder finds, for the inputs that stand for all that lies below it.
import { join, posix } from 'node:path';
import type { Member } from '../../model/inputs.ts';
import { membersOf } from '../../project/digests.ts';
import { isInstalled, isUnder, rootRelative } from '../../project/paths.ts';
import { kindOf, realFile } from '../../project/real-file.ts';

/** What a package manager writes into a `node_modules` that it has filled. */
export const INSTALL_MARKS = ['.package-lock.json', '.pnpm/lock.yaml', '.yarn-state.yml', '.yarn-integrity'];
/** Caches among the installed packages. */
export const CACHE = /(?:^|\/)node_modules\/\.(?:vite|cache|tmp)/;

/** A file, a link or an empty folder, by its root-relative path. */
export interface Found {
  path: string;
  kind: Member['kind'];
}

/**
 * Lists the files below a folder, sorted. For the whole project it leaves out nested repositories,
 * and lists a package manager's record of an install instead of the installed files. For any other
 * folder it lists those too.
 */
export function walk({ root, stateDir }: { root: string; stateDir: string }, start: string): Found[] {
  const isWhole = start === '.';
  const state = rootRelative(root, stateDir);
  const found: Found[] = [];
  const folders = [start];
  const linkedTo = new Set([realFile(root, start) ?? start]);
  for (const folder of folders) {
    const members = membersOf(join(root, folder));
    if (typeof members === 'string') continue;
    const has = (name: string): boolean => kindOf(join(root, folder, name)) !== undefined;
    if (isWhole && folder !== start && has('.git')) continue;
    const holdsPackages = posix.basename(folder) === 'node_modules';
    const marks = isWhole && holdsPackages ? INSTALL_MARKS.filter(has) : [];
    found.push(...marks.map((name): Found => ({ path: posix.join(folder, name), kind: 'other' })));
    if (marks.length > 0 || (isWhole && folder === 'node_modules')) continue;
    // A runner makes an empty `node_modules` for its cache.
    if (members.length === 0 && !holdsPackages) found.push({ path: folder, kind: 'folder' });
    for (const { name, kind } of members) {
      const path = posix.join(folder, name);
      if (path === state || CACHE.test(path)) continue;
      if (kind === 'folder') folders.push(path);
      else found.push({ path, kind });
      // Some walks follow links. Each folder is entered once, so that a loop of links ends.
      const target = kind === 'link' && !isWhole && !isInstalled(path) ? realFile(root, path) : undefined;
      if (
        !target ||
        isInstalled(target) ||
        [...linkedTo].some((known) => isUnder(known, target) || isUnder(target, known))
      )
        continue;
      linkedTo.add(target);
      folders.push(path);
    }
  }
  return found.toSorted((a, b) => (a.path < b.path ? -1 : 1));
}
