import Module from 'node:module';

/** Node has these functions from version 22.10. */
const { enableCompileCache, flushCompileCache } = Module as {
  enableCompileCache?: (folder: string) => { directory?: string };
  flushCompileCache?: () => void;
};

/**
 * Whether the cache is Redproof's own. False if the user has named one, which must never hold a mutated
 * module.
 */
let isOwn = false;

/** Has Node keep the code that it compiles for the runner and the packages, for the session's later processes. */
export function useCompileCache(folder: string): void {
  if (folder !== '') isOwn = enableCompileCache?.(folder).directory?.startsWith(folder) ?? false;
}

/** Writes the cache now. Node would write it at exit, which a killed process never reaches. */
export function saveCompileCache(): void {
  if (isOwn) flushCompileCache?.();
}
