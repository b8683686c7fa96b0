// The processes and folders that must not outlive this process.
import { rmdirSync } from 'node:fs';
import { discard } from './held-files.ts';
import { posix } from './posix.ts';
import type { EndTree, Leftovers, System } from './system.ts';
import { windows } from './windows.ts';

export const system: System = process.platform === 'win32' ? windows : posix;

const trees = new Set<EndTree>();
const leftovers: Leftovers = {};
let watchesExit = false;

/** Ends the tree when this process exits, unless the function that it gives has ended it before. */
export function ownTree(end: EndTree): () => void {
  watchExit();
  trees.add(end);
  return () => {
    if (trees.delete(end)) end();
  };
}

/** Has this process's one scratch folder removed, even if this process is killed outright. */
export function ownFolder(path: string): void {
  leave({ scratch: path });
}

/** Has Node run a script on the folder of this process's journals, unless this process leaves that folder empty. */
export function undoAfterDeath(folder: string, script: string): void {
  leave({ journals: { folder, script } });
}

function leave(more: Leftovers): void {
  watchExit();
  system.leave(Object.assign(leftovers, more));
}

function watchExit(): void {
  if (watchesExit) return;
  watchesExit = true;
  process.once('exit', () => {
    for (const end of trees) end();
    trees.clear();
    if (leftovers.scratch) discard(leftovers.scratch);
    try {
      if (leftovers.journals) rmdirSync(leftovers.journals.folder);
    } catch {
      // A run has not been undone yet, which is left to the reaper.
    }
  });
}
