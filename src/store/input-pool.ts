import { crc32 } from 'node:zlib';
import type { Input } from '../model/record.ts';
import { rowOf, valueOf, valuesOf, type StoredRow } from './row.ts';
import type { Database, Statement, Value } from './sqlite.ts';

/** Inputs that several records share, as one object. */
export type InputGroup = readonly Input[];

const MEAN_GROUP_SIZE = 64;

type Table = 'inputs' | 'input_groups';

/**
 * Stores each input once, and each group of inputs once. Where an index file re-exports everything,
 * every test file loads every module, so plain lists would grow with tests times modules.
 */
export class InputPool {
  readonly #database: Database;
  readonly #insertInput: Statement;
  readonly #insertGroup: Statement;
  /** The id of each row, by its JSON text. */
  readonly #ids = new Map<string, number>();
  #kept = new WeakMap<readonly Input[], number[]>();
  readonly #groups = new Map<number, InputGroup>();
  readonly #inputs = new Map<number, Input>();
  /** The shelves for which groups have been read. */
  readonly #shelves = new Set<string>();

  constructor(database: Database) {
    this.#database = database;
    // Writing a row again mends one that was damaged.
    this.#insertInput = database.prepare(
      'INSERT INTO inputs (body, sum, digest) VALUES (?, ?, ?) ON CONFLICT (body) DO UPDATE SET sum = excluded.sum RETURNING id',
    );
    this.#insertGroup = database.prepare(
      'INSERT INTO input_groups (body, sum) VALUES (?, ?) ON CONFLICT (body) DO UPDATE SET sum = excluded.sum RETURNING id',
    );
  }

  /** Stores a record's inputs, and gives the ids of their groups. The caller holds a transaction. */
  keep(inputs: readonly Input[]): number[] {
    const ids =
      this.#kept.get(inputs) ??
      grouped(inputs).map((group) => {
        const members = group.map((input) => this.#idOf(this.#insertInput, input, input.digest));
        return this.#idOf(this.#insertGroup, members);
      });
    this.#kept.set(inputs, ids);
    return ids;
  }

  /**
   * Reads these groups, unless they have been read. The first call for a shelf names it, so that a daemon can
   * remember those rows.
   */
  load(groupIds: readonly number[], shelf?: string): void {
    const missing = [...new Set(groupIds)].filter((id) => !this.#groups.has(id));
    if (missing.length === 0) return;
    const isFirst = shelf !== undefined && this.#shelves.size < this.#shelves.add(shelf).size;
    const groups = this.#read<number[]>('input_groups', missing, isFirst ? shelf : undefined);
    const unread = [...new Set([...groups.values()].flat())].filter((id) => !this.#inputs.has(id));
    for (const [id, input] of this.#read<Input>('inputs', unread, isFirst ? shelf : undefined))
      this.#inputs.set(id, input);
    for (const [id, members] of groups) {
      const group = members.map((member) => this.#inputs.get(member));
      if (group.every((input) => input !== undefined)) this.#groups.set(id, group);
    }
  }

  /** A group that `load` was given. Undefined if the group or one of its inputs is lost or damaged. */
  group(id: number): InputGroup | undefined {
    return this.#groups.get(id);
  }

  variables(): Input[] {
    const rows = this.#database
      .prepare(`SELECT body, sum FROM inputs WHERE body GLOB '{"kind":"variable*'`)
      .all();
    return (rows as StoredRow[]).flatMap((row) => valueOf<Input>(row) ?? []);
  }

  /** Deletes all but these groups and their inputs. The caller holds a transaction. */
  keepOnly(groupIds: ReadonlySet<number>): void {
    this.#deleteAllBut('input_groups', groupIds);
    const groups = this.#read<number[]>('input_groups', [...groupIds]);
    this.#deleteAllBut('inputs', new Set([...groups.values()].flat()));
    this.forget();
  }

  /** Clears the caches. Call this when rows may be gone, as after a rollback. */
  forget(): void {
    this.#ids.clear();
    this.#kept = new WeakMap();
    this.#groups.clear();
    this.#inputs.clear();
  }

  #idOf(insert: Statement, value: Input | number[], ...more: Value[]): number {
    const known = this.#ids.get(JSON.stringify(value));
    if (known !== undefined) return known;
    const { body, sum } = rowOf(value);
    const { id } = insert.get(body, sum, ...more) as { id: number };
    this.#ids.set(body, id);
    return id;
  }

  #read<T>(table: Table, ids: readonly number[], shelf?: string): Map<number, T> {
    const rows = this.#database
      .prepare(`SELECT id, body, sum FROM ${table} WHERE id IN (SELECT value FROM json_each(?))`)
      .all(JSON.stringify(ids)) as (StoredRow & { id: number })[];
    const values =
      shelf === undefined ? rows.map((row) => valueOf<T>(row)) : valuesOf<T>(`${table} of ${shelf}`, rows);
    return new Map(
      rows.flatMap(({ id }, at) => (values[at] === undefined ? [] : [[id, values[at]] as const])),
    );
  }

  #deleteAllBut(table: Table, ids: ReadonlySet<number>): void {
    this.#database
      .prepare(`DELETE FROM ${table} WHERE id NOT IN (SELECT value FROM json_each(?))`)
      .run(JSON.stringify([...ids]));
  }
}

/**
 * Splits inputs into groups. Whether a group ends at an input depends only on that input's key, so
 * records that differ in one input share their other groups.
 */
function grouped(inputs: readonly Input[]): Input[][] {
  const sorted = inputs.toSorted((a, b) => compare(a.kind, b.kind) || compare(a.key, b.key));
  const groups: Input[][] = [];
  let start = 0;
  for (const [index, { kind, key }] of sorted.entries()) {
    if (sorted[index + 1]?.kind === kind && crc32(key) % MEAN_GROUP_SIZE !== 0) continue;
    groups.push(sorted.slice(start, index + 1));
    start = index + 1;
  }
  return groups;
}

function compare(a: string, b: string): number {
  return a < b ? -1 : Number(a > b);
}
