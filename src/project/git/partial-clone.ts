// What a partial or damaged clone lacks of a commit, and the command that fetches no more than that.
import { Refusal } from '../../model/refusal.ts';
import { askGit, fields, git } from './program.ts';

/** A file of a commit whose content the clone does not have. */
export interface MissingBlob {
  /** Relative to the top level. */
  path: string;
  id: string;
}

/** A longer list of ids would not fit a report. */
const MOST_IDS = 12;

/** The remote from which the clone gets what it lacks. Nothing for a full clone. */
export async function promisorOf(top: string): Promise<string | undefined> {
  const pattern = String.raw`^(remote\..*\.promisor|extensions\.partialclone)$`;
  const lines = (await askGit(top, ['config', '--get-regexp', pattern])).stdout.toString();
  const [, promising, named] = /^remote\.(.*)\.promisor true$|^extensions\.\w+ (.*)$/m.exec(lines) ?? [];
  return promising ?? named;
}

/** A mirror may lack its largest files without being marked as partial, and then has no promising remote. */
export async function remoteToFetchFrom(top: string): Promise<string> {
  return (await promisorOf(top)) ?? 'origin';
}

/** Throws a `Refusal` if the clone lacks the commit's trees too. */
export async function missingBlobsOf(top: string, sha: string): Promise<MissingBlob[]> {
  const listed = await git(top, ['rev-list', '--objects', '--missing=print', '--no-walk', '--quiet', sha]);
  const missing = new Set(listed.match(/(?<=^\?)\w+/gm));
  if (missing.size === 0) return [];
  const { status, stdout } = await askGit(top, ['ls-tree', '-r', '-z', '--full-tree', sha]);
  if (status !== 0) throw lacksObjects(`the files of ${sha.slice(0, 7)}`, fetchCommits([sha]));
  return fields(stdout.toString()).flatMap((entry) => {
    const [, id = '', path = ''] = /^\d+ blob (\w+)\t(.+)$/s.exec(entry) ?? [];
    return missing.has(id) ? [{ path, id }] : [];
  });
}

/** `commits` are those that hold the blobs. */
export function fetchBlobs(
  remote: string,
  blobs: readonly MissingBlob[],
  commits: readonly string[],
): string {
  const ids = [...new Set(blobs.map(({ id }) => id))];
  return ids.length > MOST_IDS ? fetchCommits(commits) : `git fetch --no-tags ${remote} ${ids.join(' ')}`;
}

/** To compare two commits, git fetches the objects in which they differ, all in one request. */
export function fetchCommits(commits: readonly string[]): string {
  return commits.map((sha) => `git diff --shortstat HEAD ${sha}`).join(' && ');
}

export function lacksObjects(what: string, command: string): Refusal {
  return new Refusal(
    'git-failed',
    `This clone lacks ${what}, and Redproof fetches nothing.`,
    `Run \`${command}\`, which fetches only that, and try again.`,
  );
}
