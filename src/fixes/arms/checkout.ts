// Writes a commit, with some changed files over it, into a temporary folder.
import { copyFileSync, cpSync, existsSync, lstatSync, mkdirSync, readlinkSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { remove } from '../../process/held-files.ts';
import { differencesFrom, type Difference } from '../../project/git/differences.ts';
import { fetchLfsFile, lfsObjectsOf, replacePointer } from '../../project/git/lfs.ts';
import { fetchBlobs, missingBlobsOf, remoteToFetchFrom } from '../../project/git/partial-clone.ts';
import { fields, git } from '../../project/git/program.ts';
import { findCommit } from '../../project/git/repository.ts';
import { link } from '../../project/links.ts';

export interface Destination {
  folder: string;
  /** A path outside the repository for git's index. */
  index: string;
}

/** A file that a checkout leaves out, or has only the LFS pointer of, because its content was never fetched. */
export interface LackingFile {
  file: string;
  /** The command that fetches it. */
  fetch: string;
}

/**
 * Writes a commit of the repository at `top` into an empty folder, submodules included, with some
 * differences from it applied. Their paths are relative to `top`, and content without an id is
 * taken from disk. Git uses an index of its own, so it records nothing, and unlike `git archive`
 * it leaves out no file that the clone has. Gives those that it lacks.
 */
export async function checkOut(
  top: string,
  sha: string,
  { folder, index }: Destination,
  overlay: readonly Difference[] = [],
): Promise<LackingFile[]> {
  const settings = ['-c', 'core.sparseCheckout=false', '-c', 'index.sparse=false', `--work-tree=${folder}`];
  const inArm = (args: string[], input?: string): Promise<string> =>
    git(top, [...settings, ...args], { env: { GIT_INDEX_FILE: index }, input });
  const onDisk = overlay.filter(({ after, newId }) => after && !newId);
  mkdirSync(folder, { recursive: true });

  const [absent, lfsObjects, gitDir] = await Promise.all([
    missingBlobsOf(top, sha),
    lfsObjectsOf(top),
    git(top, ['rev-parse', '--absolute-git-dir']),
  ]);
  const missing = absent.filter(({ path }) => !overlay.some(({ file }) => file === path));
  const remote = missing.length > 0 ? await remoteToFetchFrom(top) : '';
  const lacking = missing.map((blob) => ({ file: blob.path, fetch: fetchBlobs(remote, [blob], [sha]) }));
  const changes = [...overlay, ...lacking];
  if (changes.length === 0) {
    await inArm(['read-tree', '--reset', '-u', sha]);
  } else {
    await inArm(['read-tree', sha]);
    await inArm(
      ['update-index', '-z', '--index-info'],
      changes.map((entry) => indexLine(entry, sha)).join(''),
    );
    await inArm(['checkout-index', '--all', '--force']);
  }
  // Git reads the attributes from the folder that it runs in, and those of the commit are the ones that count.
  const inLfs = [...settings, `--git-dir=${gitDir.trimEnd()}`, 'ls-files', '-z', ':(attr:filter=lfs)'];
  for (const file of fields(await git(folder, inLfs, { env: { GIT_INDEX_FILE: index } }))) {
    const isLaidOver = overlay.some((entry) => entry.file === file);
    // A file that is laid over the commit is the same on the fix, which reports it.
    if (!replacePointer(join(folder, file), lfsObjects) && !isLaidOver)
      lacking.push({ file, fetch: fetchLfsFile(file, sha) });
  }
  const submodules = existsSync(join(folder, '.gitmodules'))
    ? await inArm(['ls-files', '--stage', '-z'])
    : '';
  for (const [position, entry] of fields(submodules).entries()) {
    const [, commit, path] = /^160000 (\w+) 0\t(.+)$/s.exec(entry) ?? [];
    if (commit && path)
      await checkOutSubmodule(join(top, path), commit, {
        folder: join(folder, path),
        index: `${index}-${position}`,
      });
  }
  for (const [position, { file, after }] of onDisk.entries()) {
    const [source, path] = [join(top, file), join(folder, file)];
    makeFolder(folder, dirname(file));
    remove(path);
    if (after === 'submodule')
      await checkOutSubmodule(source, undefined, { folder: path, index: `${index}+${position}` });
    else if (after === 'link') link(readlinkSync(source), path, () => copyFileSync(source, path));
    else cpSync(source, path);
  }
  return lacking;
}

/**
 * Makes a folder, and replaces any link on the way to it, because writing through a link could
 * reach the user's own files.
 */
export function makeFolder(root: string, folder: string): void {
  let path = root;
  for (const part of folder.split('/')) {
    path = join(path, part);
    if (lstatSync(path, { throwIfNoEntry: false })?.isDirectory()) continue;
    remove(path);
    mkdirSync(path);
  }
}

/** Whether a folder is there, and no part of the way to it is a link. */
export function isReachable(root: string, folder: string): boolean {
  let path = root;
  return folder.split('/').every((part) => {
    path = join(path, part);
    return lstatSync(path, { throwIfNoEntry: false })?.isDirectory();
  });
}

/** Mode 0 takes a path out of the index. */
function indexLine({ file, newId, newMode }: Difference, sha: string): string {
  return newId ? `${newMode} ${newId}\t${file}\0` : `0 ${'0'.repeat(sha.length)}\t${file}\0`;
}

/**
 * Checks out a submodule at a commit or, without a commit, as it is on disk. A submodule that was
 * never fetched stays empty, as in a plain checkout.
 */
async function checkOutSubmodule(top: string, commit: string | undefined, to: Destination): Promise<void> {
  const repository = { root: top, top };
  const sha = existsSync(join(top, '.git')) ? await findCommit(repository, commit ?? 'HEAD') : undefined;
  if (sha) await checkOut(top, sha, to, commit ? [] : await differencesFrom(repository, sha));
}
