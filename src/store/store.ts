// The store: keyed entries, each saved with the inputs that it depends on.
import { hash } from 'node:crypto';
import type { Doubt, Input, SealedRecord } from '../model/record.ts';
import { EarlierEntries, type EntryPlace } from './earlier-entries.ts';
import { InputPool, type InputGroup } from './input-pool.ts';
import { Memory } from './memory.ts';
import { rowOf, valueOf, valuesOf, type StoredRow } from './row.ts';
import { inTransaction, resultOf, type Database } from './sqlite.ts';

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

/** The entries of one kind: results, say, or evidence. */
export interface Shelf<Data> {
  /** The latest entry for each key. */
  all(): Map<string, Stored<Data>>;
  /** The keys of the latest entries, and of those that `recall` may find. */
  keys(): Set<string>;
  /**
   * Looks for an entry that `accepts` takes among the earlier entries of a key, and then in the repository's
   * other worktrees. In a store that may be written, that entry becomes the latest.
   */
  recall(key: string, accepts: (stored: Stored<Data>) => boolean): Stored<Data> | undefined;
  /** Writes the entry in one transaction. */
  put(key: string, data: Data, record: SealedRecord): void;
  /** Makes an earlier entry of each latest one whose key `isWanted` rejects. */
  keepOnly(isWanted: (key: string) => boolean): void;
}

interface Body<Data> {
  data: Data;
  groups: number[];
  doubt?: Doubt;
  /** What tells the entry from others with the same key and inputs. */
  label?: string;
  /** The entry comes from a run that was forced, as when something changed that no record holds. */
  isForced?: true;
}

export interface StoreOptions {
  /** The caller holds the lock. */
  mayWrite?: boolean;
  /** Opens the stores of other worktrees. Called at most once. */
  openOthers?: () => Store[];
}

const UNREADABLE: StoredRecord = { groups: [], doubt: { code: 'unreadable' } };

/** An open store. Only the holder of the lock may write to it. */
export class Store {
  readonly memory: Memory;
  readonly #database: Database;
  readonly #options: StoreOptions;
  readonly #pool: InputPool;
  readonly #earlier: EarlierEntries;
  /** By shelf, the keys that have an earlier entry. */
  readonly #earlierKeys = new Map<string, Set<string>>();
  /** Writes that wait for the next transaction. */
  readonly #deferred: (() => void)[] = [];
  #others: Store[] | undefined;
  #isForced: true | undefined;
  #mayHoldGarbage = false;

  constructor(database: Database, options: StoreOptions = {}) {
    this.#database = database;
    this.#options = options;
    this.#pool = new InputPool(database);
    this.#earlier = new EarlierEntries(database);
    this.memory = new Memory(database, (digest) =>
      this.#fromOthers(({ memory }) => memory.fingerprint(digest)),
    );
  }

