// Parses a definition file and checks its shape.
import * as v from 'valibot';
import type { Place } from '../model/place.ts';
import { parseJson, type JsonValue } from '../project/json/file.ts';
import { count, filledText, isObject, listOf, members, path, shaped, text } from '../project/json/shape.ts';
import { Mistake, startOf } from '../project/json/mistake.ts';
import { readSavedText, savedText } from '../project/json/saved-text.ts';
import { countItems } from './count.ts';
import type { Definition, FaultyDefinition } from './definition.ts';
import { unread } from './fault.ts';

/** A definition of the right shape, not yet checked against the project. */
export interface Written {
  id: string;
  place: Place;
  definition: Definition;
}

const edit = members({ file: path, old: v.pipe(text, v.nonEmpty('must not be empty')), new: text });

const definitionShape: v.GenericSchema<unknown, Definition> = members({
  id: filledText,
  defect: filledText,
  required: v.optional(text),
  test: members({
    file: path,
    name: v.pipe(listOf(text), v.minLength(1, 'must hold the test’s title')),
    project: v.optional(text),
    occurrence: v.optional(count),
  }),
  mutation: v.pipe(listOf(edit), v.minLength(1, 'must hold an edit')),
});

const fileShape = members({
  $schema: v.optional(text),
  defects: v.array(v.unknown(), 'must be a list in [ ]'),
});

/**
 * Reads every item of a definition file, in order. A mistake in one item does not affect the
 * others.
 */
export function readDefinitionFile(root: string, file: string): (Written | FaultyDefinition)[] {
  return itemsOf(file, () => readSavedText(root, file));
}

/** A file that cannot be read counts as one faulty definition. */
export function countDefinitions(root: string, file: string): number {
  const saved = attempt(() => readSavedText(root, file));
  return saved instanceof Mistake ? 1 : countItems(saved);
}

/** The well-formed definitions in another version of a file. */
export function definitionsIn(file: string, bytes: Buffer): Definition[] {
  return itemsOf(file, () => savedText(file, bytes)).flatMap(({ definition }) => definition ?? []);
}

/** The items of a text that is in no file. It may also be a bare list of definitions, or a single one. */
export function proposedIn(name: string, proposed: string): (Written | FaultyDefinition)[] {
  const json = attempt(() => parseJson(name, proposed));
  if (json && !(json instanceof Mistake) && Array.isArray(json.data)) return json.items.map(itemOf);
  if (json && !(json instanceof Mistake) && json.has('mutation')) return [itemOf(json, 0)];
  return itemsOf(name, () => proposed);
}

function itemsOf(file: string, read: () => string): (Written | FaultyDefinition)[] {
  const json = attempt(() => parseJson(file, read()));
  if (json instanceof Mistake) return [unread(file, 'unreadable-file', json)];
  const data = json?.data;
  if (!json || !isObject(data)) {
    const cause = json ? 'The file must hold one object.' : 'The file is empty.';
    return [
      unread(
        file,
        'unreadable-file',
        new Mistake(json?.place ?? startOf(file), cause, 'Write { "defects": [ … ] }.'),
      ),
    ];
  }
  const frame = attempt(() => {
    json.refuseRepeatedNames(1);
    return shaped(json, fileShape, 'The file');
  });
  const items = Array.isArray(data.defects) ? json.at('defects').items.map(itemOf) : [];
  return frame instanceof Mistake ? [unread(file, 'unreadable-file', frame), ...items] : items;
}

function itemOf(json: JsonValue, index: number): Written | FaultyDefinition {
  const definition = attempt(() => {
    json.refuseRepeatedNames();
    return shaped(json, definitionShape, 'A definition');
  });
  if (!(definition instanceof Mistake)) return { id: definition.id, place: json.place, definition };
  const id = json.has('id') ? json.at('id').data : undefined;
  return unread(
    v.is(filledText, id) ? id : `${json.place.file}#${index + 1}`,
    'unreadable-definition',
    definition,
  );
}

function attempt<T>(read: () => T): T | Mistake {
  try {
    return read();
  } catch (error) {
    if (error instanceof Mistake) return error;
    throw error;
  }
}
