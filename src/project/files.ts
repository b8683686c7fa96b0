import { existsSync, readdirSync, readFileSync, type Dirent } from 'node:fs';
import { dirname, join } from 'node:path';
import { memberOf } from './paths.ts';
import { kindOf } from './real-file.ts';

const SKIPPED = new Set(['node_modules', '.git', '.redproof']);

/**
 * The root-relative files at or below `start`, ignored ones too. Lists links to files, and enters
 * no link to a folder: globbing libraries follow both or neither, and the one would loop while
 * the other would hide a file.
 */
export function projectFiles(root: string, stateDir?: string, start = '.'): string[] {
  const files: string[] = [];
  const folders = [start];
  for (const folder of folders) {
    const entries = entriesOf(join(root, folder));
    // A submodule or a nested worktree has a root of its own.
    if (folder !== start && entries.some(({ name }) => name === '.git')) continue;
    for (const entry of entries.filter(({ name }) => !SKIPPED.has(name))) {
      const file = memberOf(root, folder, entry.name);
      if (entry.isDirectory()) {
        if (join(root, file) !== stateDir) folders.push(file);
      } else if (!entry.isSymbolicLink() || kindOf(join(root, file)) !== 'folder') {
        files.push(file);
      }
    }
  }
  return files;
}

/** Empty for a file that is missing or may not be read. */
export function textOf(path: string): string {
  try {
    return readFileSync(path, 'utf8');
  } catch {
    return '';
  }
}

/** Gives nothing for a folder that is missing or may not be listed, such as a database's volume. */
export function entriesOf(folder: string): Dirent[] {
  try {
    return readdirSync(folder, { withFileTypes: true });
  } catch {
    return [];
  }
}

/** The nearest folder, at or above an absolute one, that has an entry of this name. */
export function nearestWith(folder: string, name: string): string | undefined {
  if (existsSync(join(folder, name))) return folder;
  return dirname(folder) === folder ? undefined : nearestWith(dirname(folder), name);
}
