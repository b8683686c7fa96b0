import { hash } from 'node:crypto';
import { existsSync, mkdirSync, readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { discard } from './held-files.ts';

/** A cache starts afresh at this age, which bounds what it holds of files that are gone. */
const MOST_AGE_MS = 14 * 24 * 3_600_000;
/** The file in a cache that names the path which the cache serves. Its time is that of the cache's start. */
const OWNER_FILE = 'owner';

/** Where this platform keeps a user's caches. Its folders `journals` and `kept` may hold the only copy of a user's file. */
export function userCacheFolder(): string {
  const { XDG_CACHE_HOME, LOCALAPPDATA } = process.env;
  if (XDG_CACHE_HOME) return join(XDG_CACHE_HOME, 'redproof');
  if (process.platform === 'win32' && LOCALAPPDATA) return join(LOCALAPPDATA, 'redproof', 'Cache');
  return join(homedir(), process.platform === 'darwin' ? 'Library/Caches' : '.cache', 'redproof');
}

/**
 * A folder of the user's cache that lasts from command to command, for what is derived from the files under
 * `owner`. Nothing if it cannot be made. Making one removes those that are too old or have lost their owner.
 */
export function lastingCache(purpose: string, owner: string): string | undefined {
  const parent = join(userCacheFolder(), purpose);
  const folder = join(parent, hash('sha1', owner).slice(0, 16));
  if (isYoung(join(folder, OWNER_FILE))) return folder;
  try {
    mkdirSync(parent, { recursive: true, mode: 0o700 });
    for (const other of readdirSync(parent).map((name) => join(parent, name)))
      if (!isWanted(other)) discard(other);
    mkdirSync(folder, { recursive: true });
    writeFileSync(join(folder, OWNER_FILE), owner);
    return folder;
  } catch {
    // Everything works without a cache.
    return undefined;
  }
}

function isWanted(folder: string): boolean {
  const file = join(folder, OWNER_FILE);
  // Another process may be making the folder now.
  if (!existsSync(file)) return isYoung(folder);
  return isYoung(file) && existsSync(readFileSync(file, 'utf8'));
}

function isYoung(path: string): boolean {
  return existsSync(path) && Date.now() - statSync(path).mtimeMs < MOST_AGE_MS;
}
