// Chooses the change to verify and its base from a commit, a ref or the working tree.
import { Refusal } from '../../model/refusal.ts';
import { differencesBetween, differencesFrom, type Difference } from '../../project/git/differences.ts';
import { fetchCommits, lacksObjects, promisorOf } from '../../project/git/partial-clone.ts';
import { fields, git } from '../../project/git/program.ts';
import {
  findCommit,
  mergeBase,
  readCommit,
  resolveCommit,
  shallowClone,
  type Repository,
} from '../../project/git/repository.ts';

/** What is to be verified, and the code before it. */
export interface Change {
  repository: Repository;
  base: string;
  /** Absent if the fix is the working tree. */
  fix?: string;
  /** The subjects of the change's commits, newest first. */
  subjects: string[];
  differences: Difference[];
}

export interface ChangeChoice {
  commit?: string;
  against?: string;
}

/** Throws a `Refusal` if a ref is unknown or the base is not there. */
export async function chooseChange(
  repository: Repository,
  { commit, against }: ChangeChoice,
): Promise<Change> {
  const sha = await resolveCommit(repository, commit ?? 'HEAD');
  const uncommitted = commit === undefined ? await differencesFrom(repository, sha) : [];
  const dirty = uncommitted.length > 0;
  if (against === undefined) {
    return dirty
      ? { repository, base: sha, subjects: [], differences: uncommitted }
      : changeOf(repository, sha);
  }
  const base = await mergeBase(repository, against, sha);
  const [log, differences] = await Promise.all([
    git(repository.top, ['log', '-z', '--no-show-signature', '--format=%s', `${base}..${sha}`, '--']),
    dirty ? differencesFrom(repository, base) : differencesBetween(repository, base, sha),
  ]);
  return { repository, base, fix: dirty ? undefined : sha, subjects: fields(log), differences };
}

/** One commit against its first parent. */
export async function changeOf(repository: Repository, sha: string): Promise<Change> {
  const { parents, subject } = await readCommit(repository, sha);
  const [base] = parents;
  if (base === undefined) {
    throw new Refusal(
      'root-commit',
      `${sha.slice(0, 7)} is a root commit, so there is no code before it to run its tests on.`,
      'Name a later commit.',
    );
  }
  if (!(await findCommit(repository, base)))
    throw shallowClone(`the parent of ${sha.slice(0, 7)}`, 'git fetch --deepen=1');
  const differences = await differencesBetween(repository, base, sha).catch(async (error: unknown) => {
    if ((await promisorOf(repository.top)) === undefined) throw error;
    throw lacksObjects(`the files of ${sha.slice(0, 7)} or its parent`, fetchCommits([base, sha]));
  });
  return { repository, base, fix: sha, subjects: [subject], differences };
}
