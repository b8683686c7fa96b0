import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import type { RunnerInstall } from '../contract.ts';
import { findPackage, runnerPackage, versionOf } from '../shared/packages.ts';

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
  const vite = findPackage('vite', folder);
  const isRecent = isAtLeast(version, '3.2') && (!vite || isAtLeast(versionOf(vite), '6'));
  const needs = isRecent ? undefined : 'Vitest 3.2 or later, with Vite 6 or later';
  const contents = (): string[] =>
    [folder, ...PARTS.flatMap((name) => findPackage(name, folder) ?? [])].flatMap(scriptsOf);
  return { label: `Vitest ${version}`, folder, needs, contents };
}

function isAtLeast(version: string, least: string): boolean {
  return version.localeCompare(least, 'en', { numeric: true }) >= 0;
}

function scriptsOf(folder: string): string[] {
  const built = existsSync(join(folder, 'dist')) ? 'dist' : '.';
  const names = readdirSync(join(folder, built), { recursive: built === 'dist', encoding: 'utf8' });
  const scripts = names.filter((name) => /\.m?js$/.test(name)).toSorted();
  return [join(folder, 'package.json'), ...scripts.map((name) => join(folder, built, name))];
}
