// Has Node keep the code that it compiles for Redproof, a runner and the packages, for later processes.
import Module from 'node:module';

/** Node has these functions from version 22.10. */
const { enableCompileCache, flushCompileCache } = Module as {
  enableCompileCache?: (folder: string) => { directory?: string };
  flushCompileCache?: () => void;
};

/** Absent unless the cache is Redproof's own and is still to be written. The user may have named another. */
let mayWrite: (() => boolean) | undefined;

/**
 * `holdsVariant` says whether Node's own loader has compiled a variant's text, which must never reach the
 * cache. An empty `folder` stands for no cache.
 */
export function useCompileCache(folder: string, holdsVariant = (): boolean => false): void {
  if (folder === '' || !enableCompileCache?.(folder).directory?.startsWith(folder)) return;
  mayWrite = () => !holdsVariant();
  // Node writes the cache at every exit, and only a signal keeps it from that.
  process.on('exit', () => holdsVariant() && process.kill(process.pid, 'SIGKILL'));
}

/**
 * Writes the cache now, since a process that is killed never reaches its exit. Only the first call writes:
 * by then a process has loaded nearly all that the next one will need.
 */
export function saveCompileCache(): void {
  if (mayWrite?.()) flushCompileCache?.();
  mayWrite = undefined;
}
