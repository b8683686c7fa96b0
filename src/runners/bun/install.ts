// Finds the Bun that a workspace's test script would start: that of its package `bun`, or else the one on the PATH.
import { spawnSync } from 'node:child_process';
import { readFileSync, statSync } from 'node:fs';
import { delimiter, dirname, join } from 'node:path';
import { Refusal } from '../../model/refusal.ts';
import { realPath } from '../../project/paths.ts';
import type { RunnerInstall } from '../contract.ts';
import { findPackage, isAtLeast } from '../shared/packages.ts';
import { tooOld } from '../shared/refusals.ts';

const OLDEST = '1.5';
const PROGRAM = process.platform === 'win32' ? 'bun.exe' : 'bun';
/** A smaller file is a script that stands in for Bun, as one of the package does until its install script has run. */
const LEAST_PROGRAM_BYTES = 1024 * 1024;

/** By the path of the program and the time of its last change. */
const versions = new Map<string, string | undefined>();

export function findInstall(workspaceFolder: string): RunnerInstall {
  for (const program of [...programsOfPackage(workspaceFolder), ...programsOnPath()]) {
    const version = versionAt(program);
    if (version === undefined) continue;
    if (isAtLeast(version, OLDEST))
      return { label: `Bun ${version}`, folder: dirname(program), program, contents: () => [] };
    throw tooOld('Bun', version, OLDEST);
  }
  throw new Refusal(
    'runner-not-installed',
    'The tests use Bun, but there is no package bun in the project and no program bun on the PATH.',
    'Install Bun; Redproof never installs a runner.',
  );
}

/** The package's install script moves the program out of the package for this platform, which holds it until then. */
function programsOfPackage(workspaceFolder: string): string[] {
  const folder = findPackage('bun', workspaceFolder);
  if (!folder) return [];
  const { optionalDependencies = {} } = JSON.parse(readFileSync(join(folder, 'package.json'), 'utf8')) as {
    optionalDependencies?: object;
  };
  const platforms = Object.keys(optionalDependencies).flatMap((name) => findPackage(name, folder) ?? []);
  return [join(folder, 'bin', 'bun.exe'), ...platforms.map((one) => join(one, 'bin', PROGRAM))].filter(
    (path) => (statSync(path, { throwIfNoEntry: false })?.size ?? 0) > LEAST_PROGRAM_BYTES,
  );
}

function programsOnPath(): string[] {
  return (process.env['PATH'] ?? '').split(delimiter).map((folder) => join(folder, PROGRAM));
}

/** Nothing if there is no such program, or it does not run on this machine. */
function versionAt(program: string): string | undefined {
  let key: string;
  try {
    key = `${realPath(program)} ${statSync(program).mtimeMs}`;
  } catch {
    return undefined;
  }
  if (!versions.has(key)) {
    const { status, stdout } = spawnSync(program, ['--version'], { encoding: 'utf8', windowsHide: true });
    versions.set(key, status === 0 ? stdout.trim() : undefined);
  }
  return versions.get(key);
}
