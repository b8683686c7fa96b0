// Loads all the definitions of a project.
import { spellPlace } from '../model/place.ts';
import { Refusal } from '../model/refusal.ts';
import { Mistake, startOf } from '../project/json/mistake.ts';
import { staysInside } from '../project/paths.ts';
import { realFile } from '../project/real-file.ts';
import type { Settings } from '../project/settings.ts';
import { anchor } from './anchor.ts';
import type { DefinitionEntry, FaultyDefinition } from './definition.ts';
import { faulty, unread } from './fault.ts';
import { findDefinitionFiles } from './find.ts';
import { ProjectFiles } from './project-files.ts';
import { countDefinitions, readDefinitionFile, type Written } from './read.ts';

const MAX_DEFINITIONS = 100_000;

const HOW_TO_BEGIN = `Write one, say in test/fee.defects.json:
{
  "defects": [
    {
      "id": "free-shipping-boundary",
      "defect": "An order of exactly ten items ships free",
      "test": { "file": "test/fee.test.ts", "name": ["fee", "charges for ten items"] },
      "mutation": { "file": "src/fee.ts", "old": "items > 10", "new": "items >= 10" }
    }
  ]
}`;

type Item = Written | FaultyDefinition;

/**
 * Every definition of a project, checked as far as it can be without a run, in the order of files and lines.
 * Throws a `Refusal` if there are none, or too many.
 */
export function loadDefinitions(root: string, settings: Settings, stateDir?: string): DefinitionEntry[] {
  const found = findDefinitionFiles(root, settings.defects, stateDir);
  const items = [
    ...unmatchedPatterns(settings, found),
    ...readAll(
      root,
      found.flatMap((files) => files ?? []),
    ),
  ];
  if (items.length === 0) {
    throw new Refusal(
      'no-definitions',
      `No named defects were found in ${settings.defects.join(', ')}.`,
      HOW_TO_BEGIN,
    );
  }
  return checked(root, items);
}

/** Checks definitions against each other and against the files on disk. */
export function checked(root: string, items: Item[]): DefinitionEntry[] {
  const duplicates = duplicatesOf(items);
  const files = new ProjectFiles(root);
  return items.map((item) => {
    if ('state' in item) return item;
    const duplicate = duplicates.get(item);
    if (!duplicate) return anchor(item, files);
    return faulty(
      item,
      'repeated-id',
      `The same id is used at ${spellPlace(duplicate.place)}. Give each definition its own.`,
    );
  });
}

function unmatchedPatterns(
  { defects, defectsPlaces }: Settings,
  found: (string[] | undefined)[],
): FaultyDefinition[] {
  return defectsPlaces.flatMap((place, index) => {
    if (found[index]?.length !== 0) return [];
    const mistake = new Mistake(place, 'This pattern in `defects` matches no file.', 'Correct or remove it.');
    return [unread(defects[index] ?? place.file, 'pattern-matches-nothing', mistake)];
  });
}

function readAll(root: string, found: string[]): Item[] {
  /** By its real path, the first name under which each file was found. */
  const files = new Map<string, string>();
  for (const file of found.toSorted()) {
    const real = realFile(root, file) ?? file;
    if (!files.has(real)) files.set(real, file);
  }
  refuseTooMany(root, files);
  return [...files].flatMap(([real, file]) =>
    staysInside(real) ? readDefinitionFile(root, real) : [leadsOutside(file)],
  );
}

/** Counts before any definition is built, since too many of them would not fit in memory. */
function refuseTooMany(root: string, files: ReadonlyMap<string, string>): void {
  let count = 0;
  for (const [real, file] of files) {
    count += staysInside(real) ? countDefinitions(root, real) : 1;
    if (count <= MAX_DEFINITIONS) continue;
    throw new Refusal(
      'too-many-definitions',
      `With ${file} there are more definitions than the limit of 100,000.`,
      'Narrow `defects` in redproof.json, or give each part of the project a root of its own.',
    );
  }
}

function leadsOutside(file: string): FaultyDefinition {
  return unread(
    file,
    'outside-root',
    new Mistake(startOf(file), 'This link leads outside the root.', 'Move the file into the project.'),
  );
}

/**
 * Maps each item whose id is repeated to another item with that id. All of them are invalid,
 * because nothing says which one is meant.
 */
function duplicatesOf(items: Item[]): Map<Item, Item> {
  const firsts = new Map<string, Item>();
  const duplicates = new Map<Item, Item>();
  for (const item of items) {
    const first = firsts.get(item.id);
    if (first) duplicates.set(item, first).set(first, duplicates.get(first) ?? item);
    else firsts.set(item.id, item);
  }
  return duplicates;
}