  /** Of a key's entries with the same inputs only the last is kept, unless `labelOf` tells them apart. */
  shelf<Data>(shelf: string, labelOf?: (data: Data) => string): Shelf<Data> {
    const keep = (key: string, data: Data, { inputs, doubt }: SealedRecord, isForced?: true): void =>
      this.#replace(
        { shelf, key },
        {
          data,
          groups: this.#pool.keep(inputs),
          doubt,
          label: labelOf && shortDigest(labelOf(data)),
          isForced,
        },
      );
    return {
      all: () => {
        if (this.#deferred.length > 0) this.#write(() => undefined);
        const rows = this.#database
          .prepare('SELECT key, body, sum FROM entries WHERE shelf = ?')
          .all(shelf) as (StoredRow & { key: string })[];
        const bodies = valuesOf<Body<Data>>(shelf, rows);
        this.#pool.load(
          bodies.flatMap((body) => body?.groups ?? []),
          shelf,
        );
        return new Map(rows.map(({ key }, at) => [key, this.#unpack(bodies[at])]));
      },
      keys: () => {
        const keys = new Set(this.#keysOf(shelf));
        this.#fromOthers((other) => other.#keysOf(shelf).forEach((key) => keys.add(key)));
        return keys;
      },
      recall: (key, accepts) => {
        const place = { shelf, key };
        const own = this.#find(this.#earlierRowsAt(place), accepts);
        if (own) this.#defer(() => this.#replace(place, { ...own.body, isForced: undefined }));
        if (own) return own.stored;
        const { stored } = this.#fromOthers((other) => other.#find(other.#allRowsAt(place), accepts)) ?? {};
        if (!stored || this.#latestAt(place)?.body?.isForced) return undefined;
        const inputs = stored.record.groups.flat();
        // Asking for a fingerprint copies it into this store.
        for (const { digest, functions } of inputs) if (functions) this.memory.fingerprint(digest);
        this.#defer(() => keep(key, stored.data as Data, { inputs }));
        return stored;
      },
      put: (key, data, record) => this.#write(() => keep(key, data, record, this.#isForced)),
      keepOnly: (isWanted) => {
        const unwanted = this.#latestKeysOf(shelf).filter((key) => !isWanted(key));
        if (unwanted.length > 0) this.#write(() => unwanted.forEach((key) => this.#replace({ shelf, key })));
      },
    };
  }

  /** From now on, each entry that is written outdates all earlier ones of its key, whatever their inputs. */
  markForced(): void {
    this.#isForced = true;
  }

  /** Every variable, or set of variables, that some entry depends on. */
  variables(): Input[] {
    return this.#pool.variables();
  }

  /** Writes what the checker has learnt, and deletes what no entry needs any more. No run may be under way. */
  tidy(exists: (file: string) => boolean): void {
    if (!this.#mayHoldGarbage && !this.memory.hasNews && this.#deferred.length === 0) return;
    const collects = this.#mayHoldGarbage;
    this.#write(() => {
      if (!collects) return;
      const rows = this.#database.prepare('SELECT body, sum FROM entries').all() as StoredRow[];
      const latest = rows.flatMap((row) => valueOf<Body<unknown>>(row)?.groups ?? []);
      this.#pool.keepOnly(new Set([...latest, ...this.#earlier.trim()]));
      this.memory.collect(exists);
    });
    this.#mayHoldGarbage = false;
  }

  /** Makes `body` the latest entry, or leaves none. The caller holds a transaction. */
  #replace(place: EntryPlace, body?: Body<unknown>): void {
    const { shelf, key } = place;
    const { row, body: last } = this.#latestAt(place) ?? {};
    if (row && last && !last.doubt) {
      this.#earlier.add(place, identityOf(last), last.groups, row);
      this.#earlierKeys.get(shelf)?.add(key);
    }
    if (!body)
      return void this.#database.prepare('DELETE FROM entries WHERE shelf = ? AND key = ?').run(shelf, key);
    this.#earlier.drop(place, body.isForced ? undefined : identityOf(body));
    const written = rowOf(body);
    this.#database
      .prepare('INSERT OR REPLACE INTO entries VALUES (?, ?, ?, ?)')
      .run(shelf, key, written.body, written.sum);
  }

  #latestKeysOf(shelf: string): string[] {
    const rows = this.#database.prepare('SELECT key FROM entries WHERE shelf = ?').all(shelf);
    return (rows as { key: string }[]).map(({ key }) => key);
  }

  #keysOf(shelf: string): string[] {
    return [...this.#latestKeysOf(shelf), ...this.#earlier.keysOf(shelf)];
  }

  #latestAt({ shelf, key }: EntryPlace): { row: StoredRow; body?: Body<unknown> } | undefined {
    const row = this.#database
      .prepare('SELECT body, sum FROM entries WHERE shelf = ? AND key = ?')
      .get(shelf, key) as StoredRow | undefined;
    return row && { row, body: valueOf<Body<unknown>>(row) };
  }

  #earlierRowsAt(place: EntryPlace): StoredRow[] {
    const keys = this.#earlierKeys.get(place.shelf) ?? new Set(this.#earlier.keysOf(place.shelf));
    this.#earlierKeys.set(place.shelf, keys);
    return keys.has(place.key) ? this.#earlier.rowsAt(place) : [];
  }

  #allRowsAt(place: EntryPlace): StoredRow[] {
    const latest = this.#latestAt(place);
    return [...(latest ? [latest.row] : []), ...this.#earlierRowsAt(place)];
  }

  #find<Data>(
    rows: readonly StoredRow[],
    accepts: (stored: Stored<Data>) => boolean,
  ): { body: Body<Data>; stored: Stored<Data> } | undefined {
    for (const row of rows) {
      const body = valueOf<Body<Data>>(row);
      this.#pool.load(body?.groups ?? []);
      const stored = this.#unpack(body);
      if (body && accepts(stored)) return { body, stored };
    }
    return undefined;
  }

  /** The first answer of another worktree's store. One that cannot be read has none. */
  #fromOthers<T>(ask: (other: Store) => T | undefined): T | undefined {
    this.#others ??= this.#options.openOthers?.() ?? [];
    for (const other of this.#others) {
      try {
        const answer = ask(other);
        if (answer) return answer;
      } catch (error) {
        if (resultOf(error) === undefined) throw error;
      }
    }
    return undefined;
  }

  #defer(work: () => void): void {
    if (this.#options.mayWrite) this.#deferred.push(work);
  }

  #write(work: () => void): void {
    try {
      inTransaction(this.#database, () => {
        this.memory.write();
        for (const deferred of this.#deferred.splice(0)) deferred();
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

function identityOf({ groups, label = '' }: Body<unknown>): string {
  return shortDigest(`${groups.join()} ${label}`);
}

function shortDigest(text: string): string {
  return hash('sha256', text).slice(0, 24);
}
