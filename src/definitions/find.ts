import { join } from 'node:path';
import picomatch from 'picomatch';
import { projectFiles } from '../project/files.ts';
import { kindOf } from '../project/real-file.ts';

/**
 * Lists the root-relative files that each pattern matches. A pattern that begins with `!` gives
 * undefined, and excludes files from the other patterns. A pattern that names a folder matches the
 * definition files in it.
 */
export function findDefinitionFiles(
  root: string,
  patterns: readonly string[],
  stateDir?: string,
): (string[] | undefined)[] {
  const isExcluded = exclusionOf(patterns);
  return patterns.map((pattern) =>
    isExclusion(pattern) ? undefined : filesOf(root, pattern, stateDir).filter((file) => !isExcluded(file)),
  );
}

/** Whether the patterns would find a file, which need not exist yet. */
export function definitionMatcher(patterns: readonly string[]): (file: string) => boolean {
  const wanted = patterns.filter((pattern) => !isExclusion(pattern));
  const folders = wanted.filter((pattern) => !/\.json[c5]?$/.test(pattern));
  const isIncluded = picomatch([...wanted, ...folders.map((folder) => `${folder}/**/*.defects.json`)], {
    dot: true,
  });
  const isExcluded = exclusionOf(patterns);
  return (file) => isIncluded(file) && !isExcluded(file);
}

function exclusionOf(patterns: readonly string[]): (file: string) => boolean {
  const excluded = patterns.filter(isExclusion).map((pattern) => pattern.slice(1));
  return picomatch(
    excluded.flatMap((pattern) => [pattern, `${pattern}/**`]),
    { dot: true },
  );
}

function isExclusion(pattern: string): boolean {
  return pattern.startsWith('!') && !pattern.startsWith('!(');
}

function filesOf(root: string, pattern: string, stateDir: string | undefined): string[] {
  const kind = kindOf(join(root, pattern));
  if (kind === 'file') return [pattern];
  if (kind === 'folder')
    return projectFiles(root, stateDir, pattern).filter((file) => file.endsWith('.defects.json'));
  const matches = picomatch(pattern, { dot: true });
  return projectFiles(root, stateDir, picomatch.scan(pattern, { unescape: true }).base || '.').filter(
    (file) => matches(file),
  );
}
