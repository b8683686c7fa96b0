// Finds the installed packages that depend on the repository's own packages.
import { readlinkSync } from 'node:fs';
import { dirname, join, resolve, sep } from 'node:path';
import { entriesOf } from '../../project/files.ts';
import { isObject } from '../../project/json/shape.ts';
import { readManifestData } from '../../project/manifest.ts';
import { realPath } from '../../project/paths.ts';
import { placeInRepository, type WorkingTree } from './working-tree.ts';

/** Folders of `node_modules` in which pnpm, Yarn, Bun and Deno keep each package beside links to its dependencies. */
export const STORES: readonly string[] = ['.pnpm', '.store', '.bun', '.deno'];

/** An installed package, or one entry of a store. */
interface Installed {
  name: string;
  /** Its real folder. */
  path: string;
  /** For a link, where it leads. */
  target?: string;
}

/**
 * The real folders of the installed packages that depend on the repository's own, directly or not.
 * Node resolves their imports from where they really lie, so an arm needs copies of them.
 */
export function dependentsOnRepository(live: WorkingTree): string[] {
  const installs = [...live.outerInstalls, ...live.installs.map((path) => join(live.top, path))].map((path) =>
    realPath(path),
  );
  const packages = installs.flatMap(packagesIn);
  const own = ({ target }: Installed): boolean =>
    target !== undefined && placeInRepository(live, target) !== undefined;

  const stored = installs
    .flatMap((install) => STORES.flatMap((store) => entriesOf(join(install, store))))
    .filter((entry) => entry.isDirectory() && entry.name !== 'node_modules')
    .map((entry) => join(entry.parentPath, entry.name))
    .map((path) => ({ path, links: packagesIn(join(path, 'node_modules')) }));
  const fromStores = closure(stored, (found, { links }) =>
    links.some((link) => own(link) || found.some(({ path }) => link.target?.startsWith(path + sep))),
  );

  const ownNames = packages.filter(own).map(({ name }) => name);
  const hoisted = (ownNames.length > 0 ? packages : [])
    .filter(({ target }) => target === undefined)
    .map(({ name, path }) => ({ name, path, needs: dependenciesOf(path) }));
  const fromHoisted = closure(hoisted, (found, { needs }) =>
    [...ownNames, ...found.map(({ name }) => name)].some((name) => needs.has(name)),
  );
  return [...fromStores, ...fromHoisted].map(({ path }) => path);
}

/** The dependencies that a folder's manifest declares, with their version ranges or protocols. */
export function dependenciesOf(folder: string, members = RUNTIME_MEMBERS): Map<string, unknown> {
  const manifest = readManifestData(folder);
  const lists = members.map((member) => manifest[member]).filter(isObject);
  return new Map(lists.flatMap((list) => Object.entries(list)));
}

export const RUNTIME_MEMBERS: readonly string[] = [
  'dependencies',
  'peerDependencies',
  'optionalDependencies',
];

function packagesIn(install: string): Installed[] {
  return entriesOf(install)
    .flatMap((entry) =>
      entry.name.startsWith('@')
        ? entriesOf(join(install, entry.name)).map((inner) => ({
            entry: inner,
            name: `${entry.name}/${inner.name}`,
          }))
        : [{ entry, name: entry.name }],
    )
    .filter(({ name }) => !name.startsWith('.'))
    .map(({ entry, name }) => {
      const path = join(install, name);
      return {
        name,
        path,
        target: entry.isSymbolicLink() ? resolve(dirname(path), readlinkSync(path)) : undefined,
      };
    });
}

/** Picks items until no more qualify, given those picked so far. */
function closure<T>(items: readonly T[], qualifies: (found: readonly T[], item: T) => boolean): T[] {
  const found: T[] = [];
  for (;;) {
    const more = items.filter((item) => !found.includes(item) && qualifies(found, item));
    if (more.length === 0) return found;
    found.push(...more);
  }
}
