// Where journals are kept, and how the changes of a command that was killed are undone later.
import fs from 'node:fs';
import { tmpdir } from 'node:os';
import { basename, join } from 'node:path';
import { Refusal } from '../../model/refusal.ts';
import { isAlive } from '../../process/alive.ts';
import { entryPath } from '../../process/entry.ts';
import { discard, pause, remove, rename } from '../../process/held-files.ts';
import { undoAfterDeath } from '../../process/ownership.ts';
import { pidSpace } from '../../process/scratch.ts';
import { userCacheFolder } from '../../process/user-cache.ts';
import { digestOf } from '../../project/digests.ts';
import { realPath } from '../../project/paths.ts';
import { pathsIn, statusAt } from './disk.ts';
import { Journal } from './journal.ts';
import { trackedAmongCreated } from './tracked.ts';
import { undo, type UndoOptions } from './undo.ts';

/** How long the processes of a run may take to die once they have been killed. */
export const DYING_MS = 5_000;
/** A call that a kill cut short ended within this time of the journal's last entry. */
const LAST_CALL_MS = 5_000;

let ownFolder: string | undefined;
let runs = 0;

/** The user's cache outlasts a power cut. The temporary folder serves where the cache cannot be written. */
function places(): [folder: string, prefix: string][] {
  return [
    [join(userCacheFolder(), 'journals'), `${pidSpace()}-`],
    [tmpdir(), `redproof-journals-${pidSpace()}-`],
  ];
}

/** A path, at which nothing exists yet, for the journal of one run of this process. */
export function newJournalFolder(): string {
  if (ownFolder === undefined) {
    const [cache, temporary] = places() as [[string, string], [string, string]];
    const [place, prefix] = isWritable(cache[0]) ? cache : temporary;
    ownFolder = fs.mkdtempSync(join(realPath(place), `${prefix}${process.pid}-`));
    undoAfterDeath(ownFolder, entryPath('recover.cjs'));
  }
  return join(ownFolder, String(++runs));
}

/** Undoes a run and drops its journal. The saved copy of a file that someone else has edited since is kept. */
export function settle(journal: Journal, options: UndoOptions): void {
  try {
    undoAndDrop(journal, options);
  } catch (error) {
    throw new Refusal(
      'undo-failed',
      `Redproof could not put back the files that a test changed: ${(error as Error).message}`,
      `Mend that cause. The next command tries again, from the copies in ${journal.folder}; delete that folder to give them up.`,
    );
  }
}

function undoAndDrop(journal: Journal, options: UndoOptions): void {
  const keep = [...(options.keep ?? []), ...trackedAmongCreated(journal)];
  for (const path of undo(journal, { ...options, keep, onDoubtfulOverwrite: (one) => keepCopy(one, one) })) {
    const original = journal.originals.get(path);
    if (original?.type === 'file') keepCopy(join(journal.folder, original.content ?? ''), path);
  }
  // The journal goes first, so that a kill cannot leave it without its copies.
  remove(journal.file);
  discard(journal.folder);
}

/** Copies are named after their content, so that a run which is repeated adds none. */
function keepCopy(file: string, namedAfter: string): void {
  const kept = join(userCacheFolder(), 'kept');
  const bytes = fs.readFileSync(file);
  fs.mkdirSync(kept, { recursive: true, mode: 0o700 });
  fs.writeFileSync(join(kept, `${digestOf(bytes).slice(0, 8)}-${basename(namedAfter)}`), bytes);
}

/** Undoes every run in the folder of a process that has just died. */
export function recoverAtOnce(folder: string): void {
  const claimed = claim(folder);
  if (claimed === undefined) return;
  const deadline = Date.now() + DYING_MS;
  const isLiving = (run: string): boolean => [...new Journal(run).refresh().processes].some(isAlive);
  while (pathsIn(claimed).some(isLiving) && Date.now() < deadline) pause(10);
  recover(claimed, () => Date.now());
}

/** Undoes the runs of every command that died with nothing left to undo them, as in a power cut. */
export function recoverAbandoned(): void {
  for (const [place, prefix] of places()) {
    for (const folder of pathsIn(place).filter((path) => basename(path).startsWith(prefix))) {
      const owner = Number.parseInt(basename(folder).slice(prefix.length), 10);
      if (isAlive(owner) || Number(statusAt(folder)?.uid) !== (process.getuid?.() ?? 0)) continue;
      const claimed = claim(folder);
      if (claimed !== undefined)
        recover(claimed, ({ file }) => Number(statusAt(file)?.mtimeMs) + LAST_CALL_MS);
    }
  }
}

function recover(folder: string, endOf: (journal: Journal) => number): void {
  for (const run of pathsIn(folder)) {
    const journal = new Journal(run).refresh();
    settle(journal, { keep: journal.appendedOnly(true), until: endOf(journal) });
  }
  discard(folder);
}

/** Renames a folder after this process, so that no two undo the same runs. Nothing if another was first. */
function claim(folder: string): string | undefined {
  const claimed = folder.replace(/\d+(?=-\w+$)/, String(process.pid));
  try {
    rename(folder, claimed);
    return claimed;
  } catch {
    return undefined;
  }
}

function isWritable(folder: string): boolean {
  try {
    fs.mkdirSync(folder, { recursive: true, mode: 0o700 });
    fs.accessSync(folder, fs.constants.W_OK);
    return true;
  } catch {
    return false;
  }
}
