// Refuses a change whose code the clone lacks. Any other missing file is only left out of the arms.
import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { isScript } from '../../model/endings.ts';
import {
  fetchBlobs,
  lacksObjects,
  missingBlobsOf,
  remoteToFetchFrom,
} from '../../project/git/partial-clone.ts';
import { askGit, fields, git } from '../../project/git/program.ts';
import { rootRelative } from '../../project/paths.ts';
import { roleByName } from '../../roles/names.ts';
import type { Change } from './change.ts';
import { isManifest } from './dependencies.ts';
import { changeRoleOf } from './roles.ts';

const MOST_NAMED = 3;

export async function refuseIfCodeIsMissing({ repository, base, fix, differences }: Change): Promise<void> {
  const { root, top } = repository;
  const missing = await Promise.all(
    [base, ...(fix === undefined ? [] : [fix])].map(async (sha) => ({
      sha,
      blobs: await missingBlobsOf(top, sha),
    })),
  );
  if (missing.every(({ blobs }) => blobs.length === 0)) return;
  const changed = new Set(differences.map(({ file }) => file));
  const isLeftOut = await sparseRuleOf(top);
  const isNeeded = (path: string): boolean => {
    const file = rootRelative(root, join(top, path));
    const isCode = isScript(file) || isManifest(file) || file.endsWith('.json');
    if (!changed.has(file)) return isCode && !isLeftOut(path);
    return isCode || changeRoleOf({ file }, roleByName(file)) !== 'docs';
  };
  const lacking = missing
    .map(({ sha, blobs }) => ({ sha, blobs: blobs.filter(({ path }) => isNeeded(path)) }))
    .filter(({ blobs }) => blobs.length > 0);
  if (lacking.length === 0) return;
  const blobs = lacking.flatMap((commit) => commit.blobs);
  const paths = [...new Set(blobs.map(({ path }) => path))];
  const more = paths.length > MOST_NAMED ? ` and ${paths.length - MOST_NAMED} more` : '';
  const commits = lacking.map(({ sha }) => sha);
  throw lacksObjects(
    `${paths.slice(0, MOST_NAMED).join(', ')}${more} as of ${commits.map((sha) => sha.slice(0, 7)).join(' and ')}`,
    fetchBlobs(await remoteToFetchFrom(top), blobs, commits),
  );
}

/** Tells the paths that a sparse checkout leaves out of the working tree, so that the user's tests do without them. */
async function sparseRuleOf(top: string): Promise<(path: string) => boolean> {
  const { stdout } = await askGit(top, ['config', '--bool', 'core.sparseCheckout']);
  if (stdout.toString().trim() !== 'true') return () => false;
  const tagged = fields(await git(top, ['ls-files', '-t', '-z']));
  const skipped = new Set(tagged.flatMap((entry) => (entry.startsWith('S ') ? [entry.slice(2)] : [])));
  return (path) => skipped.has(path) || !existsSync(dirname(join(top, path)));
}
