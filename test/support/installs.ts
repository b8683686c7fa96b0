import { execSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';

/** Each is a folder of `test/installs` with a manifest and a lockfile. */
export const INSTALLS = {
  vitest3: { leastNode: 20 },
  vitest4: { leastNode: 20 },
  vitest5: { leastNode: 22 },
  /** Vitest with its Playwright provider, and TypeScript 5. */
  browser4: { leastNode: 20 },
  /** The same with TypeScript 7. */
  browser5: { leastNode: 22 },
  jest29: { leastNode: 20 },
  /** With ts-jest and @swc/jest. */
  jest30: { leastNode: 20 },
  mocha10: { leastNode: 20 },
  /** With chai, should, tsx and ts-node. */
  mocha12: { leastNode: 20 },
  /** With happy-dom. */
  bun: { leastNode: 20 },
  /** Versions of Jest and Vitest that get the slow way. */
  old: { leastNode: 20 },
  /** With the assertion libraries that people use under node:test. */
  tsx: { leastNode: 20 },
};

export type InstallName = keyof typeof INSTALLS;

/** For `describe.each`, with `describe.skipIf(!usable(runner))` inside, so that what cannot run shows as skipped. */
export const VITESTS: InstallName[] = ['vitest3', 'vitest4', 'vitest5'];

export function usable(name: InstallName): boolean {
  return Number.parseInt(process.versions.node) >= INSTALLS[name].leastNode;
}

export function installFolder(name: InstallName): string {
  return join(import.meta.dirname, '../installs', name);
}

/** Installs a runner unless its lockfile is installed already. */
export function install(name: InstallName): void {
  const folder = installFolder(name);
  const stamp = join(folder, 'node_modules/.lockfile-digest');
  const digest = createHash('sha256')
    .update(readFileSync(join(folder, 'package-lock.json')))
    .digest('hex');
  if (existsSync(stamp) && readFileSync(stamp, 'utf8') === digest) return;
  execSync('npm ci --include=dev --ignore-scripts --no-audit --no-fund', {
    cwd: folder,
    stdio: ['ignore', 'ignore', 'inherit'],
  });
  writeFileSync(stamp, digest);
}
