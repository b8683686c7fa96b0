import { truncateSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { openDatabase, RESULT, resultOf } from './sqlite.ts';

const RETRY_MS = 50;

export interface Lock {
  release(): void;
}

/**
 * Takes a lock by opening an exclusive transaction on an empty database. The operating system
 * releases it when its holder dies, so no process id has to be trusted.
 */
export async function takeLock(path: string, signal: AbortSignal, onWait: () => void): Promise<Lock> {
  for (;;) {
    signal.throwIfAborted();
    const lock = tryLock(path);
    if (lock) return lock;
    onWait();
    // Wait a random time, because two processes that retry in step could keep blocking each other.
    await sleep(RETRY_MS * (0.5 + Math.random()));
  }
}

function tryLock(path: string): Lock | undefined {
  const database = openDatabase(path);
  try {
    database.exec('PRAGMA journal_mode = MEMORY; BEGIN EXCLUSIVE');
    return { release: () => database.close() };
  } catch (error) {
    database.close();
    const result = resultOf(error);
    // Empty a damaged lock file instead of replacing it. With a new file, two processes could each
    // lock a different one.
    if (result === RESULT.notADatabase || result === RESULT.corrupt) truncateSync(path);
    else if (result !== RESULT.busy) throw error;
    return undefined;
  }
}
