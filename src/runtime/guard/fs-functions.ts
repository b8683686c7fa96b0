// What each function of `fs`, and each method of a file handle, would change.
import { constants } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { isRecord } from '../intercept.ts';
import {
  accessOf,
  altering,
  copying,
  creating,
  creatingFolders,
  linking,
  moving,
  opening,
  removing,
  type Access,
  type PathChanges,
  type CopyOptions,
} from './changes.ts';

/** A file that a call names, by its path or by a descriptor. */
export interface NamedFile {
  path: string;
  /** For a descriptor: how it was opened. */
  access?: Access;
}

/** `file` is what the first argument names. */
type ChangesOf = (file: NamedFile, args: unknown[]) => PathChanges;

/** The path that an argument spells, as Node reads it. Nothing for an argument that Node rejects. */
export function pathIn(value: unknown): string | undefined {
  if (typeof value === 'string') return value;
  if (ArrayBuffer.isView(value))
    return Buffer.from(value.buffer, value.byteOffset, value.byteLength).toString();
  try {
    // Under a DOM environment `URL` is another class than Node's.
    return isRecord(value) && 'href' in value ? fileURLToPath(String(value['href'])) : undefined;
  } catch {
    return undefined;
  }
}

export function optionIn(options: unknown, name: string): unknown {
  return typeof options === 'object' && options !== null ? Reflect.get(options, name) : undefined;
}

export function copyOptions(options: unknown): CopyOptions {
  return {
    force: optionIn(options, 'force') !== false,
    dereference: !!optionIn(options, 'dereference'),
    deep: !!optionIn(options, 'recursive') && typeof optionIn(options, 'filter') !== 'function',
  };
}

const writes =
  (usualFlag: string): ChangesOf =>
  ({ path, access }, [, , options]) =>
    opening(path, access ?? accessOf(optionIn(options, 'flag') || usualFlag));
const truncates: ChangesOf = ({ path, access }) => opening(path, access === 'read' ? access : 'write');
const alters: ChangesOf = ({ path }) => altering(path, true);
const altersLink: ChangesOf = ({ path }) => altering(path, false);
const withSecond =
  (changesOf: (first: string, second: string, third: unknown) => PathChanges): ChangesOf =>
  ({ path }, [, second, third]) => {
    const other = pathIn(second);
    return other ? changesOf(path, other, third) : [];
  };

/** By the name of the function without `Sync`. */
export const CHANGING: Record<string, ChangesOf> = {
  open: ({ path }, [, flags]) => opening(path, accessOf(flags)),
  readFile: ({ path, access }, [, options]) =>
    access ? [] : opening(path, accessOf(optionIn(options, 'flag'))),
  writeFile: writes('w'),
  appendFile: writes('a'),
  write: writes('w'),
  writev: writes('w'),
  truncate: truncates,
  ftruncate: truncates,
  chmod: alters,
  chown: alters,
  utimes: alters,
  fchmod: alters,
  fchown: alters,
  futimes: alters,
  lchmod: altersLink,
  lchown: altersLink,
  lutimes: altersLink,
  mkdir: ({ path }, [, options]) => (optionIn(options, 'recursive') ? creatingFolders(path) : creating(path)),
  unlink: ({ path }) => removing(path, 'file'),
  rm: ({ path }, [, options]) => removing(path, optionIn(options, 'recursive') ? 'tree' : 'file'),
  rmdir: ({ path }, [, options]) => removing(path, optionIn(options, 'recursive') ? 'tree' : 'empty-folder'),
  rename: withSecond(moving),
  link: withSecond(linking),
  symlink: withSecond((_, path) => creating(path)),
  copyFile: withSecond((_, path, mode) =>
    opening(path, typeof mode === 'number' && mode & constants.COPYFILE_EXCL ? 'create' : 'write'),
  ),
  cp: ({ path }, [, target, options]) => {
    const other = pathIn(target);
    return other === undefined ? [] : copying(path, other, copyOptions(options));
  },
};

/** They make a folder with a random name. */
export const TEMPORARY = new Set(['mkdtemp', 'mkdtempDisposable']);

/** They change nothing, or do so only through the functions above. Changed code may call no other function. */
export const HARMLESS = new Set([
  'access',
  'close',
  'createReadStream',
  'createWriteStream',
  'exists',
  'fdatasync',
  'fstat',
  'fsync',
  'glob',
  'lstat',
  'openAsBlob',
  'opendir',
  'read',
  'readdir',
  'readlink',
  'readv',
  'realpath',
  'stat',
  'statfs',
  'unwatchFile',
  'watch',
  'watchFile',
]);
