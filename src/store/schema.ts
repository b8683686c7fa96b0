// The store's tables, and the migrations between their versions.
import { Refusal } from '../model/refusal.ts';
import { inTransaction, type Database } from './sqlite.ts';

/**
 * Step N takes a store from version N to the next. A change to a table, or to the shape of what a
 * shelf holds, adds a step; one that cannot convert a shelf's entries deletes them.
 */
export const MIGRATIONS: readonly string[] = [
  // AUTOINCREMENT never reuses an id. Otherwise an entry whose row was lost could get the inputs of
  // another entry.
  `CREATE TABLE inputs (id INTEGER PRIMARY KEY AUTOINCREMENT, body TEXT NOT NULL UNIQUE, sum INTEGER NOT NULL, digest TEXT NOT NULL);
  CREATE TABLE input_groups (id INTEGER PRIMARY KEY AUTOINCREMENT, body TEXT NOT NULL UNIQUE, sum INTEGER NOT NULL);
  CREATE TABLE entries (shelf TEXT NOT NULL, key TEXT NOT NULL, body TEXT NOT NULL, sum INTEGER NOT NULL, PRIMARY KEY (shelf, key));
  CREATE TABLE stamps (file TEXT PRIMARY KEY, signature TEXT NOT NULL, digest TEXT NOT NULL) WITHOUT ROWID;
  CREATE TABLE fingerprints (digest TEXT PRIMARY KEY, body TEXT NOT NULL, sum INTEGER NOT NULL);`,
  // A higher id means a more recent use. `identity` tells one key's entries apart.
  `CREATE TABLE earlier_entries (id INTEGER PRIMARY KEY AUTOINCREMENT, shelf TEXT NOT NULL, key TEXT NOT NULL, identity TEXT NOT NULL, group_ids TEXT NOT NULL, body TEXT NOT NULL, sum INTEGER NOT NULL, UNIQUE (shelf, key, identity));`,
];

/** The store's schema version, 0 for an empty one. Throws a `Refusal` if it is newer than these migrations. */
export function versionOf(database: Database, migrations: readonly string[] = MIGRATIONS): number {
  const { user_version: signed } = database.prepare('PRAGMA user_version').get() as { user_version: number };
  const version = signed >>> 0;
  if (version <= migrations.length) return version;
  throw new Refusal(
    'newer-store',
    `The store has schema version ${version}, which is newer than the ${migrations.length} that this Redproof reads. It was left untouched.`,
    'Update Redproof, or give --state-dir another folder.',
  );
}

/** Brings a store up to date in one transaction, so that a step which fails leaves it as it was. */
export function migrate(database: Database, migrations: readonly string[] = MIGRATIONS): void {
  if (versionOf(database, migrations) === migrations.length) return;
  inTransaction(database, () => {
    // Read the version again inside the transaction, because another process may have migrated the
    // store meanwhile.
    for (const step of migrations.slice(versionOf(database, migrations))) database.exec(step);
    database.exec(`PRAGMA user_version = ${migrations.length}`);
  });
}
