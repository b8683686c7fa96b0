// The store: keyed entries, each saved with the inputs that it depends on.
import type { Doubt, Input, SealedRecord } from '../model/record.ts';
import { InputPool, type InputGroup } from './input-pool.ts';
import { Memory } from './memory.ts';
import { rowOf, valueOf, valuesOf, type StoredRow } from './row.ts';
import { inTransaction, type Database } from './sqlite.ts';

/**
 * The inputs of an entry, as read from the store. Equal inputs, and equal groups of them, are one
 * object.
 */
export interface StoredRecord {
  groups: InputGroup[];
  doubt?: Doubt;
}

export interface Stored<Data> {
  /** Absent if the entry is damaged. */
  data?: Data;
  record: StoredRecord;
}

/** The latest entry for each key, of one kind: results, say, or evidence. */
export interface Shelf<Data> {
  all(): Map<string, Stored<Data>>;
  /** Writes the entry in one transaction. */
  put(key: string, data: Data, record: SealedRecord): void;
  /** Deletes each entry whose key `isWanted` rejects. */
  keepOnly(isWanted: (key: string) => boolean): void;
}

interface Body<Data> {
  data: Data;
  groups: number[];
  doubt?: Doubt;
}

const UNREADABLE: StoredRecord = { groups: [], doubt: { code: 'unreadable' } };

/** An open store. Only the holder of the lock may write to it. */
export class Store {
  readonly memory: Memory;
  readonly #database: Database;
  readonly #pool: InputPool;
  #mayHoldGarbage = false;

  constructor(database: Database) {
    this.#database = database;
    this.#pool = new InputPool(database);
    this.memory = new Memory(database);
  }

  shelf<Data>(shelf: string): Shelf<Data> {
    return {
      all: () => {
        const rows = this.#database
          .prepare('SELECT key, body, sum FROM entries WHERE shelf = ?')
          .all(shelf) as (StoredRow & { key: string })[];
        const bodies = valuesOf<Body<Data>>(shelf, rows);
        return new Map(rows.map(({ key }, at) => [key, this.#unpack(bodies[at])]));
      },
      put: (key, data, { inputs, doubt }) =>
        this.#write(() => {
          const { body, sum } = rowOf({ data, groups: this.#pool.keep(inputs), doubt } satisfies Body<Data>);
          this.#database
            .prepare('INSERT OR REPLACE INTO entries VALUES (?, ?, ?, ?)')
            .run(shelf, key, body, sum);
        }),
      keepOnly: (isWanted) => {
        const rows = this.#database.prepare('SELECT key FROM entries WHERE shelf = ?').all(shelf) as {
          key: string;
        }[];
        const unwanted = rows.filter(({ key }) => !isWanted(key));
        if (unwanted.length === 0) return;
        const drop = this.#database.prepare('DELETE FROM entries WHERE shelf = ? AND key = ?');
        this.#write(() => unwanted.forEach(({ key }) => drop.run(shelf, key)));
      },
    };
  }

  /** Every input that some entry has. */
  inputs(): Input[] {
    return this.#pool.all();
  }

  /** Writes what the checker has learnt, and deletes what no entry needs any more. No run may be under way. */
  tidy(exists: (file: string) => boolean): void {
    if (!this.#mayHoldGarbage && !this.memory.hasNews) return;
    const collects = this.#mayHoldGarbage;
    this.#write(() => {
      if (!collects) return;
      const rows = this.#database.prepare('SELECT body, sum FROM entries').all() as StoredRow[];
      this.#pool.keepOnly(new Set(rows.flatMap((row) => valueOf<Body<unknown>>(row)?.groups ?? [])));
      this.memory.collect(exists);
    });
    this.#mayHoldGarbage = false;
  }

  #write(work: () => void): void {
    try {
      inTransaction(this.#database, () => {
        this.memory.write();
        work();
      });
      this.#mayHoldGarbage = true;
    } catch (error) {
      this.#pool.forget();
      throw error;
    }
  }

  #unpack<Data>(body: Body<Data> | undefined): Stored<Data> {
    if (!body) return { record: UNREADABLE };
    const groups = body.groups.map((id) => this.#pool.group(id));
    const whole = groups.every((group) => group !== undefined);
    return { data: body.data, record: whole ? { groups, doubt: body.doubt } : UNREADABLE };
  }
}
