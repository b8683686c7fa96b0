// Reads from a run's journal what it did outside its process.
import { basename } from 'node:path';
import type { RunFacts } from '../model/facts.ts';
import { NO_PERMITS, type SideEffects } from '../model/guard.ts';
import { ignoredAmong } from '../project/git/ignored.ts';
import { isUnder, rootRelative } from '../project/paths.ts';
import { liesIn } from '../runtime/guard/disk.ts';
import { spelt } from '../runtime/guard/file-rules.ts';
import type { Journal } from '../runtime/guard/journal.ts';

const READS = new Set(['module', 'file', 'size', 'tree']);

export function hadAddon({ inputs }: RunFacts): boolean {
  return inputs.observations.some((seen) => seen.kind === 'trace' && seen.addon && !seen.by);
}

/** The real paths of the files that an unmutated run only appended to and never read, and that git does not track. */
export async function logsOf(journal: Journal, { inputs }: RunFacts, root: string): Promise<string[]> {
  const activities = [...journal.activities.values()];
  const pathsOf = (appends: boolean): string[] =>
    activities.flatMap((one) => (!!one.appends === appends ? (one.paths ?? []) : []));
  const rewritten = new Set(pathsOf(false));
  const isRead = (path: string): boolean =>
    journal.read.has(path) ||
    activities.some(({ program }) => program?.key.includes(basename(path))) ||
    inputs.observations.some(
      (seen) => READS.has(seen.kind) && 'path' in seen && isUnder(seen.path, rootRelative(root, path)),
    );
  const appended = [...new Set(pathsOf(true))].filter((path) => !rewritten.has(path) && !isRead(path));
  const inside = appended.filter((path) => liesIn(root, path)).map((path) => spelt(root, path));
  const ignored = await ignoredAmong(root, inside);
  return appended.filter((path) => !liesIn(root, path) || ignored.has(spelt(root, path)));
}

export function sideEffectsOf(journal: Journal, facts: RunFacts, root: string, logs: string[]): SideEffects {
  const changed = [...journal.originals].filter(([path]) => !logs.some((log) => liesIn(path, log)));
  const programs = [...journal.activities.values()].flatMap(({ program }) => program ?? []);
  const keepsState = programs.length > 0 || journal.usedSocket || hadAddon(facts);
  return {
    permits: {
      paths: changed.flatMap(([path, original]) => (original ? [spelt(root, path)] : [])),
      logs: logs.map((path) => spelt(root, path)),
      programs,
    },
    shares: changed.length > 0 || keepsState,
    keepsState,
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
    keepsState: !!first?.keepsState || second.keepsState,
  };
}
