// Changes files that another program may hold open for a moment, as a virus scanner or an indexer does on Windows.
import fs from 'node:fs';

/** What Windows answers for a file that is held, and for a folder in which such a file waits to be deleted. */
const HELD = new Set(['EBUSY', 'EPERM', 'EACCES', 'ENOTEMPTY']);
const PAUSES_MS = [10, 20, 50, 100, 200, 400, 800];

/** Makes a change, and tries again for under two seconds while it fails as it would on a held file. */
export function retryWhileHeld<T>(change: () => T): T {
  for (const pauseMs of PAUSES_MS) {
    try {
      return change();
    } catch (error) {
      if (!HELD.has((error as NodeJS.ErrnoException).code ?? '')) throw error;
      pause(pauseMs);
    }
  }
  return change();
}

/** Removes a file, a link, or a folder with all in it, if there is one. */
export function remove(path: string): void {
  retryWhileHeld(() => fs.rmSync(path, { recursive: true, force: true }));
}

export function rename(from: string, to: string): void {
  retryWhileHeld(() => fs.renameSync(from, to));
}

/** Removes what is no longer needed. It never throws, since an answer matters more than a file that is left. */
export function discard(path: string): void {
  try {
    remove(path);
  } catch {
    // A later command removes the scratch folders that are left.
  }
}

/** Blocks this thread. */
export function pause(ms: number): void {
  Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, ms);
}
