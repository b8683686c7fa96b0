// Reads and checks `redproof.json`, and fills in its defaults.
import { lstatSync } from 'node:fs';
import { join } from 'node:path';
import * as v from 'valibot';
import type { Place } from '../model/place.ts';
import { Refusal } from '../model/refusal.ts';
import { parseJson } from './json/file.ts';
import {
  count,
  either,
  filledText,
  isObject,
  listOf,
  mapOf,
  members,
  path,
  pattern,
  shaped,
  text,
} from './json/shape.ts';
import { Mistake } from './json/mistake.ts';
import { staysInside } from './paths.ts';
import { kindOf, realFile } from './real-file.ts';
import { SETTINGS_FILE } from './root.ts';
import { readSavedText } from './json/saved-text.ts';

/** `redproof.json` with its defaults filled in. Paths and patterns are root-relative with `/`. */
export interface Settings {
  /** Patterns of the definition files. */
  defects: string[];
  /** Where each of `defects` is written. Empty for the default. */
  defectsPlaces: Place[];
  /** Error names, classes or packages that count as assertions. */
  assertionErrors: string[];
  /** Patterns of extra inputs, by a pattern of the test files that depend on them. */
  inputs: Record<string, string[]>;
  /** Patterns of files that never count as a guessed input. */
  nonInputs: string[];
  /** Variables, or `PREFIX_*`, that count only as set or unset. */
  nonInputVariables: string[];
  /** By folder, `.` for the root. */
  workspaces: Record<string, WorkspaceSettings>;
  /** The suites that Redproof is known not to run: names of tools and scripts, or patterns of folders and files. */
  skip: string[];
  /** A shell command that builds a copy of the project, such as an arm of `verify`. */
  prepare?: string;
  mutate: MutateSettings;
  /** Names of the programs that changed code may start in any way. */
  allowPrograms: string[];
}

/** What overrides detection in one folder. */
export interface WorkspaceSettings {
  /** Never empty. */
  entries: WorkspaceEntry[];
  /** The lowest limit of its entries. */
  jobs?: number;
  /** Whether its tests may run unasked. False if any entry says so. */
  background: boolean;
}

/** One suite of a folder. Paths and patterns are relative to that folder. */
export interface WorkspaceEntry {
  runner?: string;
  config?: string;
  tests?: string[];
  /** The package scripts whose runners are followed. By default, `test`. */
  scripts?: string[];
  env: Record<string, string>;
  nodeOptions: string[];
}

export interface MutateSettings {
  /** Patterns to mutate. By default, all source. */
  include?: string[];
  exclude: string[];
  /** By default, all. */
  operators?: string[];
  /** Calls to treat as logging, beside the built-in ones. */
  logging: string[];
}

const MAX_NAMES = 256;

const patterns = listOf(pattern);

function names(name: v.GenericSchema<unknown, string>): v.GenericSchema<unknown, string[]> {
  return listOf(name, v.maxLength(MAX_NAMES, `has more names than the limit of ${MAX_NAMES}`));
}

const errorName = v.pipe(
  filledText,
  v.trim(),
  v.notValue(
    'Error',
    'cannot hold `Error`, as every crash would count as an assertion; name a class of your own',
  ),
);

const variable = v.pipe(
  text,
  v.regex(/^[^\s=*]+\*?$/, 'must hold names of variables, or prefixes as in PREFIX_*'),
);

const variableValue = v.pipe(
  v.union([v.string(), v.number(), v.boolean()], 'must hold text for each variable'),
  v.transform(String),
);

const words = either(
  (input) => typeof input === 'string',
  v.pipe(
    text,
    v.transform((line) => line.split(/\s+/).filter(Boolean)),
  ),
  listOf(filledText),
);

/** Adds the description that an editor shows from the JSON Schema. */
function about<T>(description: string, shape: v.GenericSchema<unknown, T>): v.GenericSchema<unknown, T> {
  return v.pipe(shape, v.description(description));
}

