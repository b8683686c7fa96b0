import { createHash } from 'node:crypto';
import { readdirSync, readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';

/** The path of a built file that runs in a process of its own, such as `vitest-worker.js`. */
export function entryPath(name: string): string {
  return createRequire(import.meta.url).resolve(`#dist/${name}`);
}

/** Stands for the version of Redproof, and also tells two builds of one version apart. */
export function buildDigest(): string {
  const folder = dirname(entryPath('cli.js'));
  const hash = createHash('sha1');
  for (const name of readdirSync(folder).toSorted()) {
    if (/\.c?js$/.test(name)) hash.update(readFileSync(join(folder, name)));
  }
  return hash.digest('hex');
}
