import { join, posix } from 'node:path';
import type { Workspace } from '../../model/workspace.ts';
import { readManifest } from '../../project/manifest.ts';
import { configNames } from './markers.ts';
import { LOADS_CODE, valuesOf } from '../shared/node-options.ts';

const NAMES_CONFIG = /^(?:-c|--config)$/;

/** The root-relative files, and the modules that Node is told to load first, that a workspace executes before any test. */
export function configsOf(root: string, { name, runner: first, launches }: Workspace): string[] {
  const folder = join(root, name);
  const configs = launches.flatMap(({ runner = first, config, args, nodeOptions }) => {
    const given = config === undefined ? valuesOf(args, NAMES_CONFIG) : [config];
    const files = given.length > 0 ? given : configNames(runner, folder, readManifest(folder));
    const preloads = valuesOf(nodeOptions, LOADS_CODE);
    return [...files, ...preloads].map((file) =>
      files.includes(file) || file.startsWith('.') ? posix.join(name, file) : file,
    );
  });
  return [...new Set(configs)];
}
