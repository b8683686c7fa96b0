import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';

let digest: string | undefined;

/** The path of a built file that runs in a process of its own, such as `vitest-worker.js`. */
export function entryPath(name: string): string {
  return createRequire(import.meta.url).resolve(`#dist/${name}`);
}

/** Stands for the version of Redproof, and also tells two builds of one version apart. */
export function buildDigest(): string {
  return (digest ??= readFileSync(entryPath('digest.txt'), 'utf8'));
}
