import { lastingCache } from '../../../process/user-cache.ts';

/** The folder in which the processes of one install of a runner keep compiled code, or empty for none. */
export function compileCacheOf(install: string): string {
  return lastingCache('compiled', install) ?? '';
}
