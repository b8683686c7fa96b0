// Lists every file that an import could resolve to, whichever resolver is used. A change among them
// may change what is imported.
import { isBuiltin } from 'node:module';
import { isAbsolute, posix } from 'node:path';
import { fileURLToPath } from 'node:url';
import { ABSENT } from '../../model/inputs.ts';
import type { Input } from '../../model/record.ts';
import { countBelow } from '../../model/sorted.ts';
import { hasTestSuffix } from '../../model/test-side.ts';
import { digestOf } from '../../project/digests.ts';
import { rootRelative } from '../../project/paths.ts';
import { realFile } from '../../project/real-file.ts';
import { findPackage } from '../../runners/shared/packages.ts';
import { stemOf, type Disk } from '../check/disk.ts';
import { manifestDigest } from '../check/manifest-digest.ts';

export type InputKey = Pick<Input, 'kind' | 'key'>;

/** The endings that a resolver adds to a specifier, or swaps for one another. */
const ENDING = /\.(?:[cm]?[jt]sx?|json|node|vue|svelte)$/;
const NEVER_IMPORTED = /\.d\.[cm]?ts$|\.defects\.json$/;
const MOCKS = '__mocks__/';
const PACKAGE_NAME = /^(?:@[\w.~-]+\/)?\w[\w.~-]*(?=\/|$)/;

/** What decides how the module at `importer` resolves a specifier. */
export function questionsOfImport(root: string, importer: string, given: string): InputKey[] {
  if (isBuiltin(given) || /^(?!file:)[a-z][a-z+-]+:/.test(given)) return [];
  const specifier = given.startsWith('file:') ? fileURLToPath(given) : given.replace(/(?<=.)[?#].*$/, '');
  const folder = posix.dirname(importer);
  if (isAbsolute(specifier)) return [importOf(rootRelative(root, specifier))];
  if (/^\.\.?(?:\/|$)/.test(specifier)) return [importOf(posix.join(folder, specifier))];
  const name = packageNameOf(specifier);
  const namesakes: InputKey = { kind: 'namesakes', key: stemOf(specifier).replace(/^[#~$]/, '') };
  return name ? [namesakes, { kind: 'package', key: `${folder} ${name}` }] : [namesakes];
}

export function packageNameOf(specifier: string): string | undefined {
  return PACKAGE_NAME.exec(specifier)?.[0];
}

/**
 * The inputs that notice a file which could be imported in place of a module, however the import
 * was spelled.
 */
export function questionsOfModule(file: string): InputKey[] {
  const own = importOf(file);
  return stemOf(file) === 'index' ? [own, importOf(posix.dirname(file))] : [own];
}

/** A manual mock of a package may lie in a mocks folder anywhere. */
export function inputKeyOfMock(name: string): InputKey {
  return { kind: 'namesakes', key: MOCKS + stemOf(name) };
}

function importOf(path: string): InputKey {
  return { kind: 'import', key: path.replace(/(?<=.)\/$/, '').replace(ENDING, '') };
}

export function importDigest(disk: Disk, key: string): string {
  const beside = key === '.' ? [] : candidatesIn(disk, posix.dirname(key), posix.basename(key));
  const isFolder = key === '.' || beside.includes(`${key}/`) || beside.includes(key);
  const inside = isFolder ? candidatesIn(disk, key, 'index') : [];
  const found = [...beside, ...inside].filter((file) => !file.endsWith('/'));
  for (const file of found) disk.consult(file);
  const manifest = isFolder ? manifestDigest(disk, posix.join(key, 'package.json')) : ABSENT;
  // Real paths, since a link anywhere on the way may be pointed elsewhere.
  return digestOf(JSON.stringify([found.map((file) => [file, realFile(disk.root, file)]), manifest]));
}

function candidatesIn(disk: Disk, folder: string, base: string): string[] {
  const names = disk.names(folder);
  if (typeof names === 'string') return [];
  const means = (name: string): boolean =>
    name === base || name === `${base}/` || (name.startsWith(`${base}.`) && isImportable(name, base));
  // Use a binary search, because a folder of thousands of modules is searched once for each of
  // them.
  const found: string[] = [];
  for (let at = countBelow(names, base); names[at]?.startsWith(base); at++) found.push(names[at] ?? '');
  return found.filter(means).map((name) => posix.join(folder, name));
}

/**
 * Whether an import of `base` could resolve to this file name. `fee.native.js` could replace
 * `fee.js`, but `fee.test.js` could not.
 */
function isImportable(name: string, base: string): boolean {
  return ENDING.test(name) && !NEVER_IMPORTED.test(name) && !hasTestSuffix(name.slice(base.length));
}

export function namesakesDigest(disk: Disk, key: string): string {
  const found = disk
    .withStem(posix.basename(key))
    .filter((file) => isImportable(posix.basename(file), stemOf(file)))
    .filter((file) => !key.startsWith(MOCKS) || file.includes(MOCKS));
  for (const file of found) disk.consult(file);
  return digestOf(found.join('\0'));
}

export function packageDigest(disk: Disk, key: string): string {
  const at = key.lastIndexOf(' ');
  const folder = findPackage(key.slice(at + 1), disk.path(key.slice(0, at)));
  if (!folder) return ABSENT;
  const found = rootRelative(disk.root, folder);
  return digestOf(`${found} ${manifestDigest(disk, posix.join(found, 'package.json'))}`);
}
