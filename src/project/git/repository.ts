// Answers questions about a git repository: its commits, refs and file contents.
import { lstatSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { Refusal } from '../../model/refusal.ts';
import { askGit, git, gitFailed } from './program.ts';
import { realPath, rootRelative } from '../paths.ts';

/** The git working tree around a project. Both paths are real and absolute. */
export interface Repository {
  /** The project's root, which may lie below `top`. */
  root: string;
  top: string;
}

export interface Commit {
  sha: string;
  /** As the commit records them, so a shallow clone may lack them. */
  parents: string[];
  subject: string;
}

/** Throws a `Refusal` if the root is in no git working tree. */
export async function openRepository(root: string): Promise<Repository> {
  const { status, stdout, stderr } = await askGit(root, ['rev-parse', '--show-toplevel']);
  if (status !== 0 && liesInRepository(root)) {
    // For a repository of another owner, git's own message ends with the command that trusts it.
    const trust = /git config --global --add safe\.directory .*/.exec(stderr)?.[0];
    throw new Refusal(
      'git-failed',
      `Git could not read the repository: ${stderr.split('\n')[0]}`,
      trust ? `If you trust its owner, run \`${trust}\`.` : 'Check the repository with `git status`.',
    );
  }
  if (status !== 0) {
    throw new Refusal(
      'no-repository',
      `${root} is not in a git working tree that git can read (${stderr.split('\n')[0]}).`,
      'Run Redproof inside a git repository, or name one with --root.',
    );
  }
  return { root: realPath(root), top: realPath(stdout.toString().replace(/\n$/, '')) };
}

/** Whether a `.git` lies in or above a folder. It does not ask git, which may be missing or unable to read it. */
export function liesInRepository(folder: string): boolean {
  if (lstatSync(join(folder, '.git'), { throwIfNoEntry: false })) return true;
  return dirname(folder) !== folder && liesInRepository(dirname(folder));
}

/** The id of the commit that a ref names, if it names one. */
export async function findCommit({ top }: Repository, ref: string): Promise<string | undefined> {
  if (ref.startsWith('-') || ref.startsWith('^') || ref.includes('\0')) return undefined;
  const peel = async (name: string): Promise<string | undefined> => {
    const { status, stdout } = await askGit(top, ['rev-parse', '--quiet', '--verify', name]);
    return status === 0 ? stdout.toString().trim() : undefined;
  };
  // A search such as `:/typo` would take the suffix for part of its pattern.
  return peel(ref.startsWith(':/') ? ref : `${ref}^{commit}`);
}

/** The id of the commit that a ref names. Throws a `Refusal` if it names none. */
export async function resolveCommit(repository: Repository, ref: string): Promise<string> {
  const sha = await findCommit(repository, ref);
  if (sha) return sha;
  if (ref === 'HEAD') {
    throw new Refusal('no-commits', 'The repository has no commits yet.', 'Commit the code first.');
  }
  if (await isShallow(repository)) {
    throw new Refusal(
      'unknown-ref',
      `"${ref}" names no commit in this shallow clone.`,
      `Fetch the branch that holds it, with \`${fetchAllBranches('origin', true)}\`.`,
    );
  }
  throw new Refusal(
    'unknown-ref',
    `"${ref}" names no commit in this repository.`,
    'Name a branch, tag or commit that `git log --all` shows, and fetch it first if it is remote.',
  );
}

export async function readCommit({ top }: Repository, sha: string): Promise<Commit> {
  const [header = '', message = ''] = (await git(top, ['cat-file', 'commit', sha])).split('\n\n');
  const parents = header.split('\n').flatMap((line) => (line.startsWith('parent ') ? [line.slice(7)] : []));
  return { sha, parents, subject: message.trim().replaceAll(/\s*\n\s*/g, ' ') };
}

/** The merge base of a ref and a commit. Throws a `Refusal` if either is unknown or they share none. */
export async function mergeBase(repository: Repository, ref: string, commit = 'HEAD'): Promise<string> {
  const ours = await resolveCommit(repository, commit);
  const theirs = await resolveCommit(repository, ref);
  const { status, stdout, stderr } = await askGit(repository.top, ['merge-base', theirs, ours]);
  if (status === 0) return stdout.toString().trim();
  if (status !== 1) throw gitFailed(stderr);
  if (await isShallow(repository)) {
    throw shallowClone(`the merge base with "${ref}"`, fetchAllBranches('origin', true));
  }
  throw new Refusal(
    'no-merge-base',
    `"${ref}" shares no history with the change.`,
    'Name the branch that the change started from.',
  );
}

/** The content of a root-relative file at a commit, if it is there. */
export async function bytesAt(
  { root, top }: Repository,
  sha: string,
  file: string,
): Promise<Buffer | undefined> {
  const name = `${sha}:${rootRelative(top, join(root, file))}`;
  const { status, stdout, stderr } = await askGit(top, ['cat-file', 'blob', name]);
  if (status !== 0 && stderr.includes('promisor')) throw gitFailed(stderr);
  return status === 0 ? stdout : undefined;
}

/** The texts of blobs, by their ids, in one call. */
export async function readBlobs({ top }: Repository, ids: readonly string[]): Promise<Map<string, string>> {
  const texts = new Map<string, string>();
  if (ids.length === 0) return texts;
  const { status, stdout, stderr } = await askGit(top, ['cat-file', '--batch'], {
    input: `${ids.join('\n')}\n`,
  });
  if (status !== 0) throw gitFailed(stderr);
  let offset = 0;
  for (const id of ids) {
    const start = stdout.indexOf('\n', offset) + 1;
    const size = Number(stdout.toString('utf8', offset, start).split(' ')[2]);
    if (Number.isNaN(size)) throw gitFailed(stderr || `the object ${id} is missing`);
    texts.set(id, stdout.toString('utf8', start, start + size));
    offset = start + size + 1;
  }
  return texts;
}

/** The command that fetches every branch of a remote, with all its history. */
export function fetchAllBranches(remote: string, shallow: boolean): string {
  return `git fetch ${shallow ? '--unshallow ' : ''}${remote} "+refs/heads/*:refs/remotes/${remote}/*"`;
}

export function shallowClone(lacking: string, command: string): Refusal {
  return new Refusal(
    'shallow-clone',
    `This shallow clone lacks ${lacking}, which \`${command}\` fetches.`,
    'Fetch it and try again. In GitHub Actions, give actions/checkout `fetch-depth: 0`.',
  );
}

export async function isShallow({ top }: Repository): Promise<boolean> {
  return (await git(top, ['rev-parse', '--is-shallow-repository'])).trim() === 'true';
}
