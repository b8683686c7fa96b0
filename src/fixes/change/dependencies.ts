// Tells whether a changed manifest or lockfile alters what is installed or how it is loaded.
import { posix } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { isObject } from '../../project/json/shape.ts';
import { jsonObjectIn } from '../../project/manifest.ts';

const NPM_LOCKFILES = ['package-lock.json', 'npm-shrinkwrap.json'];
const DECIDES_INSTALL =
  /(?:^|\/)(?:yarn\.lock|pnpm-lock\.yaml|pnpm-workspace\.yaml|bun\.lockb?|deno\.lock|\.pnpmfile\.[cm]js|\.pnp\.[\w.]+|patches\/[^/]+\.patch|\.yarn\/cache\/.+)$/;
const DEPENDENCY_MEMBERS = [
  'dependencies',
  'devDependencies',
  'optionalDependencies',
  'peerDependencies',
  'overrides',
  'resolutions',
  'patchedDependencies',
  'pnpm',
  'catalog',
  'catalogs',
];
const LOADING_MEMBERS = ['type', 'main', 'module', 'browser', 'exports', 'imports', 'bin'];

export function isManifest(file: string): boolean {
  return ['package.json', ...NPM_LOCKFILES].includes(posix.basename(file));
}

/** Whether a changed file would give another install. */
export function changesDependencies(file: string, oldText?: string, newText?: string): boolean {
  if (!isManifest(file)) return DECIDES_INSTALL.test(file);
  if (posix.basename(file) === 'package.json') return differIn(DEPENDENCY_MEMBERS, oldText, newText);
  return !isDeepStrictEqual(installedBy(oldText), installedBy(newText));
}

/** Whether a changed `package.json` alters how the package's own code is found or loaded. */
export function changesLoading(file: string, oldText?: string, newText?: string): boolean {
  return posix.basename(file) === 'package.json' && differIn(LOADING_MEMBERS, oldText, newText);
}

/** The members of a JSON object. Empty if the text is not a JSON object. */
function membersOf(text: string | undefined): Record<string, unknown> {
  return jsonObjectIn(text) ?? {};
}

function differIn(members: readonly string[], oldText?: string, newText?: string): boolean {
  const [before, after] = [membersOf(oldText), membersOf(newText)];
  // Compared as text, since the order of conditions in `exports` matters.
  return members.some((member) => JSON.stringify(before[member]) !== JSON.stringify(after[member]));
}

/**
 * The installed packages in npm's lockfile, without the project's own version, which every release
 * changes.
 */
function installedBy(lockfile: string | undefined): unknown {
  const { packages, dependencies } = membersOf(lockfile);
  if (!isObject(packages)) return dependencies ?? lockfile;
  return Object.entries(packages).filter(([folder]) => folder.includes('node_modules/'));
}
