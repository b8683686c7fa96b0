import { join } from 'node:path';
import picomatch from 'picomatch';
import { projectFiles } from '../project/files.ts';
import { covering } from '../project/matching.ts';
import { isExclusion, splitPatterns } from '../project/patterns.ts';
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
  const isExcluded = covering(splitPatterns(patterns).exclude);
  return patterns.map((pattern) =>
    isExclusion(pattern) ? undefined : filesOf(root, pattern, stateDir).filter((file) => !isExcluded(file)),
  );
}

/** Whether the patterns would find a file, which need not exist yet. */
export function definitionMatcher(patterns: readonly string[]): (file: string) => boolean {
  const { include, exclude } = splitPatterns(patterns);
  const folders = include.filter((pattern) => !/\.json[c5]?$/.test(pattern));
  const isIncluded = picomatch([...include, ...folders.map((folder) => `${folder}/**/*.defects.json`)], {
    dot: true,
  });
  const isExcluded = covering(exclude);
  return (file) => isIncluded(file) && !isExcluded(file);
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
