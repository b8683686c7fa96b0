// Reads and writes the user's list of equivalent mutants, which no test could tell from the original.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import * as v from 'valibot';
import { appendItem } from '../definitions/append.ts';
import { Refusal } from '../model/refusal.ts';
import { parseJson } from '../project/json/file.ts';
import { filledText, members, shaped, text } from '../project/json/shape.ts';
import { Mistake } from '../project/json/mistake.ts';
import { readSavedText } from '../project/json/saved-text.ts';
import type { Mutant } from './mutant.ts';

export const EQUIVALENTS_FILE = 'redproof.equivalent.json';

const shape = members({
  $schema: v.optional(text),
  equivalent: v.array(
    members({
      id: filledText,
      reason: filledText,
      file: v.optional(text),
      old: v.optional(text),
      new: v.optional(text),
    }),
    'must be a list in [ ]',
  ),
});

/** Why no test could tell each listed mutant from the original, by its id. Throws a `Refusal` at a mistake. */
export function readEquivalents(root: string): Map<string, string> {
  try {
    const json =
      existsSync(join(root, EQUIVALENTS_FILE)) &&
      parseJson(EQUIVALENTS_FILE, readSavedText(root, EQUIVALENTS_FILE));
    return new Map(
      json ? shaped(json, shape, 'The file').equivalent.map(({ id, reason }) => [id, reason]) : [],
    );
  } catch (error) {
    throw error instanceof Mistake ? new Refusal('bad-settings', error.message, error.next) : error;
  }
}

/** Adds a mutant to the list, with its file and both texts for reviewers. False if it is listed already. */
export function listEquivalent(root: string, { id, file, old, text: code }: Mutant, reason: string): boolean {
  if (readEquivalents(root).has(id)) return false;
  appendItem(root, EQUIVALENTS_FILE, 'equivalent', { id, file, old, new: code, reason });
  return true;
}
