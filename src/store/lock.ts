import { truncateSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { openDatabase, RESULT, resultOf } from './sqlite.ts';

const RETRY_MS = 50;

export interface Lock {
  release(): void;
}

/**
 * Waits for an exclusive transaction on an empty database. That is a lock of the operating system's,
 * so it dies with its holder, and no process id has to be trusted.
 */
export async function takeLock(path: string, signal: AbortSignal, onWait: () => void): Promise<Lock> {
  for (;;) {
    signal.throwIfAborted();
    const lock = tryLock(path);
    if (lock) return lock;
    onWait();
    // Two that wait in step could keep turning each other away.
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
    // Emptied in place: with a new file, two processes could each lock their own.
    if (result === RESULT.notADatabase || result === RESULT.corrupt) truncateSync(path);
    else if (result !== RESULT.busy) throw error;
    return undefined;
  }
}
