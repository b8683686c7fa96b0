import { existsSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { Refusal } from '../../model/refusal.ts';
import { realPath } from '../../project/paths.ts';
import { findPnpPackage, pnpPackageAt } from './pnp-packages.ts';

/** The real folder of the package that code in `from` gets by that name. */
export function findPackage(name: string, from: string): string | undefined {
  const folder = join(from, 'node_modules', name);
  if (existsSync(join(folder, 'package.json'))) return realPath(folder);
  return dirname(from) === from ? undefined : findPackage(name, dirname(from));
}

export function versionOf(folder: string): string {
  const known = pnpPackageAt(folder);
  if (known) return known.version;
  const { version } = JSON.parse(readFileSync(join(folder, 'package.json'), 'utf8')) as { version?: unknown };
  return String(version);
}

export function isAtLeast(version: string, least: string): boolean {
  return version.localeCompare(least, 'en', { numeric: true }) >= 0;
}

/** The folder of a runner's own package. Throws a `Refusal` if it is not installed. */
export function runnerPackage(title: string, name: string, workspaceFolder: string): string {
  const folder = findPnpPackage(name, workspaceFolder)?.folder ?? findPackage(name, workspaceFolder);
  if (folder) return folder;
  throw new Refusal(
    'runner-not-installed',
    `The tests use ${title}, but the package ${name} is not installed.`,
    "Install the project's dependencies; Redproof never installs a runner.",
  );
}
