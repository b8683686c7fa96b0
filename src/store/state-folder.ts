// Finds and prepares the folder in which Redproof keeps its state.
import { createHash } from 'node:crypto';
import { existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, isAbsolute, join } from 'node:path';
import { Refusal } from '../model/refusal.ts';
import { remove } from '../process/held-files.ts';
import { userCacheFolder } from '../process/user-cache.ts';
import { rootRelative, staysInside } from '../project/paths.ts';

export const STORE_FILE = 'store.db';
export const LOCK_FILE = 'lock';

const DEFAULT_NAME = '.redproof';

/** The state folder that was last written for this root, or `.redproof` in the root. */
export function stateFolderOf(root: string): string {
  try {
    const chosen = readFileSync(pointerOf(root), 'utf8');
    if (isAbsolute(chosen) && existsSync(join(chosen, STORE_FILE))) return chosen;
  } catch {
    // No other folder was ever chosen.
  }
  return join(root, DEFAULT_NAME);
}

/** Makes the folder, has git ignore it, and notes where it is. Throws a `Refusal` if it holds the project's own files. */
export function prepareStateFolder(root: string, folder: string): void {
  const isDefault = folder === join(root, DEFAULT_NAME);
  mkdirSync(folder, { recursive: true });
  const names = readdirSync(folder);
  const isOurs = isDefault || names.length === 0 || names.includes(LOCK_FILE);
  const isInRoot = staysInside(rootRelative(root, folder));
  if (staysInside(rootRelative(folder, root)) || (!isOurs && isInRoot)) {
    throw new Refusal(
      'bad-state-dir',
      `The state folder ${folder} holds files of the project, which Redproof would then overlook.`,
      'Give --state-dir a new or empty folder.',
    );
  }
  // Create the lock file only if it is missing, because opening and closing it would release a lock
  // that this process holds.
  if (!names.includes(LOCK_FILE)) writeFileSync(join(folder, LOCK_FILE), '', { flag: 'a' });
  if (isInRoot && !names.includes('.gitignore')) writeFileSync(join(folder, '.gitignore'), '*\n');
  remember(root, isDefault ? undefined : folder);
}

/**
 * The file that remembers a root's state folder. It lies outside the root, because people choose
 * another state folder to keep the root unchanged.
 */
function pointerOf(root: string): string {
  return join(userCacheFolder(), 'state-folders', createHash('sha256').update(root).digest('hex'));
}

function remember(root: string, folder: string | undefined): void {
  const pointer = pointerOf(root);
  try {
    if (folder === undefined) return remove(pointer);
    mkdirSync(dirname(pointer), { recursive: true });
    writeFileSync(pointer, folder);
  } catch {
    // Without a cache that can be written, --state-dir has to be given each time.
  }
}
