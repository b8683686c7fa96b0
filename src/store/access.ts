// Opens the store for reading or writing, and recovers from a damaged one.
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { ProgressListener } from '../model/progress.ts';
import { Refusal } from '../model/refusal.ts';
import type { Warning } from '../model/warning.ts';
import { remove, rename } from '../process/held-files.ts';
import { takeLock } from './lock.ts';
import { migrate, MIGRATIONS, versionOf } from './schema.ts';
import { openDatabase, RESULT, resultOf, type Database } from './sqlite.ts';
import { LOCK_FILE, prepareStateFolder, STORE_FILE } from './state-folder.ts';
import { Store } from './store.ts';
import { storesOfOtherWorktrees } from './worktrees.ts';

export interface StorePlace {
  root: string;
  stateDir: string;
  signal: AbortSignal;
  onProgress: ProgressListener;
}

/**
 * Work that uses the store. If the store turns out to be damaged at any point, the work is repeated
 * on an empty store, and `warnings` says so.
 */
export type StoreWork<T> = (store: Store, warnings: Warning[]) => Promise<T>;

const SET_ASIDE = 'store.damaged';
const BUSY_LIMIT_MS = 10_000;

/**
 * Runs the work on one consistent view of the store. This takes no lock and creates nothing, so it
 * works while another command writes.
 */
export async function readStore<T>(place: StorePlace, work: StoreWork<T>): Promise<T> {
  const { stateDir } = place;
  const path = join(stateDir, STORE_FILE);
  const onEmpty = (warnings: Warning[]): Promise<T> =>
    inMemory((database) =>
      withOtherWorktrees(place, (openOthers) => work(new Store(database, { openOthers }), warnings)),
    );
  if (!existsSync(path)) return onEmpty([]);
  const read = (file: string): Promise<T> =>
    connected(file, (database) => {
      if (versionOf(database) === 0) return onEmpty([]);
      migrate(database);
      database.exec('BEGIN');
      return withOtherWorktrees(place, (openOthers) => work(new Store(database, { openOthers }), []));
    });
  try {
    return await read(path).catch((error: unknown) => {
      if (resultOf(error) !== RESULT.readOnly && resultOf(error) !== RESULT.cannotOpen) throw error;
      return withCopy(path, read);
    });
  } catch (error) {
    if (!isDamage(error)) throw explained(error, stateDir);
    return onEmpty([
      {
        kind: 'damaged-store',
        reason: 'The store is damaged, so nothing in it counts.',
        next: '`redproof run` sets it aside and rebuilds it.',
      },
    ]);
  }
}

/** Runs work whose results are not to be kept, on a store of its own. */
export function withEmptyStore<T>(work: (store: Store) => Promise<T>): Promise<T> {
  return inMemory((database) => work(new Store(database)));
}

function inMemory<T>(use: (database: Database) => Promise<T>): Promise<T> {
  return connected(':memory:', (database) => {
    migrate(database);
    return use(database);
  });
}

/** The stores of other worktrees are only read. One that is damaged, busy or of another version is passed over. */
async function withOtherWorktrees<T>(
  { root, stateDir }: StorePlace,
  use: (openOthers: () => Store[]) => Promise<T>,
): Promise<T> {
  const opened: Database[] = [];
  const open = (path: string): Store[] => {
    try {
      const database = openDatabase(path);
      opened.push(database);
      database.exec('BEGIN');
      return versionOf(database) === MIGRATIONS.length ? [new Store(database)] : [];
    } catch {
      return [];
    }
  };
  try {
    return await use(() =>
      storesOfOtherWorktrees(root)
        .filter((path) => path !== join(stateDir, STORE_FILE))
        .flatMap(open),
    );
  } finally {
    for (const database of opened) database.close();
  }
}

