import { homedir } from 'node:os';
import { join } from 'node:path';

/** Where this platform keeps a user's caches. Whatever lies here can be deleted at any time. */
export function userCacheFolder(): string {
  const { XDG_CACHE_HOME, LOCALAPPDATA } = process.env;
  if (XDG_CACHE_HOME) return join(XDG_CACHE_HOME, 'redproof');
  if (process.platform === 'win32' && LOCALAPPDATA) return join(LOCALAPPDATA, 'redproof', 'Cache');
  return join(homedir(), process.platform === 'darwin' ? 'Library/Caches' : '.cache', 'redproof');
}
