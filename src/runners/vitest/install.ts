import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { RunnerInstall } from '../contract.ts';
import { findPackage, isAtLeast, runnerPackage, versionOf } from '../shared/packages.ts';
import { asPnpInstall } from '../shared/pnp-packages.ts';

/** The packages that run inside a test or transform it. Vitest 5 bundles most of them. */
const PARTS = [
  '@vitest/runner',
  '@vitest/expect',
  '@vitest/snapshot',
  '@vitest/spy',
  '@vitest/mocker',
  'chai',
  'vite',
  'vite-node',
];

export function findInstall(workspaceFolder: string): RunnerInstall {
  const folder = runnerPackage('Vitest', 'vitest', workspaceFolder);
  const version = versionOf(folder);
  const needs = isAtLeast(version, '1') ? undefined : 'Vitest 1 or later';
  const basics = { label: `Vitest ${version}`, folder, needs };
  const underPnp = asPnpInstall(basics);
  if (underPnp) return underPnp;
  const vite = findPackage('vite', folder);
  const isRecent = isAtLeast(version, '3.2') && (!vite || isAtLeast(versionOf(vite), '6'));
  const fastNeeds = isRecent
    ? firstReleasesNeed(folder, version)
    : 'Vitest 3.2 or later, with Vite 6 or later';
  const contents = (): string[] =>
    [folder, ...PARTS.flatMap((name) => findPackage(name, folder) ?? [])].flatMap(scriptsOf);
  return { ...basics, fastNeeds, contents };
}

/** The first releases of Vitest 4 cannot set up an environment apart from a run, which a warm worker must. */
function firstReleasesNeed(folder: string, version: string): string | undefined {
  const isFirst =
    version.startsWith('4.0.') &&
    !readFileSync(join(folder, 'dist', 'worker.js'), 'utf8').includes('setupEnvironment');
  return isFirst ? 'Vitest 4.1 or later' : undefined;
}

function scriptsOf(folder: string): string[] {
  const built = existsSync(join(folder, 'dist')) ? 'dist' : '.';
  const names = readdirSync(join(folder, built), { recursive: built === 'dist', encoding: 'utf8' });
  const scripts = names.filter((name) => /\.m?js$/.test(name)).toSorted();
  return [join(folder, 'package.json'), ...scripts.map((name) => join(folder, built, name))];
}
