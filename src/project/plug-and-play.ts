// Yarn's Plug'n'Play: packages stay in archives, and a generated file that Node loads first says where each one is.
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join, posix } from 'node:path';
import { pathToFileURL } from 'node:url';
import { remove } from '../process/held-files.ts';
import { rootRelative } from './paths.ts';

export const PNP_FILE = '.pnp.cjs';
const LOADER_FILE = '.pnp.loader.mjs';
const DATA_FILE = '.pnp.data.json';

const OWN_OPTIONS = /\s*--(?:require|experimental-loader) (?:"[^"]*\.pnp\.[\w.]+"|\S*\.pnp\.[\w.]+)/g;
const LOCATION = /(?<="packageLocation": ")[^"]+/g;

/** The nearest folder at or above this one that Yarn has installed with Plug'n'Play. */
export function pnpFolderOf(folder: string): string | undefined {
  if (existsSync(join(folder, PNP_FILE))) return folder;
  // A project of another package manager may lie inside Yarn's.
  const isOtherProject = ['yarn.lock', 'package-lock.json', 'pnpm-lock.yaml'].some((name) =>
    existsSync(join(folder, name)),
  );
  return isOtherProject || dirname(folder) === folder ? undefined : pnpFolderOf(dirname(folder));
}

/** The variables, with the options first in `NODE_OPTIONS` that `yarn run` puts there. */
export function withPnp<Env extends NodeJS.ProcessEnv>(env: Env, pnpFolder: string | undefined): Env {
  if (pnpFolder === undefined) return env;
  const loader = join(pnpFolder, LOADER_FILE);
  const options = [
    `--require ${JSON.stringify(join(pnpFolder, PNP_FILE))}`,
    existsSync(loader) && `--experimental-loader ${pathToFileURL(loader).href}`,
    withoutPnp(env['NODE_OPTIONS']),
  ];
  return { ...env, NODE_OPTIONS: options.filter(Boolean).join(' ') };
}

export function withoutPnp(nodeOptions: string | undefined): string | undefined {
  return nodeOptions?.replaceAll(OWN_OPTIONS, '').trim() || undefined;
}

/** Whether a path with `/` leads into a package that Yarn has left in its archive, or through one of its virtual folders. */
export function isPnpPackagePath(path: string): boolean {
  return /(?:\.zip|\/__virtual__\/.*)\/node_modules(?:\/|$)/.test(path);
}

/** Gives another checkout the install of this one. Its workspaces are its own, and its packages stay where they are. */
export function lendPnp(from: string, to: string): void {
  const way = rootRelative(to, from);
  const relocated = (location: string): string =>
    location.startsWith('../') || location.includes('/node_modules/') ? posix.join(way, location) : location;
  for (const name of [PNP_FILE, LOADER_FILE, DATA_FILE].filter((one) => existsSync(join(from, one)))) {
    // The commit may have a link there.
    remove(join(to, name));
    writeFileSync(join(to, name), readFileSync(join(from, name), 'utf8').replaceAll(LOCATION, relocated));
  }
}
