// Finds the project's root folder.
import { existsSync, statSync } from 'node:fs';
import { resolve } from 'node:path';
import { Refusal } from '../model/refusal.ts';
import { nearestWith } from './files.ts';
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

function realFolder(path: string): string {
  if (existsSync(path) && statSync(path).isDirectory()) return realPath(path);
  throw new Refusal('no-project', `There is no folder ${path}.`, 'Give --root the folder of your project.');
}
