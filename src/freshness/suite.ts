import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { hasTestSuffix } from '../model/test-side.ts';
import type { Launch, Workspace } from '../model/workspace.ts';
import { isUnder } from '../project/paths.ts';
import type { Check } from './checker.ts';
import { addedTo, type ListedFile, type Listing } from './listing.ts';

/** The test files of one launch of a workspace, as far as they are known without loading its config. */
export interface Suite {
  /** Its key in the store. The launch goes by its number there, as its words and variables may hold secrets. */
  key: string;
  workspace: Workspace;
  launch: Launch;
  /** Absent until the workspace is first loaded. */
  listing?: Listing;
  /** Of what the listing depends on. */
  check?: Check;
  /** Those listed that still exist, and new ones that the patterns match. Without a listing, a guess by name. */
  files: ListedFile[];
  hasNewFiles: boolean;
}

export function suiteKey(workspace: Workspace, launchIndex: number): string {
  return JSON.stringify([workspace.name, launchIndex]);
}

/** Whether only loading its config can tell what it collects. */
export function needsListing({ listing, check, hasNewFiles }: Suite): boolean {
  return !listing || hasNewFiles || check?.freshness !== 'current';
}

export function filesOfSuite(
  { name }: Workspace,
  listing: Listing | undefined,
  root: string,
  files: readonly string[],
): Pick<Suite, 'files' | 'hasNewFiles'> {
  if (!listing) {
    const guessed = files.filter((file) => hasTestSuffix(file) && isUnder(name, file));
    return { files: guessed.map((file) => ({ project: '', file, projectFolder: name })), hasNewFiles: false };
  }
  const added = addedTo(listing, root, files);
  const remaining = listing.files.filter(({ file }) => existsSync(join(root, file)));
  return { files: [...remaining, ...added], hasNewFiles: added.length > 0 };
}
