// What a path holds, in a few characters. A run and a later check must say it the same way, so both use these.
import { hash } from 'node:crypto';
import fs, { type BigIntStats } from 'node:fs';
import { dirname, isAbsolute, relative, sep } from 'node:path';
import { ABSENT, type Member, type StatusMember } from '../model/inputs.ts';

/** The digest of a path that exists and may not be read. */
export const UNREADABLE = 'unreadable';

const MAX_HASHED_BYTES = 256n * 1024n * 1024n;
/** Redproof's state, version control, the runners' caches, Vite's bundled configs and the Finder's notes come and go by themselves. */
export const TRANSIENT = /^\.(?:redproof|git|vite|vite-temp|DS_Store)$|\.timestamp-\d+-\w+\.[cm]js$/;

// Taken before they are traced, or replaced by a test.
const { closeSync, fstatSync, lstatSync, openSync, readdirSync, readlinkSync, readSync, statSync } = fs;
const realpath = fs.realpathSync.native;

export function digestOf(data: string | Uint8Array): string {
  return hash('sha256', data).slice(0, 24);
}

/** The status of what a path leads to, or the digest that stands for its having none. */
export function statusOf(path: string): BigIntStats | string {
  try {
    return statSync(path, { bigint: true, throwIfNoEntry: false }) ?? ABSENT;
  } catch (error) {
    return failure(error);
  }
}

/** The same for a link itself. */
export function linkStatusOf(path: string): BigIntStats | string {
  try {
    return lstatSync(path, { bigint: true, throwIfNoEntry: false }) ?? ABSENT;
  } catch (error) {
    return failure(error);
  }
}

/** Reads a regular file. `readFileSync` would call the `openSync` and `readSync` that a test has put on `fs`. */
export function readBytes(path: string): Buffer {
  const descriptor = openSync(path, 'r');
  try {
    const bytes = Buffer.allocUnsafe(fstatSync(descriptor).size);
    let [length, count] = [0, 1];
    for (; count > 0 && length < bytes.length; length += count)
      count = readSync(descriptor, bytes, length, bytes.length - length, length);
    return bytes.subarray(0, length);
  } finally {
    closeSync(descriptor);
  }
}

export function memberDigest(status: BigIntStats | string, member: StatusMember): string {
  if (typeof status === 'string') return status;
  return String(
    member === 'mtime' || member === 'ctime' || member === 'birthtime'
      ? status[`${member}Ns`]
      : status[member],
  );
}

/** Changes with every write, even one that puts the size and modification time back. */
export function signatureOf({ size, mtimeNs, ctimeNs, ino }: BigIntStats): string {
  return `${size} ${mtimeNs} ${ctimeNs} ${ino}`;
}

export function fileDigest(path: string, status = statusOf(path)): string {
  if (typeof status === 'string') return status;
  // Reading a pipe or a device could block, or take what the test is waiting for.
  if (!status.isFile()) return kindOf(status);
  if (status.size > MAX_HASHED_BYTES) return digestOf(signatureOf(status));
  try {
    return digestOf(readBytes(path));
  } catch (error) {
    return failure(error);
  }
}

export function entryDigest(path: string): string {
  const status = statusOf(path);
  const kind = typeof status === 'string' ? status : kindOf(status);
  try {
    if (!lstatSync(path, { throwIfNoEntry: false })?.isSymbolicLink()) return kind;
    const folder = realpath(dirname(path));
    const written = readlinkSync(path);
    const places = [isAbsolute(written) ? relative(folder, written) : written];
    if (typeof status !== 'string') places.push(relative(folder, realpath(path)));
    return `${kind} at ${places.join(' at ').replaceAll(sep, '/')}`;
  } catch {
    return kind;
  }
}

export function sizeDigest(path: string): string {
  const status = statusOf(path);
  return typeof status !== 'string' && status.isFile()
    ? `${entryDigest(path)} ${status.size}`
    : entryDigest(path);
}

/** What lies in a folder, or the digest that stands for its being none. */
export function membersOf(path: string): Member[] | string {
  try {
    return readdirSync(path, { withFileTypes: true })
      .filter(({ name }) => !TRANSIENT.test(name))
      .map((entry) => ({
        name: entry.name,
        kind: entry.isDirectory() ? 'folder' : entry.isSymbolicLink() ? 'link' : 'other',
      }));
  } catch (error) {
    return failure(error);
  }
}

/** A folder's sorted names, with `/` after those of folders, or the digest that stands for its having none. */
export function namesIn(path: string): string[] | string {
  const listing = membersOf(path);
  if (typeof listing === 'string') return listing;
  return listing.map(({ name, kind }) => (kind === 'folder' ? `${name}/` : name)).toSorted();
}

export function folderDigest(listing: Member[] | string, own: readonly string[] = []): string {
  if (typeof listing === 'string') return listing;
  const members = listing
    .filter(({ name }) => !own.includes(name))
    .map(({ name, kind }) => `${name}/${kind}`);
  return digestOf(members.toSorted().join('\0'));
}

function kindOf(status: BigIntStats): string {
  return status.isFile() ? 'file' : status.isDirectory() ? 'folder' : 'special';
}

function failure(error: unknown): string {
  const { code } = error as NodeJS.ErrnoException;
  // A read of a link that leads to itself fails in another way than one of nothing.
  if (code === 'ELOOP') return 'loop';
  return /^(?:ENOENT|ENOTDIR|ENAMETOOLONG|ERR_INVALID_ARG_VALUE)$/.test(code ?? '') ? ABSENT : UNREADABLE;
}
