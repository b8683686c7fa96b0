// What could make an import succeed that found no module, wherever its importer or its target lies.
import { isBuiltin } from 'node:module';
import { join, posix } from 'node:path';
import type { Seen } from '../model/record.ts';
import { rootRelative } from '../project/paths.ts';
import { findPackage } from '../runners/packages.ts';
import { packageNameOf, questionsOfImport } from './resolution.ts';
import { foldersUpFrom } from './surroundings.ts';

/** `path` is the importer's, relative to the root. */
export interface Lookup {
  path: string;
  specifier: string;
}

/**
 * In a run with errors, a package that is there and lacks the module also counts by the names of all
 * its files: its manifest may lead to any of them, such as one that a build has yet to write.
 */
export function inputsOfFailedLookup(
  { path, specifier }: Lookup,
  root: string,
  top: string,
  hasErrors: boolean,
): Seen[] {
  if (isBuiltin(specifier)) return [];
  const isPath = /^(?:\.\.?(?:\/|$)|\/|[a-z][a-z+-]*:)/i.test(specifier);
  const folders = foldersUpFrom(posix.dirname(path), top).filter(
    (folder) => posix.basename(folder) !== 'node_modules',
  );
  const questions: Seen[] = isPath
    ? questionsOfImport(root, path, specifier)
    : folders.flatMap((folder) =>
        questionsOfImport(root, posix.join(folder, 'importer'), `./node_modules/${specifier}`),
      );
  const name = isPath ? undefined : packageNameOf(specifier);
  const found = hasErrors && name && findPackage(name, join(root, posix.dirname(path)));
  if (found) questions.push({ kind: 'names', key: rootRelative(root, found) });
  // The manifest of the importer's own package gives such a name its meaning.
  if (hasErrors && specifier.startsWith('#'))
    questions.push({ kind: 'names', key: /^.*node_modules\/(?:@[^/]+\/)?[^/]+/.exec(path)?.[0] ?? '.' });
  return questions.map((question) => ({ ...question, widened: 'failed-lookup' }));
}
