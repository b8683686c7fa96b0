// The guard cannot see what another program writes. It can watch the paths that the program's command line names.
import { liesIn } from '../../project/paths.ts';
import { pathsIn, realPlace, signatureOf, statusAt, absolute, treeAt } from './disk.ts';
import { isPermitted } from './file-rules.ts';
import type { GuardedRun } from './guarded-run.ts';
import type { JournalEntry, Watched } from './journal.ts';
import { possiblePaths, type Start } from './program-key.ts';
import { save } from './save.ts';

/** A program is often given a large file or folder only to read it, so there is a limit to what is copied. */
const MOST_PATHS = 500;
const MOST_BYTES = 16 * 1024 * 1024;

/** Saves the paths that a program is about to be given, with what lies under them. */
export function watchNamedPaths(start: Start, run: GuardedRun): Watched[] {
  const { journal, rules } = run;
  const named = possiblePaths(start).map((word) => realPlace(absolute(word, start.cwd), true));
  const taken = new Set(
    [...journal.unfinished].flatMap(({ watched = [] }) => watched.map(({ path }) => path)),
  );
  const watched: Watched[] = [];
  let bytes = 0;
  // A folder that holds the whole project is no more than a place to start from.
  for (const outer of named.filter((path) => !liesIn(path, rules.root) && !journal.createdAround(path))) {
    for (const path of treeAt(outer)) {
      if (taken.size >= MOST_PATHS) return watched;
      if (taken.has(path)) continue;
      taken.add(path);
      const status = statusAt(path);
      const inner = status?.isDirectory() ? pathsIn(path) : undefined;
      if (journal.originals.has(path)) watched.push({ path, inner });
      else if (!status) watched.push({ path, original: null });
      // Someone may edit a file while a program reads it. Changed code risks that only for what the baseline changed.
      else if (rules.permits && !isPermitted(run, 'paths', path)) continue;
      else if ((inner || status.isFile()) && (bytes += Number(status.size)) <= MOST_BYTES)
        watched.push({ path, original: save(path, status, run), inner });
    }
  }
  return watched;
}

/** The journal's entries for the end of a program: what it has done to the watched paths. */
export function programEnded(id: string, at: number, watched: readonly Watched[]): JournalEntry[] {
  const entries: JournalEntry[] = [];
  const changed: string[] = [];
  for (const { path, original, inner } of watched) {
    const added = inner ? pathsIn(path).filter((one) => !inner.includes(one)) : [];
    entries.push(...added.map((one) => ({ kind: 'created' as const, path: one })));
    changed.push(...added.flatMap((one) => [...treeAt(one)]));
    const isSame = signatureOf(statusAt(path)) === (original?.signature ?? signatureOf(undefined));
    if (original !== undefined && isSame && added.length === 0) continue;
    changed.push(...(original === null ? treeAt(path) : [path]));
    if (original === null) entries.push({ kind: 'created', path, anew: true });
    if (original)
      entries.push({ kind: 'saved', path, original: { ...original, byProgram: true }, anew: true });
  }
  const signatures = changed.map((path): [string, string] => [path, signatureOf(statusAt(path))]);
  return [...entries, { kind: 'ended', id, at, signatures }];
}
