// What a session lists for a runner that has no projects of its own.
import type { TestPatterns } from '../../model/record.ts';
import { rootRelative, staysInside } from '../../project/paths.ts';
import type { CollectedFile } from '../contract.ts';

/** The test files at these absolute paths, in their order. Those outside the root are left out. */
export function collectedFiles(root: string, workspace: string, paths: readonly string[]): CollectedFile[] {
  return paths
    .map((path) => ({ workspace, project: '', file: rootRelative(root, path), projectFolder: workspace }))
    .filter(({ file }) => staysInside(file));
}

/** Globs that are relative to the workspace. */
export interface Globs {
  include: string[];
  exclude: string[];
}

export function testPatternsOf(
  workspace: string,
  { include, exclude }: Globs,
  filters: string[] = [],
): TestPatterns {
  return {
    project: '',
    folder: workspace,
    include: include.map((glob) => ({ glob })),
    exclude: exclude.map((glob) => ({ glob })),
    filters,
  };
}
