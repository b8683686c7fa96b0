// What a path holds, in a few characters. A run and a later check must say it the same way, so both use these.
import { hash } from 'node:crypto';
import fs, { type BigIntStats } from 'node:fs';
import { dirname, relative, sep } from 'node:path';
import { ABSENT } from '../model/inputs.ts';

/** The digest of a path that exists and may not be read. */
export const UNREADABLE = 'unreadable';

const MAX_HASHED_BYTES = 256n * 1024n * 1024n;
/** Redproof's state, version control, the runners' caches and Vite's bundled configs come and go by themselves. */
export const TRANSIENT = /^\.(?:redproof|git|vite|vite-temp)$|\.timestamp-\d+-\w+\.[cm]js$/;

// Taken before they are traced, or replaced by a test.
const { statSync, lstatSync, readFileSync, readdirSync } = fs;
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
    return digestOf(readFileSync(path));
  } catch (error) {
    return failure(error);
  }
}

export function entryDigest(path: string): string {
  const status = statusOf(path);
  const kind = typeof status === 'string' ? status : kindOf(status);
  try {
    if (!lstatSync(path, { throwIfNoEntry: false })?.isSymbolicLink()) return kind;
    return `${kind} at ${relative(realpath(dirname(path)), realpath(path)).replaceAll(sep, '/')}`;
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

/** A folder's sorted names, with `/` after those of folders, or the digest that stands for its having none. */
export function namesIn(path: string): string[] | string {
  try {
    return readdirSync(path, { withFileTypes: true })
      .filter(({ name }) => !TRANSIENT.test(name))
      .map((entry) => (entry.isDirectory() ? `${entry.name}/` : entry.name))
      .toSorted();
  } catch (error) {
    return failure(error);
  }
}

export function folderDigest(names: string[] | string, own: readonly string[] = []): string {
  if (typeof names === 'string') return names;
  return digestOf(names.filter((name) => !own.includes(name.replace(/\/$/, ''))).join('\0'));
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
