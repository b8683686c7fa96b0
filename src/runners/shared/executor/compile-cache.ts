import { scratchFolder } from '../../../process/scratch.ts';

/** Filling the cache takes time, so it is used only once a session has started this many processes. */
const UNCACHED_PROCESSES = 4;

let started = 0;
let folder: string | undefined;

/**
 * The folder in which the next test process keeps compiled code, or empty for none. The folder lasts as
 * long as the executor.
 */
export function nextCompileCache(): string {
  return ++started > UNCACHED_PROCESSES ? (folder ??= scratchFolder('compiled').path) : '';
}
