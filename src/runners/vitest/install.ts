import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import type { RunnerInstall } from '../contract.ts';
import { findPackage, runnerPackage, versionOf } from '../packages.ts';

const OLDEST_MAJOR = 4;
/** The packages that run inside a test or transform it. Vitest 5 bundles most of them. */
const PARTS = [
  '@vitest/runner',
  '@vitest/expect',
  '@vitest/snapshot',
  '@vitest/spy',
  '@vitest/mocker',
  'chai',
  'vite',
];

export function findInstall(workspaceFolder: string): RunnerInstall {
  const folder = runnerPackage('Vitest', 'vitest', workspaceFolder);
  const version = versionOf(folder);
  const needs = Number.parseInt(version, 10) >= OLDEST_MAJOR ? undefined : 'Vitest 4.1 or later';
  const contents = (): string[] =>
    [folder, ...PARTS.flatMap((name) => findPackage(name, folder) ?? [])].flatMap(scriptsOf);
  return { label: `Vitest ${version}`, folder, needs, contents };
}

function scriptsOf(folder: string): string[] {
  const built = existsSync(join(folder, 'dist')) ? 'dist' : '.';
  const names = readdirSync(join(folder, built), { recursive: built === 'dist', encoding: 'utf8' });
  const scripts = names.filter((name) => name.endsWith('.js')).toSorted();
  return [join(folder, 'package.json'), ...scripts.map((name) => join(folder, built, name))];
}
