import { readFileSync } from 'node:fs';
import { entryPath } from '../../src/process/entry.ts';

/** A JSON Schema as the build has written it. */
export function shippedSchema(name: string): object {
  return JSON.parse(readFileSync(entryPath(`schemas/${name}.json`), 'utf8')) as object;
}
