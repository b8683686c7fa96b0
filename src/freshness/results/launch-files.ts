import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { hasTestSuffix } from '../../model/test-side.ts';
import type { Launch, Workspace } from '../../model/workspace.ts';
import { isUnder } from '../../project/paths.ts';
import type { Check } from '../check/checker.ts';
import { addedTo, type ListedFile, type Listing } from './listing.ts';

/** The test files of one launch of a workspace, as far as they are known without loading its config. */
export interface LaunchFiles {
  /**
   * The launch's key in the store. The key holds its number, because its arguments and
   * variables may hold secrets.
   */
  key: string;
  workspace: Workspace;
  launch: Launch;
  /** Absent until the workspace is first loaded. */
  listing?: Listing;
  /** The freshness of the listing. */
  check?: Check;
  /**
   * The listed files that still exist, and new files that match the patterns. Without a listing,
   * the files that are named like tests.
   */
  files: ListedFile[];
  hasNewFiles: boolean;
}

export function launchKey(workspace: Workspace, launchIndex: number): string {
  return JSON.stringify([workspace.name, launchIndex]);
}

/** Whether the launch's config must be loaded to know which files it collects. */
export function needsListing({ listing, check, hasNewFiles }: LaunchFiles): boolean {
  return !listing || hasNewFiles || check?.freshness !== 'current';
}

export function filesOfLaunch(
  { name }: Workspace,
  listing: Listing | undefined,
  root: string,
  files: readonly string[],
): Pick<LaunchFiles, 'files' | 'hasNewFiles'> {
  if (!listing) {
    const guessed = files.filter((file) => hasTestSuffix(file) && isUnder(name, file));
    return { files: guessed.map((file) => ({ project: '', file, projectFolder: name })), hasNewFiles: false };
  }
  const added = addedTo(listing, root, files);
  const remaining = listing.files.filter(({ file }) => existsSync(join(root, file)));
  return { files: [...remaining, ...added], hasNewFiles: added.length > 0 };
}
