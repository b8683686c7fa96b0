// How paths are spelled and compared. One file has one spelling, whatever letter case, Unicode form, short name or
// drive letter it was reached by.
import fs from 'node:fs';
import nodePath from 'node:path';
import { fileURLToPath } from 'node:url';
import { types } from 'node:util';

// Taken before they are traced, or replaced by a test.
// oxlint-disable-next-line typescript/unbound-method -- they do not use `this`
const { basename, dirname, isAbsolute, join, posix, relative, resolve, sep } = nodePath;
const { existsSync, lstatSync, readdirSync } = fs;
// The disk goes by the real working folder, whatever a mock says.
const cwd = process.cwd.bind(process);
const nativeRealPath = fs.realpathSync.native;

/**
 * A path as answers and records spell it: relative to the root, with `/`, and `.` for the root.
 * Where the disk takes both Unicode forms of a name, this is the composed one, which git prints.
 */
export function rootRelative(root: string, path: string): string {
  const below = relative(withoutLongForm(root), withoutLongForm(path));
  const composed = below.normalize();
  const spelled = composed !== below && isSameEntry(path, join(root, composed)) ? composed : below;
  return spelled.replaceAll(sep, '/') || '.';
}

/** The root-relative path of a name that a root-relative folder lists. */
export function memberOf(root: string, folder: string, name: string): string {
  return name === name.normalize() ? posix.join(folder, name) : rootRelative(root, join(root, folder, name));
}

/** Whether a root-relative path stays inside the root. */
export function staysInside(path: string): boolean {
  return path !== '..' && !path.startsWith('../') && !isAbsolute(path);
}

/** Whether a root-relative path is `folder` or lies below it. */
export function isUnder(folder: string, path: string): boolean {
  return folder === '.' ? staysInside(path) : path === folder || path.startsWith(`${folder}/`);
}

/** Whether a real path is a folder, given by its real path, or lies below it. */
export function liesIn(folder: string, path: string): boolean {
  return path === folder || path.startsWith(folder.endsWith(sep) ? folder : folder + sep);
}

/** Whether a path, absolute or not, lies among the installed packages. */
export function isInstalled(path: string): boolean {
  return /(?:^|[\\/])node_modules(?:[\\/]|$)/.test(path);
}

/** The absolute path that a file-system argument names; none for a descriptor or a URL of another kind. */
export function pathOf(value: unknown): string | undefined {
  try {
    if (typeof value === 'string') return value.startsWith('file:') ? fileURLToPath(value) : absolute(value);
    if (types.isUint8Array(value)) return absolute(Buffer.from(value).toString());
    // Under a DOM environment `URL` is another class than Node's.
    if (typeof value === 'object' && value !== null && 'href' in value)
      return fileURLToPath(String(value.href));
  } catch {
    // The call itself will report a bad argument.
  }
  return undefined;
}

/** Where a path leads through its links, as the disk spells that. Throws if it leads nowhere. */
export function realPath(path: string): string {
  const real = withoutLongForm(nativeRealPath(path));
  const other = otherSpellingOf(real);
  // Windows and macOS give the disk's spelling. On a disk of theirs, Linux gives back the one that it was asked for.
  return other !== undefined && nativeRealPath(other) !== nativeRealPath(real) ? asListed(real) : real;
}

/** The real path of what the disk knows under several spellings. Any other absolute path stays as it is. */
export function spelledOnDisk(path: string): string {
  try {
    return isInstalled(path) || otherSpellingOf(path) === undefined ? path : realPath(path);
  } catch {
    // Nothing has this name.
    return path;
  }
}

/** The same for all spellings of a name. Two names with one key may still be two files. */
export function nameKey(name: string): string {
  return name.normalize().toLowerCase();
}

function absolute(path: string): string {
  return withoutLongForm(isAbsolute(path) ? resolve(path) : resolve(cwd(), path));
}

/** Windows may spell the target of a junction, and a path that is long, with a prefix. */
function withoutLongForm(path: string): string {
  return sep === '/'
    ? path
    : path.replace(/^\\\\\?\\(UNC\\)?/, (_prefix, share?: string) => (share ? '\\\\' : ''));
}

/** The path with its last name in another letter case or Unicode form, if the disk has something there. */
function otherSpellingOf(path: string): string | undefined {
  const name = basename(path);
  const recased = name.replace(/[a-z]/i, (one) => (one < 'a' ? one.toLowerCase() : one.toUpperCase()));
  return [recased, name.normalize('NFC'), name.normalize('NFD')]
    .filter((other) => other !== name)
    .map((other) => join(dirname(path), other))
    .find((other) => existsSync(other));
}

/** The path with each name as its folder lists it. */
function asListed(path: string): string {
  const [folder, name] = [dirname(path), basename(path)];
  if (folder === path) return path;
  const names = namesIn(folder);
  const listed = names.includes(name) ? name : names.find((other) => nameKey(other) === nameKey(name));
  return join(asListed(folder), listed ?? name);
}

function namesIn(folder: string): string[] {
  try {
    return readdirSync(folder);
  } catch {
    // A folder above the project may be entered and not listed.
    return [];
  }
}

function isSameEntry(path: string, other: string): boolean {
  try {
    const [one, two] = [path, other].map((each) => lstatSync(each, { bigint: true, throwIfNoEntry: false }));
    // A file that is gone cannot be asked about. The disks of macOS take both forms.
    return one || two ? one?.ino === two?.ino : process.platform === 'darwin';
  } catch {
    return false;
  }
}
