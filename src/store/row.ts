import { crc32 } from 'node:zlib';

/** A value as JSON with its checksum. SQLite notices damage to its own structures, but not to a value. */
export interface StoredRow {
  body: string;
  sum: number;
}

export function rowOf(value: unknown): StoredRow {
  const body = JSON.stringify(value);
  return { body, sum: crc32(body) };
}

/** The value that was stored, or nothing if the row has been damaged. */
export function valueOf<T>({ body, sum }: StoredRow): T | undefined {
  return typeof body === 'string' && crc32(body) === sum ? (JSON.parse(body) as T) : undefined;
}

type Read = Map<number, { body: string; value: unknown }>;

/** The rows of the last read, by table or shelf and then by checksum. */
let lastRead: Map<string, Read> | undefined;

/**
 * Turns on a cache, so that an unchanged row gives the same object as at the last read. Use it only
 * in a process that reads the store often and gives those objects to no caller who could change
 * them.
 */
export function rememberRows(): void {
  lastRead ??= new Map();
}

/** The values of all the rows of one table or shelf. */
export function valuesOf<T>(kind: string, rows: readonly StoredRow[]): (T | undefined)[] {
  const [before, now] = [lastRead?.get(kind), new Map() as Read];
  lastRead?.set(kind, now);
  return rows.map((row) => {
    const known = before?.get(row.sum);
    const read = known?.body === row.body ? known : { body: row.body, value: valueOf<T>(row) };
    now.set(row.sum, read);
    return read.value as T | undefined;
  });
}
