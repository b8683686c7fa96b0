// Records the look-ups of Node's loaders, since one that fails reads no file.
import Module from 'node:module';
import nodePath from 'node:path';
import type { Observation } from '../../model/inputs.ts';
import { isInstalled, pathOf } from '../../project/paths.ts';
import { intercept } from '../intercept.ts';

// Taken before any test can replace them.
// oxlint-disable-next-line typescript/unbound-method -- they do not use `this`
const { isAbsolute, sep } = nodePath;

/** Stands for the importer of what is looked up from a folder, such as a program's script or a preload. */
const NO_MODULE = '[folder]';

type Arguments = [string, { filename?: string | null; id?: string } | null, boolean, { paths?: unknown }?];

export function traceLookups(observe: (observation: Observation) => void): void {
  intercept(Module, '_resolveFilename', (args, call) => {
    const [specifier, parent, , options] = args as Arguments;
    if (typeof specifier !== 'string') return call(args);
    const importers = Array.isArray(options?.paths)
      ? options.paths.map(inFolder)
      : [importerOf(parent?.filename ?? parent?.id ?? '')];
    for (const path of importers) if (!isInstalled(path)) observe({ kind: 'import', path, specifier });
    let found = false;
    try {
      const result = call(args);
      // An `import` that has failed comes here too, for Node's hint, from a parent with only an id.
      found = !!parent?.filename || !isAbsolute(parent?.id ?? '');
      return result;
    } finally {
      if (!found) for (const path of importers) observe({ kind: 'unresolved', path, specifier });
    }
  });
}

function importerOf(parent: string): string {
  if (!isAbsolute(parent)) return inFolder('.');
  return parent.endsWith(sep) ? inFolder(parent) : parent;
}

function inFolder(folder: unknown): string {
  return `${pathOf(folder) ?? ''}${sep}${NO_MODULE}`;
}
