import { join } from 'node:path';
import picomatch from 'picomatch';
import { projectFiles } from '../project/files.ts';
import { kindOf } from '../project/real-file.ts';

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
    return projectFiles(root, stateDir, pattern).filter((file) => file.endsWith('.defects.json'));
  const matches = picomatch(pattern, { dot: true });
  return projectFiles(root, stateDir, picomatch.scan(pattern, { unescape: true }).base || '.').filter(
    (file) => matches(file),
  );
}