/** Even a reader makes files beside the store, which a read-only folder does not allow. */
async function withCopy<T>(path: string, use: (copy: string) => Promise<T>): Promise<T> {
  const scratch = (await import('../process/scratch.ts')).scratchFolder('store');
  const copy = join(scratch.path, STORE_FILE);
  try {
    // Written anew, since a copied file would keep its read-only mode.
    for (const suffix of ['', '-wal'].filter((one) => existsSync(path + one)))
      writeFileSync(copy + suffix, readFileSync(path + suffix));
    return await use(copy);
  } finally {
    scratch.remove();
  }
}

/**
 * Takes the store's lock, and runs the work. Throws a `Refusal` if the store cannot be written, or
 * is from a newer version.
 */
export async function writeStore<T>(place: StorePlace, work: StoreWork<T>): Promise<T> {
  const { root, stateDir, signal, onProgress } = place;
  try {
    prepareStateFolder(root, stateDir);
  } catch (error) {
    throw error instanceof Refusal ? error : unusable(stateDir, error);
  }
  try {
    const lock = await takeLock(join(stateDir, LOCK_FILE), signal, () =>
      onProgress({ activity: 'Waiting for another Redproof command', done: 0, total: 1 }),
    );
    try {
      return await writeTo(place, work, []);
    } catch (error) {
      if (!isDamage(error)) throw error;
      return await writeTo(place, work, [setAside(stateDir)]);
    } finally {
      lock.release();
    }
  } catch (error) {
    throw explained(error, stateDir);
  }
}

function writeTo<T>(place: StorePlace, work: StoreWork<T>, warnings: Warning[]): Promise<T> {
  const { root, stateDir } = place;
  return connected(join(stateDir, STORE_FILE), async (database) => {
    // Read the version before anything else, because even a PRAGMA writes to the file and a newer
    // store must stay untouched.
    if (versionOf(database) === 0) database.exec('PRAGMA auto_vacuum = FULL');
    database.exec('PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL');
    migrate(database);
    return withOtherWorktrees(place, async (openOthers) => {
      const store = new Store(database, { mayWrite: true, openOthers });
      const result = await work(store, warnings);
      store.tidy((file) => existsSync(join(root, file)));
      return result;
    });
  });
}

async function connected<T>(path: string, use: (database: Database) => Promise<T>): Promise<T> {
  const database = openDatabase(path);
  try {
    database.exec(`PRAGMA busy_timeout = ${BUSY_LIMIT_MS}`);
    return await use(database);
  } finally {
    database.close();
  }
}

/**
 * SQLite's generic error counts as damage, because it means that a table or column does not match
 * the schema version.
 */
function isDamage(error: unknown): boolean {
  const result = resultOf(error);
  return result === RESULT.corrupt || result === RESULT.notADatabase || result === RESULT.error;
}

function setAside(stateDir: string): Warning {
  const path = join(stateDir, STORE_FILE);
  try {
    // Delete the journals first, so that a kill between the two steps cannot leave old journals
    // beside a new store.
    for (const suffix of ['-wal', '-shm', '-journal']) remove(path + suffix);
    rename(path, join(stateDir, SET_ASIDE));
  } catch (error) {
    throw unusable(stateDir, error);
  }
  return {
    kind: 'damaged-store',
    reason: `The store was damaged. It was set aside as ${SET_ASIDE} in the state folder, and rebuilt.`,
    next: 'What it held is run and proven again when it is next asked for.',
  };
}

function explained(error: unknown, stateDir: string): unknown {
  return resultOf(error) === undefined ? error : unusable(stateDir, error);
}

function unusable(stateDir: string, error: unknown): Refusal {
  const { code, message } = error as NodeJS.ErrnoException;
  const isFull = resultOf(error) === RESULT.full || code === 'ENOSPC' || code === 'EDQUOT';
  return new Refusal(
    isFull ? 'disk-full' : 'store-unusable',
    `The store in ${stateDir} cannot be used: ${isFull ? 'the disk is full' : message}. What it held is kept.`,
    'Make sure that you may write there and that the disk has room, or give --state-dir another folder.',
  );
}
