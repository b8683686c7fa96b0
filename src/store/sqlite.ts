import { createRequire } from 'node:module';

export type Value = string | number | null;

export interface Statement {
  run(...values: Value[]): unknown;
  get(...values: Value[]): unknown;
  all(...values: Value[]): unknown[];
}

/** The part of SQLite's interface that Node's own module and its stand-in share. */
export interface Database {
  exec(sql: string): void;
  prepare(sql: string): Statement;
  close(): void;
}

interface Driver {
  DatabaseSync: new (path: string) => Database;
}

/** SQLite's primary result codes. */
export const RESULT = { error: 1, busy: 5, corrupt: 11, full: 13, notADatabase: 26 } as const;

let driver: Driver | undefined;

export function openDatabase(path: string): Database {
  driver ??= loadDriver();
  return new driver.DatabaseSync(path);
}

/** The primary result code of an error that SQLite raised. */
export function resultOf(error: unknown): number | undefined {
  if (!(error instanceof Error && 'code' in error && error.code === 'ERR_SQLITE_ERROR')) return undefined;
  // The stand-in gives no code when it cannot read on through the rows of a query.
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
  // Node warns that the module is experimental as it loads, which is nothing that a user can act on.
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
