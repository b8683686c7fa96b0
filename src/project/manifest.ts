import { join } from 'node:path';
import { textOf } from './files.ts';
import { isObject } from './json/shape.ts';

/** What discovery needs of a `package.json`. */
export interface Manifest {
  scripts: ReadonlyMap<string, string>;
  /** The packages that it depends on, for development too. */
  dependencies: ReadonlySet<string>;
  /** Its top-level members, some of which configure tools. */
  members: ReadonlySet<string>;
  /** The patterns of its `workspaces`, as npm, Yarn and Bun spell them. */
  packages: string[];
}

/** A folder's manifest. One that is absent or broken, as fixtures often are, counts as empty. */
export function readManifest(folder: string): Manifest {
  const manifest = readManifestData(folder);
  const scripts = Object.entries(objectOf(manifest.scripts));
  const packages = objectOf(manifest.workspaces).packages ?? manifest.workspaces;
  return {
    packages: Array.isArray(packages) ? packages.filter((pattern) => typeof pattern === 'string') : [],
    scripts: new Map(scripts.filter((script): script is [string, string] => typeof script[1] === 'string')),
    dependencies: new Set(
      Object.keys({ ...objectOf(manifest.dependencies), ...objectOf(manifest.devDependencies) }),
    ),
    members: new Set(Object.keys(manifest)),
  };
}

/** All the members of a folder's manifest, unchecked. */
export function readManifestData(folder: string): Record<string, unknown> {
  return manifestIn(folder) ?? {};
}

/** Whether a folder's manifest can be read and holds an object. */
export function hasSoundManifest(folder: string): boolean {
  return manifestIn(folder) !== undefined;
}

/** The object in a JSON text. Undefined if the text is absent or broken, or holds something else. */
export function jsonObjectIn(text = ''): Record<string, unknown> | undefined {
  try {
    const value: unknown = JSON.parse(text.replace(/^\uFEFF/, ''));
    return isObject(value) ? value : undefined;
  } catch {
    return undefined;
  }
}

function manifestIn(folder: string): Record<string, unknown> | undefined {
  return jsonObjectIn(textOf(join(folder, 'package.json')));
}

function objectOf(value: unknown): Record<string, unknown> {
  return isObject(value) ? value : {};
}
