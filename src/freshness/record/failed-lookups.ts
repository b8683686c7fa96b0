// Lists the inputs whose change could make a failed import succeed.
import { isBuiltin } from 'node:module';
import { join, posix } from 'node:path';
import type { Seen } from '../../model/record.ts';
import { rootRelative } from '../../project/paths.ts';
import { findPackage } from '../../runners/shared/packages.ts';
import { packageNameOf, questionsOfImport } from './resolution.ts';
import { foldersUpFrom } from './implicit-inputs.ts';

/** `path` is the importer's, relative to the root. */
export interface Lookup {
  path: string;
  specifier: string;
}

/**
 * In a run with errors, an installed package that lacks the module adds the names of all its files
 * as an input. Its manifest may point to any of them, such as one that a build has yet to write.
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
  // A `#name` import is defined by the manifest of the importer's own package.
  if (hasErrors && specifier.startsWith('#'))
    questions.push({ kind: 'names', key: /^.*node_modules\/(?:@[^/]+\/)?[^/]+/.exec(path)?.[0] ?? '.' });
  return questions.map((question) => ({ ...question, widened: 'failed-lookup' }));
}
