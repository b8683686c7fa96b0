// Owns processes on Windows: each child is put into a job, which Windows ends when this process closes it or dies.
import { entryPath } from './entry.ts';
import { startReaper, type TellReaper } from './reaper.ts';
import type { System } from './system.ts';
import { putIntoJob } from './windows-job.ts';

/** Windows has no signals. The Task Manager, `taskkill` and Node kill with the first code, and PowerShell with the second. */
const KILLING_CODES = new Set([1, 0xff_ff_ff_ff]);

let tellReaper: TellReaper | undefined;
let isOwned = false;

export const windows: System = {
  // A detached child would have no console, and each program that it starts would open a window.
  detachesChildren: false,
  ownChild: putIntoJob,
  // No process can leave the job of the one that started it.
  ownDetached: () => () => undefined,
  leave(leftovers) {
    // A reaper would end with the job of an owned process. The owner's reaper removes that one's folder too.
    if (isOwned) return;
    tellReaper ??= startReaper(process.execPath, [entryPath('windows-reaper.cjs')], {
      ...process.env,
      NODE_OPTIONS: '',
    });
    tellReaper(JSON.stringify(leftovers));
  },
  looksKilled: ({ exitCode }) => KILLING_CODES.has(exitCode ?? 0),
  beginAsOwned(onOwnExit) {
    isOwned = true;
    if (onOwnExit) process.on('exit', onOwnExit);
    // An owned process has a hidden console of its own. While that has no title, reading `process.title` can abort Node.
    Reflect.set(process, 'title', process.execPath);
  },
};
