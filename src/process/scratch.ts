import { createHash } from 'node:crypto';
import { lstatSync, mkdirSync, mkdtempSync, readdirSync, readlinkSync, realpathSync } from 'node:fs';
import { hostname, tmpdir } from 'node:os';
import { join } from 'node:path';
import { isAlive } from './alive.ts';
import { discard } from './held-files.ts';
import { ownFolder } from './ownership.ts';

export interface Scratch {
  /** A real path. */
  path: string;
  remove(): void;
}

let parent: string | undefined;

/** A new, empty folder outside the project, which is removed even if this process is killed. */
export function scratchFolder(purpose: string): Scratch {
  mkdirSync(ownScratch(), { recursive: true, mode: 0o700 });
  const path = mkdtempSync(join(ownScratch(), `${purpose}-`));
  return { path, remove: () => discard(path) };
}

/** A new, empty temporary folder that stays until `remove` is called. */
export function lastingFolder(purpose: string): Scratch {
  const path = mkdtempSync(join(temporaryFolder(), `redproof-kept-${purpose}-`));
  return { path, remove: () => discard(path) };
}

/** The folder that holds all the scratch folders of this process. */
export function ownScratch(): string {
  return (parent ??= makeParent());
}

function makeParent(): string {
  removeAbandonedScratch();
  const path = mkdtempSync(join(temporaryFolder(), `redproof-${pidSpace()}-${process.pid}-`));
  ownFolder(path);
  return path;
}

/** Removes what a process left when no reaper outlived it, as in a power cut. */
export function removeAbandonedScratch(): void {
  const [temp, prefix] = [temporaryFolder(), `redproof-${pidSpace()}-`];
  for (const name of readdirSync(temp)) {
    if (!name.startsWith(prefix) || isAlive(Number.parseInt(name.slice(prefix.length), 10))) continue;
    const path = join(temp, name);
    if (lstatSync(path, { throwIfNoEntry: false })?.uid === (process.getuid?.() ?? 0)) discard(path);
  }
}

/** Only the native function gives the long name for a short one such as `RUNNER~1`, which Vite rejects. */
function temporaryFolder(): string {
  return realpathSync.native(tmpdir());
}

/** Containers may share a temporary folder, and a process id means something only within one of them. */
export function pidSpace(): string {
  let namespace = '';
  try {
    namespace = readlinkSync('/proc/self/ns/pid');
  } catch {
    // Only Linux has them.
  }
  return createHash('sha256').update(`${hostname()} ${namespace}`).digest('hex').slice(0, 6);
}
