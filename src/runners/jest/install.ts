import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import type { RunnerInstall } from '../contract.ts';
import { findPackage, runnerPackage, versionOf } from '../shared/packages.ts';
import { asPnpInstall } from '../shared/pnp-packages.ts';

const OLDEST_FAST = 29;
const OLDEST_SLOW = 26;
/** The packages that run inside a test or load it, each found from the one before. */
const CHAIN = ['@jest/core', 'jest-runner', 'jest-runtime', '@jest/transform'];
const TEST_CHAIN = ['@jest/core', 'jest-config', 'jest-circus', '@jest/expect', 'jest-snapshot', 'expect'];

export function findInstall(workspaceFolder: string): RunnerInstall {
  const folder = runnerPackage('Jest', 'jest', workspaceFolder);
  const version = versionOf(folder);
  const contents = (): string[] =>
    [...new Set([CHAIN, TEST_CHAIN].flatMap((chain) => foldersOf(folder, chain)))].flatMap(scriptsOf);
  const lacking = (major: number): string | undefined =>
    Number.parseInt(version, 10) < major ? `Jest ${major} or later` : undefined;
  const [fastNeeds, needs] = [lacking(OLDEST_FAST), lacking(OLDEST_SLOW)];
  const install = { label: `Jest ${version}`, folder, contents, fastNeeds, needs };
  return asPnpInstall(install) ?? install;
}

function foldersOf(from: string, [name, ...rest]: string[]): string[] {
  const folder = name === undefined ? undefined : findPackage(name, from);
  return folder === undefined ? [] : [folder, ...foldersOf(folder, rest)];
}

function scriptsOf(folder: string): string[] {
  const names = readdirSync(join(folder, 'build'), { recursive: true, encoding: 'utf8' });
  const scripts = names.filter((name) => name.endsWith('.js')).toSorted();
  return [join(folder, 'package.json'), ...scripts.map((name) => join(folder, 'build', name))];
}
