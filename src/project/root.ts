// Finds the project's root folder.
import { existsSync, statSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { Refusal } from '../model/refusal.ts';
import { realPath } from './paths.ts';

export const SETTINGS_FILE = 'redproof.json';

const MARKERS = [SETTINGS_FILE, '.git', 'package.json'];

/** The real path of the project's root: the one given, else the nearest folder upward with the strongest marker. */
export function findRoot(cwd: string, given?: string): string {
  const start = realFolder(resolve(cwd, given ?? '.'));
  if (given !== undefined) return start;
  for (const marker of MARKERS) {
    const root = nearestWith(start, marker);
    if (root) return root;
  }
  throw new Refusal(
    'no-project',
    `There is no ${SETTINGS_FILE}, git repository or package.json in or above ${start}.`,
    'Run Redproof inside a project, or name one with --root.',
  );
}

function nearestWith(folder: string, marker: string): string | undefined {
  if (existsSync(join(folder, marker))) return folder;
  return dirname(folder) === folder ? undefined : nearestWith(dirname(folder), marker);
}

function realFolder(path: string): string {
  if (existsSync(path) && statSync(path).isDirectory()) return realPath(path);
  throw new Refusal('no-project', `There is no folder ${path}.`, 'Give --root the folder of your project.');
}
