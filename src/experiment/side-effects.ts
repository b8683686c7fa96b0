// Reads from a run's journal what it did outside its process.
import { basename, posix } from 'node:path';
import type { RunFacts } from '../model/facts.ts';
import { NO_PERMITS, type SideEffects } from '../model/guard.ts';
import type { InputRecord, Observation } from '../model/inputs.ts';
import { ignoredAmong } from '../project/git/ignored.ts';
import { isUnder, liesIn, rootRelative } from '../project/paths.ts';
import { spelt } from '../runtime/guard/file-rules.ts';
import type { Journal } from '../runtime/guard/journal.ts';

/** `left` is any look at a file that the run has created, such as a check that it exists. */
const READS = new Set<Observation['kind']>(['module', 'file', 'size', 'tree', 'left']);

export function hadAddon({ inputs }: RunFacts): boolean {
  return inputs.observations.some((seen) => seen.kind === 'trace' && seen.addon && !seen.by);
}

/** The real paths of the files that an unmutated run only appended to and never read, and that git does not track. */
export async function logsOf(journal: Journal, { inputs }: RunFacts, root: string): Promise<string[]> {
  const activities = [...journal.activities.values()];
  const isRead = (path: string): boolean =>
    activities.some(({ program }) => program?.key.includes(basename(path))) ||
    inputs.observations.some((seen) => looksAt(seen, rootRelative(root, path)));
  const appended = journal.appendedOnly().filter((path) => !isRead(path));
  const inside = appended.filter((path) => liesIn(root, path)).map((path) => spelt(root, path));
  const ignored = await ignoredAmong(root, inside);
  return appended.filter((path) => !liesIn(root, path) || ignored.has(spelt(root, path)));
}

function looksAt(seen: Observation, file: string): boolean {
  if (seen.kind === 'folder')
    return seen.path === posix.dirname(file) && !!seen.own?.includes(posix.basename(file));
  // Of a folder, only the content or the listing says anything about a file in it.
  const isWhole = seen.kind === 'tree' || (seen.kind === 'left' && seen.as !== 'entry' && seen.as !== 'size');
  return READS.has(seen.kind) && 'path' in seen && (isWhole ? isUnder(seen.path, file) : seen.path === file);
}

export function sideEffectsOf(journal: Journal, facts: RunFacts, root: string, logs: string[]): SideEffects {
  const changed = [...journal.originals].filter(([path]) => !logs.some((log) => liesIn(path, log)));
  const programs = [...journal.activities.values()].flatMap(({ program }) => program ?? []);
  const usesOutsideState = programs.length > 0 || journal.usedSocket || hadAddon(facts);
  return {
    permits: {
      paths: changed.flatMap(([path, original]) => (original ? [spelt(root, path)] : [])),
      logs: logs.map((path) => spelt(root, path)),
      programs,
    },
    shares: changed.length > 0 || usesOutsideState,
    usesOutsideState,
    refused: journal.refused && { ...journal.refused, test: facts.refusedIn },
  };
}

/** All that either of two unmutated runs did. */
export function bothEffects(first: SideEffects | undefined, second: SideEffects): SideEffects {
  const { paths, logs, programs } = first?.permits ?? NO_PERMITS;
  return {
    permits: {
      paths: [...new Set([...paths, ...second.permits.paths])],
      logs: [...new Set([...logs, ...second.permits.logs])],
      programs: [...programs, ...second.permits.programs],
    },
    shares: !!first?.shares || second.shares,
    usesOutsideState: !!first?.usesOutsideState || second.usesOutsideState,
  };
}

/** Adds to a run's record what other programs wrote, so that undoing that is not taken for someone's edit. */
export function withProgramWrites(inputs: InputRecord, journal: Journal, root: string): InputRecord {
  const written = [...journal.activities.values()]
    .flatMap(({ watched = [] }) => watched)
    .filter(({ path, original }) => original !== undefined && journal.originals.has(path))
    .map(({ path }): Observation => ({ kind: 'written', path: rootRelative(root, path), by: 'child' }));
  return written.length === 0 ? inputs : { ...inputs, observations: [...inputs.observations, ...written] };
}
