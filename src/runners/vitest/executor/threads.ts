// A test can tell a thread from a process: `process.chdir` fails there, for one. So the pools of threads get a thread.
import { entryPath } from '../../../process/entry.ts';
import { guardPreloadBeside } from '../../shared/guard-files.ts';

export function usesThreads(pool: string): boolean {
  return pool === 'threads' || pool === 'vmThreads';
}

/** What goes before an entry among Node's arguments, so that the entry runs in a thread. */
export function inThread(childPreload: string): string[] {
  return [entryPath('vitest-in-thread.js'), guardPreloadBeside(childPreload)];
}
