// Lists the inputs that affect a test although its process is not seen to read them, such as
// lockfiles and `tsconfig.json`.
import { readFileSync } from 'node:fs';
import { posix } from 'node:path';
import { parse } from 'jsonc-parser';
import { ABSENT } from '../../model/inputs.ts';
import { isObject } from '../../project/json/shape.ts';
import { rootRelative } from '../../project/paths.ts';
import { findPackage } from '../../runners/shared/packages.ts';
import type { Disk } from '../check/disk.ts';
import type { InputKey } from './resolution.ts';
import { AMBIENT_VARIABLES } from '../check/variables.ts';
import { INSTALL_MARKS } from '../check/walk.ts';

/** What each package manager writes about the packages that it was asked for, and those that it installed. */
const INSTALL_STATE = [
  ...'package-lock.json npm-shrinkwrap.json pnpm-lock.yaml pnpm-workspace.yaml yarn.lock .pnp.cjs bun.lock bun.lockb'.split(
    ' ',
  ),
  ...INSTALL_MARKS.map((name) => `node_modules/${name}`),
];

/**
 * The inputs that all test files of a workspace share. `top` is the root-relative top of the
 * repository.
 */
export function questionsOfWorkspace(workspace: string, top: string): InputKey[] {
  const installs = foldersUpFrom(workspace, top).flatMap((folder) =>
    INSTALL_STATE.map((name) => posix.join(folder, name)),
  );
  return [
    { kind: 'workspace', key: workspace },
    { kind: 'version', key: 'Node' },
    { kind: 'version', key: 'Redproof' },
    ...AMBIENT_VARIABLES.map((name): InputKey =>
      name.endsWith('*') ? { kind: 'variables', key: name.slice(0, -1) } : { kind: 'variable', key: name },
    ),
    ...installs.map((key): InputKey => ({ kind: 'file', key })),
  ];
}

/**
 * The manifests and compiler settings that decide how modules in these folders are resolved and transformed.
 * `named` are further `tsconfig` files, which a compiler was given.
 */
export function questionsOfFolders(
  folders: Iterable<string>,
  named: readonly string[],
  top: string,
  disk: Disk,
): InputKey[] {
  const above = new Set([...folders].flatMap((folder) => foldersUpFrom(folder, top)));
  const configs = new Set(
    [...above]
      .flatMap((folder) => ['tsconfig.json', 'jsconfig.json'].map((name) => posix.join(folder, name)))
      .concat(named),
  );
  // The loop also visits the configs that it adds. The set holds each once, so configs that extend
  // each other cannot loop for ever.
  for (const config of configs) {
    if (disk.digest(config) !== ABSENT) for (const linked of linkedConfigs(config, disk)) configs.add(linked);
  }
  return [
    ...[...above].map((folder): InputKey => ({ kind: 'manifest', key: posix.join(folder, 'package.json') })),
    ...[...configs].map((key): InputKey => ({ kind: 'file', key })),
  ];
}

export function foldersUpFrom(folder: string, top: string): string[] {
  const folders = [folder];
  for (let at = folder; at !== top && !(/^[./]+$/.test(at) && at.length >= top.length); folders.push(at)) {
    at = posix.join(at, '..').replace(/\/$/, '');
  }
  return folders;
}

function linkedConfigs(config: string, disk: Disk): string[] {
  let json: unknown;
  try {
    json = parse(readFileSync(disk.path(config), 'utf8').replace(/^\uFEFF/, ''));
  } catch {
    return [];
  }
  if (!isObject(json)) return [];
  const references = [json['references']].flat().map((reference) => isObject(reference) && reference['path']);
  const folder = posix.dirname(config);
  const extended = [json['extends']].flat().filter((name) => typeof name === 'string');
  const paths = [
    ...references.filter((name) => typeof name === 'string').map((name) => posix.join(folder, name)),
    ...extended.flatMap((name) =>
      name.startsWith('.') ? [posix.join(folder, name)] : inPackage(name, folder, disk),
    ),
  ];
  return paths.flatMap((path) =>
    path.endsWith('.json') ? [path] : [`${path}.json`, posix.join(path, 'tsconfig.json')],
  );
}

function inPackage(specifier: string, folder: string, disk: Disk): string[] {
  const [, name = '', rest = ''] = /^((?:@[^/]+\/)?[^/]+)(.*)$/.exec(specifier) ?? [];
  const found = findPackage(name, disk.path(folder));
  return found ? [rootRelative(disk.root, found) + rest] : [];
}
