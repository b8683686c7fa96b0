// The guard's own view of the disk. It keeps the functions of `fs` from before anything wraps them.
import fs, { type BigIntStats } from 'node:fs';
import { basename, dirname, isAbsolute, join, resolve, sep } from 'node:path';
import { realPath } from '../../project/paths.ts';

export const { closeSync, copyFileSync, fstatSync, mkdirSync, openSync, readlinkSync, readSync, writeSync } =
  fs;
const { existsSync, lstatSync, readdirSync, statSync } = fs;
export const cwd = process.cwd.bind(process);

/** The operating system gives up on a chain of links at about this length. */
const MOST_LINKS = 40;

/** What lies at a path. A link is followed only with `follow`. Nothing if the path is absent or cannot be reached. */
export function statusAt(path: string, follow = false): BigIntStats | undefined {
  try {
    return (follow ? statSync : lstatSync)(path, { bigint: true, throwIfNoEntry: false });
  } catch {
    return undefined;
  }
}

/** Whether something may lie at a path that cannot be looked at, as in a folder without the right to search it. */
export function isHidden(path: string): boolean {
  try {
    lstatSync(path, { throwIfNoEntry: false });
    return false;
  } catch {
    return true;
  }
}

/** The paths directly inside a folder. Empty for anything else. */
export function pathsIn(folder: string): string[] {
  try {
    return readdirSync(folder).map((name) => join(folder, name));
  } catch {
    return [];
  }
}

/** A path and all that lies under it, parents first. Links are not followed. */
export function* treeAt(path: string): Generator<string> {
  yield path;
  if (statusAt(path)?.isDirectory()) for (const inner of pathsIn(path)) yield* treeAt(inner);
}

/** A path and each folder above it, the path first. */
export function* pathAndParents(path: string): Generator<string> {
  yield path;
  if (dirname(path) !== path) yield* pathAndParents(dirname(path));
}

export function inodeOf({ dev, ino }: BigIntStats): string {
  return `${dev}:${ino}`;
}

/** Changes when a path is edited, replaced or removed. A folder's signature ignores what lies in it. */
export function signatureOf(status: BigIntStats | undefined): string {
  if (!status) return 'absent';
  const content = status.isDirectory() ? '' : ` ${status.size} ${status.mtimeNs}`;
  return `${inodeOf(status)} ${status.mode}${content}`;
}

/** Makes a path absolute and keeps each `..`, which the operating system applies after following links. */
export function absolute(path: string, folder = cwd()): string {
  if (sep !== '/') return resolve(folder, path);
  return isAbsolute(path) ? path : `${folder}/${path}`;
}

/**
 * The place that a call on a path really acts on, whether or not something is there.
 * `follow` says whether the call follows a link in the last part of the path.
 */
export function realPlace(path: string, follow: boolean, links = 0): string {
  const whole = absolute(path);
  const name = basename(whole);
  const follows = follow || whole.endsWith(sep) || name === '.' || name === '..';
  // A name that is no link is looked up too, since the disk may spell it in another letter case.
  if (statusAt(whole, follows)?.isSymbolicLink() === false) {
    try {
      return realPath(whole);
    } catch {
      // It was removed meanwhile, or is a pipe.
    }
  }
  if (dirname(whole) === whole) return whole;
  const place = join(realPlace(dirname(whole), true, links), name);
  // A write through a link whose target is missing creates that target.
  if (!follows || links >= MOST_LINKS || !statusAt(place)?.isSymbolicLink()) return place;
  return realPlace(absolute(readlinkSync(place), dirname(place)), true, links + 1);
}

/** The bytes of a file from an offset on, `most` of them at most. Nothing if the file cannot be opened. */
export function bytesFrom(path: string, offset: number, most = Infinity): Buffer | undefined {
  let descriptor: number;
  try {
    // Most runs write no journal, and the error for a missing file costs more than this question.
    if (!existsSync(path)) return undefined;
    descriptor = openSync(path, 'r');
  } catch {
    return undefined;
  }
  try {
    const bytes = Buffer.allocUnsafe(Math.max(0, Math.min(most, fstatSync(descriptor).size - offset)));
    return bytes.subarray(0, readSync(descriptor, bytes, 0, bytes.length, offset));
  } finally {
    closeSync(descriptor);
  }
}
