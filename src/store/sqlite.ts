// Opens SQLite through Node's own module or, where Node lacks that, through a package.
import { createRequire } from 'node:module';

export type Value = string | number | null;

export interface Statement {
  run(...values: Value[]): unknown;
  get(...values: Value[]): unknown;
  all(...values: Value[]): unknown[];
}

/** The part of the interface that `node:sqlite` and `@photostructure/sqlite` share. */
export interface Database {
  exec(sql: string): void;
  prepare(sql: string): Statement;
  close(): void;
}

interface Driver {
  DatabaseSync: new (path: string) => Database;
}

/** SQLite's primary result codes. */
export const RESULT = {
  error: 1,
  busy: 5,
  readOnly: 8,
  corrupt: 11,
  full: 13,
  cannotOpen: 14,
  notADatabase: 26,
} as const;

let driver: Driver | undefined;

export function openDatabase(path: string): Database {
  driver ??= loadDriver();
  return new driver.DatabaseSync(path);
}

/** The primary result code of an error that SQLite raised. */
export function resultOf(error: unknown): number | undefined {
  if (!(error instanceof Error && 'code' in error && error.code === 'ERR_SQLITE_ERROR')) return undefined;
  // `@photostructure/sqlite` gives no code when it fails partway through the rows of a query. That
  // means damage.
  return 'errcode' in error && typeof error.errcode === 'number' ? error.errcode & 0xff : RESULT.corrupt;
}

/** Does the work wholly or not at all. */
export function inTransaction(database: Database, work: () => void): void {
  database.exec('BEGIN IMMEDIATE');
  try {
    work();
    database.exec('COMMIT');
  } catch (error) {
    try {
      database.exec('ROLLBACK');
    } catch {
      // After some errors, such as a full disk, SQLite has rolled back by itself.
    }
    throw error;
  }
}

function loadDriver(): Driver {
  const require = createRequire(import.meta.url);
  // Silence Node's warning that the module is experimental, because a user can do nothing about it.
  const emitWarning: unknown = Reflect.get(process, 'emitWarning');
  process.emitWarning = (): void => {};
  try {
    return require('node:sqlite') as Driver;
  } catch {
    return require('@photostructure/sqlite') as Driver;
  } finally {
    Reflect.set(process, 'emitWarning', emitWarning);
  }
}
