import Module from 'node:module';

/** Node has these from 22.10. */
const { enableCompileCache, flushCompileCache } = Module as {
  enableCompileCache?: (folder: string) => { directory?: string };
  flushCompileCache?: () => void;
};

/** False where the user has named a cache, which no mutated module may reach. */
let isOwn = false;

/** Has Node keep the code that it compiles for the runner and the packages, for the session's later processes. */
export function useCompileCache(folder: string): void {
  if (folder !== '') isOwn = enableCompileCache?.(folder).directory?.startsWith(folder) ?? false;
}

/** Node would write it at an exit, which a process that is killed never gets to. */
export function saveCompileCache(): void {
  if (isOwn) flushCompileCache?.();
}
