import { crc32 } from 'node:zlib';

/** A value as JSON with its checksum. SQLite notices damage to its own structures, but not to a value. */
export interface Row {
  body: string;
  sum: number;
}

export function rowOf(value: unknown): Row {
  const body = JSON.stringify(value);
  return { body, sum: crc32(body) };
}

/** The value that was stored, or nothing if the row has been damaged. */
export function valueOf<T>({ body, sum }: Row): T | undefined {
  return typeof body === 'string' && crc32(body) === sum ? (JSON.parse(body) as T) : undefined;
}
