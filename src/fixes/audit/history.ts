// Finds the past commits that look like fixes, and draws a sample of them.
import { createHash } from 'node:crypto';
import { join } from 'node:path';
import { Refusal } from '../../model/refusal.ts';
import { git } from '../../project/git/program.ts';
import { isShallow, resolveCommit, type Repository } from '../../project/git/repository.ts';
import { rootRelative, staysInside } from '../../project/paths.ts';
import { FileRoles } from '../../roles/file-roles.ts';
import { Tree } from '../../roles/tree.ts';
import { changeRoleOf } from '../change/roles.ts';

export interface PastCommit {
  sha: string;
  /** When it was committed, in ISO form. */
  date: string;
  subject: string;
}

export interface History {
  head: string;
  /** The number of commits in the period, without merges. */
  size: number;
  /** A shallow clone may lack part of the period. */
  shallow: boolean;
  /** Newest first. */
  candidates: PastCommit[];
}

const FIX = /\b(?:(?:bug|hot)?fix(?:e[sd]|ing)?|bug|regression)\b/i;
const OTHER_KIND = /^(?:feat|docs?|ci|build|style|chore|revert|perf|refactor)\b/i;
const OF_TOOLING =
  /^\w+\((?:ci|docs?|types?|lint)\)|\bfix\w*:?\s+(?:(?:the|a|some|flaky|failing|broken|unit)\s+)*(?:typos?|lint|ci)\b/i;
const OF_TESTS =
  /^tests?\b|^\w+\((?:tests?|specs?|e2e)\)|\bfix\w*:?\s+(?:(?:the|a|some|flaky|failing|broken|unit)\s+)*(?:tests?|specs?)\b|\bflaky\b/i;

/** With `ofTestsToo`, a subject such as "fix flaky test" counts. */
export function readsAsFix(subject: string, ofTestsToo = false): boolean {
  return (
    FIX.test(subject) &&
    !OTHER_KIND.test(subject) &&
    !OF_TOOLING.test(subject) &&
    (ofTestsToo || !OF_TESTS.test(subject))
  );
}

/** Whether a date such as "6 months ago" moves with the clock. */
export function isRelativeDate(since: string): boolean {
  return /^\d+[ .](?:hour|day|week|month|year)s?(?:[ .]ago)?$/.test(since);
}

/** The commits since a date whose subject is wanted, and that changed both source and tests. */
export async function historyOf(
  repository: Repository,
  since: string,
  isWanted: (subject: string) => boolean,
): Promise<History> {
  const { root, top } = repository;
  const head = await resolveCommit(repository, 'HEAD');
  const format = '--format=%x00%x00%H %cI %P%x00%s';
  const options = ['-z', '--no-merges', '--no-renames', '--no-show-signature', '--name-only', format];
  const log = await git(top, ['log', ...options, `--since=${gitDate(since)}`, head, '--']);
  const commits = log.split(/\0{2,}(?=[0-9a-f]{40,} \d{4}-)/).slice(1);
  // Use the files' present roles as an estimate for every commit. `verify` determines the real
  // roles for the commits that are drawn.
  const present = new FileRoles(new Tree(root));
  const candidates = commits.flatMap((entry) => {
    const [header = '', subject = '', ...paths] = entry.split('\0');
    const [sha = '', date = '', parent] = header.split(' ');
    if (!parent || !isWanted(subject)) return [];
    const roles = paths
      .map((path) => path.replace(/^\n/, ''))
      .filter(Boolean)
      .map((path) => rootRelative(root, join(top, path)))
      .filter(staysInside)
      .map((file) => changeRoleOf({ file }, present.roleOf(file).role));
    return roles.includes('source') && roles.includes('test') ? [{ sha, date, subject }] : [];
  });
  return { head, size: commits.length, shallow: await isShallow(repository), candidates };
}

/**
 * Draws a sample. A commit's rank depends only on the seed and its own hash, so most of the sample
 * stays the same as the history grows.
 */
export function sampleOf(candidates: readonly PastCommit[], size: number, seed: number): PastCommit[] {
  const lots = candidates.map((commit) => ({
    commit,
    lot: createHash('sha256').update(`${seed} ${commit.sha}`).digest('hex'),
  }));
  const drawn = new Set(
    lots
      .toSorted((a, b) => (a.lot < b.lot ? -1 : 1))
      .slice(0, size)
      .map(({ commit }) => commit),
  );
  return candidates.filter((commit) => drawn.has(commit));
}

/**
 * Checks a date before git gets it, because git reads any words that it does not understand as
 * "now".
 */
function gitDate(since: string): string {
  if (isRelativeDate(since)) return since;
  const date = /^\d{4}(?:-\d\d){0,2}(?:[T ].+)?$/.test(since) ? new Date(since) : undefined;
  // Git reads no date before 1973 from a count of seconds.
  if (date && !Number.isNaN(date.getTime()))
    return `@${Math.max(10 ** 8, Math.floor(date.getTime() / 1_000))}`;
  throw new Refusal(
    'usage',
    'The option `since` is no date.',
    'Give one such as 2025-01-31, or "6 months ago".',
  );
}