const entry = members({
  runner: v.optional(filledText),
  config: v.optional(path),
  tests: v.optional(patterns),
  scripts: v.optional(
    about(
      'The package scripts whose runners are followed.',
      listOf(filledText, v.minLength(1, 'must name a script')),
    ),
  ),
  env: v.optional(mapOf(text, variableValue), {}),
  nodeOptions: v.optional(words, []),
  jobs: v.optional(count),
  background: v.optional(v.boolean('must be true or false'), true),
});

const workspace = v.pipe(
  listOf(entry, v.minLength(1, 'must hold an entry')),
  v.transform((given): WorkspaceSettings => {
    const limits = given.flatMap(({ jobs }) => jobs ?? []);
    return {
      entries: given.map(({ jobs: _jobs, background: _background, ...suite }) => suite),
      jobs: limits.length > 0 ? Math.min(...limits) : undefined,
      background: given.every(({ background }) => background),
    };
  }),
);

const mutate = members({
  include: v.optional(patterns),
  exclude: v.optional(patterns, []),
  operators: v.optional(listOf(filledText)),
  logging: v.optional(listOf(filledText), []),
});

const inputsByTest = mapOf(pattern, patterns);
const inputsOfAll = v.pipe(
  patterns,
  v.transform((inputs): Record<string, string[]> => ({ '**': inputs })),
);
const mutateOnly = v.pipe(
  patterns,
  v.transform((include): MutateSettings => ({ include, exclude: [], logging: [] })),
);

/** The build also makes the shipped JSON Schema from this shape, without the checks that need `root`. */
export function settingsShape(root: string): v.GenericSchema<unknown, Omit<Settings, 'defectsPlaces'>> {
  const folder = v.pipe(
    path,
    v.check(
      (name) => isFolderInside(root, name),
      'must name folders that exist inside the root and are not links',
    ),
  );
  const definitionPattern = v.pipe(
    pattern,
    v.check(staysInside, 'must hold patterns relative to the root and inside it'),
  );
  return members({
    $schema: v.optional(text),
    defects: v.optional(
      about(
        'Patterns of the definition files.',
        listOf(definitionPattern, v.minLength(1, 'must hold a pattern')),
      ),
      '**/*.defects.json',
    ),
    assertionErrors: v.optional(
      about(
        'Error names or classes that count as assertions, or packages whose errors do.',
        names(errorName),
      ),
      [],
    ),
    inputs: v.optional(
      about(
        'Extra inputs, by a pattern of the test files that depend on them.',
        either(isObject, inputsByTest, inputsOfAll),
      ),
      {},
    ),
    nonInputs: v.optional(about('Files that never count as a guessed input.', patterns), []),
    nonInputVariables: v.optional(
      about('Variables, or PREFIX_*, that count only as set or unset.', names(variable)),
      [],
    ),
    workspaces: v.optional(about('What overrides detection, by folder.', mapOf(folder, workspace)), {}),
    skip: v.optional(
      about('The tools, scripts, folders and files whose tests are known not to be run.', patterns),
      [],
    ),
    prepare: v.optional(
      about('A command, such as a build, that is run in each copy of the project.', filledText),
    ),
    mutate: v.optional(either(isObject, mutate, mutateOnly), {}),
    allowPrograms: v.optional(
      about('Programs that changed code may start in any way.', names(v.pipe(filledText, v.trim()))),
      [],
    ),
  });
}

/** Reads the root's `redproof.json`, which may be absent or empty. Throws a `Refusal` at its first mistake. */
export function readSettings(root: string): Settings {
  try {
    const exists = lstatSync(join(root, SETTINGS_FILE), { throwIfNoEntry: false });
    const json = exists && parseJson(SETTINGS_FILE, readSavedText(root, SETTINGS_FILE));
    if (!json) return { ...v.parse(settingsShape(root), {}), defectsPlaces: [] };
    json.refuseRepeatedNames();
    const settings = shaped(json, settingsShape(root), 'The settings');
    const written = json.has('defects') ? json.at('defects').items : [];
    return { ...settings, defectsPlaces: written.map(({ place }) => place) };
  } catch (error) {
    throw error instanceof Mistake ? new Refusal('bad-settings', error.message, error.next) : error;
  }
}

function isFolderInside(root: string, name: string): boolean {
  return realFile(root, name) === name && staysInside(name) && kindOf(join(root, name)) === 'folder';
}
