// What owning processes asks of an operating system. `posix.ts` and `windows.ts` each provide it.
import type { ChildProcess } from 'node:child_process';

/** Ends a process with all that it started. It is called at most once. */
export type EndTree = () => void;

/** What must be dealt with once this process is gone, however it ends. */
export interface Leftovers {
  /** A folder to remove. */
  scratch?: string;
  /** A folder of journals, and the script that Node is to run on it if it is still there. */
  journals?: { folder: string; script: string };
}

export interface System {
  /** The `detached` option with which an owned child is started. */
  detachesChildren: boolean;
  /** Makes a child that has just been started end with this process, even if this one is killed outright. */
  ownChild(pid: number): EndTree;
  /** The same for a process that an owned one started with `detached`. */
  ownDetached(pid: number): EndTree;
  /** Replaces what an earlier call said. */
  leave(leftovers: Leftovers): void;
  /** Whether a child has ended as one does that a person, a service manager or the kernel has killed. */
  looksKilled(child: ChildProcess): boolean;
  /** What an owned Node process does before anything else. It calls `onOwnExit` at an exit that would look like a kill. */
  beginAsOwned(onOwnExit?: () => void): void;
}
