// Saves a new definition in a definition file.
import { posix } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import picomatch from 'picomatch';
import { Refusal } from '../model/refusal.ts';
import { staysInside } from '../project/paths.ts';
import { realFile } from '../project/real-file.ts';
import type { Settings } from '../project/settings.ts';
import { appendItem } from './append.ts';
import type { Definition } from './definition.ts';
import { definitionMatcher, findDefinitionFiles } from './find.ts';
import { readDefinitionFile } from './read.ts';

export interface SavedDefinition {
  id: string;
  /** The file that holds the definition. */
  file: string;
  /** False if a definition with the same test and mutation was there already. */
  added: boolean;
}

const MOST_ID_LENGTH = 60;

/** An id in kebab case, made of the first words of a text. */
export function idFrom(words: string): string {
  const id = (words.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? ['defect']).join('-');
  return id.length > MOST_ID_LENGTH ? id.slice(0, MOST_ID_LENGTH + 1).replace(/-[^-]*$/, '') : id;
}

/**
 * Adds a definition to the file beside its test, or to one that the `defects` setting would find.
 * That file keeps its comments, layout and encoding. An id that is taken gets a number.
 * Throws a `Refusal`, and then has written nothing.
 */
export function saveDefinition(
  { root, settings, stateDir }: { root: string; settings: Settings; stateDir?: string },
  definition: Definition,
): SavedDefinition {
  const files = findDefinitionFiles(root, settings.defects, stateDir).flatMap((found) => found ?? []);
  const items = files.flatMap((file) => readDefinitionFile(root, file));
  const testAndMutation = (of: Definition): unknown => JSON.parse(JSON.stringify([of.test, of.mutation]));
  const same = items.find(
    (item) =>
      item.definition && isDeepStrictEqual(testAndMutation(item.definition), testAndMutation(definition)),
  );
  if (same) return { id: same.id, file: same.place.file, added: false };

  const taken = new Set(items.map(({ id }) => id));
  let { id } = definition;
  for (let number = 2; taken.has(id); number++) id = `${definition.id}-${number}`;
  const file = fileToSaveIn(root, settings, definition.test.file, files);
  const broken = items.find(
    (item) => item.place.file === file && 'reasonCode' in item && item.reasonCode === 'unreadable-file',
  );
  if (broken && 'reason' in broken)
    throw new Refusal('cannot-save', broken.reason, `Mend ${file}, which is to take the definition.`);
  const { mutation } = definition;
  appendItem(root, file, 'defects', {
    ...definition,
    id,
    mutation: mutation.length > 1 ? mutation : mutation[0],
  });
  return { id, file, added: true };
}

function fileToSaveIn(
  root: string,
  { defects }: Settings,
  testFile: string,
  found: readonly string[],
): string {
  const name = `${posix.basename(testFile).replace(/(?:[._-](?:test|spec))?\.\w+$/, '')}.defects.json`;
  const bases = defects.map((pattern) => picomatch.scan(pattern, { unescape: true }).base);
  const candidates = [
    posix.join(posix.dirname(testFile), name),
    ...bases.map((base) => posix.join(base, name)),
    ...found,
    ...bases.filter((base) => /\.json[c5]?$/.test(base)),
  ];
  const isDefinitionFile = definitionMatcher(defects);
  const home = candidates.find(
    (file) => (found.includes(file) || isDefinitionFile(file)) && liesInRoot(root, file),
  );
  if (home) return home;
  throw new Refusal(
    'cannot-save',
    `The patterns of \`defects\` in redproof.json match no file that could take a definition for ${testFile}.`,
    'Create a file that they match, holding { "defects": [] }.',
  );
}

/** Whether a file, or the nearest folder above it that exists, lies in the root. */
function liesInRoot(root: string, file: string): boolean {
  const real = realFile(root, file);
  return real === undefined ? liesInRoot(root, posix.dirname(file)) : staysInside(real);
}
