// Keeps the entries that later ones replaced, so that returning to a tree that was tested runs nothing.
import type { StoredRow } from './row.ts';
import type { Database } from './sqlite.ts';

/** Past each of these limits, the least recently used entries are dropped. */
export const MOST_EARLIER = { ofOneKey: 8, inAll: 20_000, bytes: 32 * 1024 * 1024 };

export interface EntryPlace {
  shelf: string;
  key: string;
}

/** Every method that writes needs the caller to hold a transaction. */
export class EarlierEntries {
  readonly #database: Database;

  constructor(database: Database) {
    this.#database = database;
  }

  keysOf(shelf: string): string[] {
    const rows = this.#database
      .prepare('SELECT DISTINCT key FROM earlier_entries WHERE shelf = ?')
      .all(shelf);
    return (rows as { key: string }[]).map(({ key }) => key);
  }

  /** The most recently used first. */
  rowsAt({ shelf, key }: EntryPlace): StoredRow[] {
    return this.#database
      .prepare('SELECT body, sum FROM earlier_entries WHERE shelf = ? AND key = ? ORDER BY id DESC')
      .all(shelf, key) as StoredRow[];
  }

  add(
    { shelf, key }: EntryPlace,
    identity: string,
    groupIds: readonly number[],
    { body, sum }: StoredRow,
  ): void {
    this.#database
      .prepare('INSERT OR REPLACE INTO earlier_entries VALUES (NULL, ?, ?, ?, ?, ?, ?)')
      .run(shelf, key, identity, JSON.stringify(groupIds), body, sum);
    this.#database
      .prepare(
        'DELETE FROM earlier_entries WHERE id IN (SELECT id FROM earlier_entries WHERE shelf = ? AND key = ? ORDER BY id DESC LIMIT -1 OFFSET ?)',
      )
      .run(shelf, key, MOST_EARLIER.ofOneKey);
  }

  /** Drops one entry of a key or, without an identity, all of them. */
  drop({ shelf, key }: EntryPlace, identity?: string): void {
    this.#database
      .prepare('DELETE FROM earlier_entries WHERE shelf = ? AND key = ? AND identity = coalesce(?, identity)')
      .run(shelf, key, identity ?? null);
  }

  /** Drops what exceeds the limits for the whole store, and gives the ids of the input groups that the rest needs. */
  trim(): number[] {
    this.#database
      .prepare(
        `DELETE FROM earlier_entries WHERE id IN (SELECT id FROM (
          SELECT id, count(*) OVER newer AS entries, sum(octet_length(body)) OVER newer AS bytes
          FROM earlier_entries WINDOW newer AS (ORDER BY id DESC)
        ) WHERE entries > ? OR bytes > ?)`,
      )
      .run(MOST_EARLIER.inAll, MOST_EARLIER.bytes);
    const rows = this.#database
      .prepare(
        'SELECT DISTINCT value FROM (SELECT DISTINCT group_ids FROM earlier_entries), json_each(group_ids)',
      )
      .all();
    return (rows as { value: number }[]).map(({ value }) => value);
  }
}
