import { readdirSync, type Dirent } from 'node:fs';
import { join, posix } from 'node:path';
import picomatch from 'picomatch';
import { kindOf } from '../project/real-file.ts';

const SKIPPED = new Set(['node_modules', '.git', '.redproof']);

/**
 * The root-relative files of each pattern. A pattern that begins with `!` has none and takes files away
 * from all the others. One that names a folder stands for the definition files in it.
 */
export function findDefinitionFiles(
  root: string,
  patterns: readonly string[],
  stateDir?: string,
): (string[] | undefined)[] {
  const widened = (pattern: string): string[] => [pattern, `${pattern}/**`];
  const isExcluded = picomatch(
    patterns.filter(isExclusion).flatMap((pattern) => widened(pattern.slice(1))),
    { dot: true },
  );
  return patterns.map((pattern) =>
    isExclusion(pattern) ? undefined : filesOf(root, pattern, stateDir).filter((file) => !isExcluded(file)),
  );
}

function isExclusion(pattern: string): boolean {
  return pattern.startsWith('!') && !pattern.startsWith('!(');
}

function filesOf(root: string, pattern: string, stateDir: string | undefined): string[] {
  const kind = kindOf(join(root, pattern));
  if (kind === 'file') return [pattern];
  if (kind === 'folder')
    return walk(root, pattern, stateDir).filter((file) => file.endsWith('.defects.json'));
  const matches = picomatch(pattern, { dot: true });
  return walk(root, picomatch.scan(pattern, { unescape: true }).base || '.', stateDir).filter((file) =>
    matches(file),
  );
}

/**
 * Lists links to files, and enters no link to a folder. Globbing libraries follow both or neither,
 * and the one would loop while the other would hide a definition file.
 */
function walk(root: string, start: string, stateDir: string | undefined): string[] {
  const files: string[] = [];
  const folders = [start];
  for (const folder of folders) {
    const entries = entriesOf(join(root, folder));
    // The definitions of a submodule or a nested worktree are relative to another root.
    if (folder !== start && entries.some(({ name }) => name === '.git')) continue;
    for (const entry of entries.filter(({ name }) => !SKIPPED.has(name))) {
      const file = posix.join(folder, entry.name);
      if (entry.isDirectory()) {
        if (join(root, file) !== stateDir) folders.push(file);
      } else if (!entry.isSymbolicLink() || kindOf(join(root, file)) !== 'folder') {
        files.push(file);
      }
    }
  }
  return files;
}

/** A folder that may not be listed, such as a database's volume, holds no definitions of this user's. */
function entriesOf(folder: string): Dirent[] {
  try {
    return readdirSync(folder, { withFileTypes: true });
  } catch {
    return [];
  }
}
