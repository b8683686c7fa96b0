// Says which real paths a call of `fs` would change. A call that must fail by itself changes none.
import { constants } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import type { Refused } from '../../model/guard.ts';
import { absolute, pathAndParents, pathsIn, realPlace, statusAt, treeAt } from './disk.ts';

export interface PathChange {
  /** A real path, at which nothing need exist yet. */
  path: string;
  action: Extract<Refused['action'], 'delete' | 'overwrite' | 'move' | 'alter'>;
  /** It only adds to the end of the file. */
  appends?: boolean;
  /** It may put a whole tree at the path. */
  tree?: boolean;
  /** It makes the path a hard link to the file at this real path. */
  linksTo?: string;
}

export type PathChanges = Iterable<PathChange>;

/** What opening a file lets a call do. `create` fails where something exists. */
export type Access = 'read' | 'append' | 'write' | 'create';

const { O_WRONLY, O_RDWR, O_CREAT, O_TRUNC, O_APPEND, O_EXCL } = constants;

export function accessOf(flags: unknown): Access {
  if (typeof flags === 'number') {
    if (flags & O_CREAT && flags & O_EXCL) return 'create';
    if (!(flags & (O_WRONLY | O_RDWR | O_CREAT | O_TRUNC))) return 'read';
    return flags & O_APPEND && !(flags & (O_RDWR | O_TRUNC)) ? 'append' : 'write';
  }
  if (typeof flags !== 'string' || !/[wa+]/.test(flags)) return 'read';
  if (flags.includes('x')) return 'create';
  return /[w+]/.test(flags) ? 'write' : 'append';
}

export function opening(path: string, access: Access): PathChanges {
  if (access === 'read') return [];
  if (access === 'create') return creating(path);
  const status = statusAt(path, true);
  // A folder cannot be written to, and a pipe or a terminal keeps nothing.
  if (status && !status.isFile() && !status.isBlockDevice()) return [];
  return [{ path: realPlace(path, true), action: 'overwrite', appends: access === 'append' }];
}

/** For a call that fails where something exists. */
export function creating(path: string): PathChange[] {
  const place = realPlace(path, false);
  return statusAt(place) ? [] : [{ path: place, action: 'overwrite' }];
}

/** For a call that also makes the missing folders above the path. */
export function creatingFolders(path: string): PathChange[] {
  return [...pathAndParents(absolute(path))].reverse().flatMap(creating);
}

export function linking(source: string, path: string): PathChanges {
  return creating(path).map((change) => ({ ...change, linksTo: realPlace(source, false) }));
}

/** For a change of mode, owner or times. */
export function altering(path: string, follow: boolean): PathChanges {
  const place = realPlace(path, follow);
  return statusAt(place) ? [{ path: place, action: 'alter' }] : [];
}

/** `reach` is the most that the call can remove. */
export function* removing(path: string, reach: 'file' | 'empty-folder' | 'tree'): PathChanges {
  const place = realPlace(path, false);
  const status = statusAt(place);
  if (!status) return;
  if (reach === 'file' && status.isDirectory()) return;
  if (reach === 'empty-folder' && (status.isFile() || pathsIn(place).length > 0)) return;
  for (const inner of treeAt(place)) yield { path: inner, action: 'delete' };
}

export function* moving(from: string, to: string): PathChanges {
  const [source, target] = [realPlace(from, false), realPlace(to, false)];
  const [moved, replaced] = [statusAt(source), statusAt(target)];
  if (!moved || source === target) return;
  if (replaced && replaced.isDirectory() !== moved.isDirectory()) return;
  if (replaced?.isDirectory() && pathsIn(target).length > 0) return;
  for (const inner of treeAt(source)) yield { path: inner, action: 'move' };
  yield { path: target, action: 'overwrite', tree: !replaced };
  if (!replaced?.isDirectory()) return;
  for (const inner of pathsIn(source))
    yield { path: join(target, basename(inner)), action: 'overwrite', tree: true };
}

export interface CopyOptions {
  /** Whether it replaces a file that exists. */
  force: boolean;
  /** Whether it copies what a link leads to. */
  dereference: boolean;
  /** Whether to look below a folder. Where the call has a filter, that shows each path in turn. */
  deep: boolean;
}

export function* copying(from: string, to: string, options: CopyOptions): PathChanges {
  const source = statusAt(from, options.dereference);
  if (!source) return;
  const present = statusAt(to);
  if (!present) {
    yield* creatingFolders(dirname(absolute(to)));
    yield { path: realPlace(to, false), action: 'overwrite', tree: true };
  } else if (source.isDirectory()) {
    for (const inner of options.deep ? pathsIn(from) : [])
      yield* copying(inner, join(to, basename(inner)), options);
  } else if (!present.isDirectory() && (options.force || source.isSymbolicLink())) {
    // One version of Node replaces a link that lies in the way, and another writes through it.
    if (present.isSymbolicLink()) yield { path: realPlace(to, false), action: 'overwrite' };
    if (!source.isSymbolicLink()) yield* opening(to, 'write');
  }
}
