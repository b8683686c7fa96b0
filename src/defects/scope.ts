// Selects definitions by id, path, workspace or git ref.
import type { DefinitionEntry } from '../definitions/definition.ts';
import { definitionsIn } from '../definitions/read.ts';
import type { Context } from '../experiment/context.ts';
import { Refusal } from '../model/refusal.ts';
import { differencesFrom } from '../project/git/differences.ts';
import { bytesAt, mergeBase, openRepository } from '../project/git/repository.ts';
import { spellingsOf } from '../project/given-path.ts';
import { isUnder } from '../project/paths.ts';
import { realFile } from '../project/real-file.ts';
import { nearestWord } from '../project/suggestion.ts';
import { workspacesAbove } from '../runners/discovery/discovery.ts';

/** Which definitions to keep. A definition must meet every member that is given. */
export interface DefectFilter {
  /** Those whose own file, test file or mutated file is at or under one of these. */
  paths?: string[];
  ids?: string[];
  /** Those whose text, test file or mutated file differs from the merge base with this ref. */
  against?: string;
}

export interface Filtered {
  filtered: boolean;
  filter: (DefectFilter & { workspace?: string; shard?: string; outOfScope: number }) | null;
}

type Keep = (entry: DefinitionEntry) => boolean;

/**
 * Filters the entries, but always keeps those that could not be read. Throws a `Refusal` for an id,
 * path or ref that names nothing.
 */
export async function inScope(
  entries: DefinitionEntry[],
  context: Context,
  { paths, ids, against }: DefectFilter,
): Promise<DefinitionEntry[]> {
  const keeps: Keep[] = [];
  if (ids) keeps.push(withIds(entries, ids));
  if (paths?.length) keeps.push(underPaths(entries, context, paths));
  if (context.workspace !== undefined) keeps.push(inWorkspace(context));
  if (against !== undefined) keeps.push(await touchedSince(entries, context.root, against));
  return entries.filter((entry) => !entry.definition || keeps.every((keep) => keep(entry)));
}

/** How an answer says that it was filtered. */
export function filterOf(
  { paths, ids, against, shard }: DefectFilter & { shard?: string },
  { workspace }: Context,
  outOfScope: number,
): Filtered {
  const given = Object.entries({
    paths: paths?.length ? paths : undefined,
    ids,
    against,
    workspace,
    shard,
  }).filter(([, value]) => value !== undefined);
  return given.length > 0
    ? { filtered: true, filter: { ...Object.fromEntries(given), outOfScope } }
    : { filtered: false, filter: null };
}

function withIds(entries: DefinitionEntry[], ids: string[]): Keep {
  const known = new Set(entries.map(({ id }) => id));
  const unknown = ids.filter((id) => !known.has(id));
  const [first] = unknown;
  if (first !== undefined) {
    const meant = nearestWord(first, known);
    throw new Refusal(
      'unknown-id',
      `No definition has the id ${unknown.map((id) => `"${id}"`).join(' or ')}.${unreadNote(entries)}`,
      meant ? `Did you mean "${meant}"?` : 'Run `redproof defects` to list the ids.',
    );
  }
  const wanted = new Set(ids);
  return ({ id }) => wanted.has(id);
}

function underPaths(entries: DefinitionEntry[], context: Context, paths: string[]): Keep {
  const keeps = paths.map((given): Keep => {
    const spellings = spellingsOf(given, context);
    const keep: Keep = (entry) =>
      filesOf(entry).some((file) => spellings.some((path) => isUnder(path, file)));
    if (entries.some(keep)) return keep;
    throw new Refusal(
      'unknown-path',
      `No definition lies in, tests or mutates ${given}.${unreadNote(entries)}`,
      'Name a definition file, a test file, a mutated file or a folder above one. `redproof defects` lists them.',
    );
  });
  return (entry) => keeps.some((keep) => keep(entry));
}

function inWorkspace({ root, settings, workspace }: Context): Keep {
  return ({ definition }) => {
    const [nearest, ...outer] = definition ? workspacesAbove(root, settings, definition.test.file) : [];
    const parent = nearest?.configOnly ? outer.find(({ runner }) => runner === nearest.runner) : undefined;
    return nearest?.name === workspace || parent?.name === workspace;
  };
}

async function touchedSince(entries: DefinitionEntry[], root: string, ref: string): Promise<Keep> {
  const repository = await openRepository(root);
  const base = await mergeBase(repository, ref);
  const differences = await differencesFrom(repository, base);
  const files = new Set(differences.map(({ file }) => file));
  const folders = differences.filter(({ after }) => after === 'submodule' || after === 'link');
  const differs = (file: string): boolean =>
    files.has(file) || folders.some((folder) => isUnder(folder.file, file));

  const unchanged = new Set<string>();
  for (const file of new Set(entries.map(({ place }) => place.file).filter(differs))) {
    const bytes = await bytesAt(repository, base, file);
    for (const definition of bytes ? definitionsIn(file, bytes) : [])
      unchanged.add(JSON.stringify(definition));
  }
  return (entry) => {
    const [, ...subjects] = filesOf(entry);
    if (differs(entry.place.file) && !unchanged.has(JSON.stringify(entry.definition))) return true;
    return subjects.some((file) => differs(file) || differs(realFile(root, file) ?? file));
  };
}

/** An entry's own file, then those that it tests and mutates. */
function filesOf(entry: DefinitionEntry): string[] {
  const { place, definition } = entry;
  const mutated = [...(definition?.mutation ?? []), ...(entry.state === 'not-proven' ? entry.variant : [])];
  return [place.file, ...(definition ? [definition.test.file] : []), ...mutated.map(({ file }) => file)];
}

function unreadNote(entries: DefinitionEntry[]): string {
  const unread = entries.find(({ definition }) => !definition);
  return unread && unread.state !== 'not-proven'
    ? ` It may be in what could not be read: ${unread.reason}`
    : '';
}
