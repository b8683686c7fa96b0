// Finds the branch that changes are merged into, from what a clone shows and without the network.
import { Refusal } from '../../model/refusal.ts';
import { askGit, git } from './program.ts';
import { fetchAllBranches, isShallow, resolveCommit, type Repository } from './repository.ts';

/** A clone of a branch with one of these names is taken for a clone of the default branch. */
const DEFAULT_NAMES = ['main', 'master', 'trunk'];
const USUAL_NAMES = [...DEFAULT_NAMES, 'develop'];

interface Branch {
  /** As a user would write it, such as `origin/main`. */
  ref: string;
  /** Absent for a local branch. */
  remote?: string;
  name: string;
  sha: string;
  /** For a remote's `HEAD`, the `ref` that it points to. */
  target: string;
}

/**
 * The default branch, or `HEAD` in a repository that has one branch and shares it with no remote.
 * Throws a `Refusal` if the clone does not show which branch it is.
 */
export async function defaultBranch(repository: Repository): Promise<string> {
  const ask = async (...args: string[]): Promise<string> =>
    (await askGit(repository.top, args)).stdout.toString().trim();
  const [head, branches, shallow, current, configured, refspecs] = await Promise.all([
    resolveCommit(repository, 'HEAD'),
    branchesOf(repository),
    isShallow(repository),
    ask('branch', '--show-current'),
    ask('config', 'init.defaultBranch'),
    ask('config', '--get-regexp', '^remote\\..*\\.fetch$'),
  ]);
  const remote = branches
    .filter((branch) => branch.remote !== undefined)
    .toSorted((a, b) => Number(b.remote === 'origin') - Number(a.remote === 'origin'));
  const local = branches.filter((branch) => branch.remote === undefined);
  const isCheckedOut = ({ name, sha }: Branch): boolean => (current === '' ? sha === head : name === current);
  const fetchesAll = ({ remote: name }: Branch): boolean =>
    refspecs.split('\n').some((line) => line.startsWith(`remote.${name}.fetch `) && line.includes('heads/*'));

  // In a clone of one branch, the remote's HEAD may only say which branch was cloned.
  const declared = remote
    .flatMap(({ target }) => remote.filter(({ ref }) => ref === target))
    .find((branch) => fetchesAll(branch) || !isCheckedOut(branch) || USUAL_NAMES.includes(branch.name));
  const mayLackBranches = shallow || !remote.every(fetchesAll);
  const guessed = [remote, local]
    .flatMap((some) =>
      [...USUAL_NAMES, configured].flatMap((usual) => some.filter(({ name }) => name === usual)),
    )
    .find((branch) => !mayLackBranches || !isCheckedOut(branch) || DEFAULT_NAMES.includes(branch.name));
  const found = declared ?? guessed;
  if (found) return found.ref;
  if (!shallow && remote.length === 0 && local.length === 1 && local.every(isCheckedOut)) return 'HEAD';

  const name = remote[0]?.remote ?? 'origin';
  throw new Refusal(
    'no-base',
    `This ${shallow ? 'shallow clone' : 'repository'} does not show its default branch, so the change is not known.`,
    refspecs === '' && remote.length === 0
      ? 'Name the branch that the change started from, as in `redproof check --against BRANCH`.'
      : `Run \`git remote set-branches ${name} '*' && ${fetchAllBranches(name, shallow)} && git remote set-head ${name} --auto\`, or name the base with --against. In GitHub Actions, give actions/checkout \`fetch-depth: 0\`.`,
  );
}

/** Whether nothing at all has been committed, on any branch. */
export async function isEmpty({ top }: Repository): Promise<boolean> {
  const { status, stdout, stderr } = await askGit(top, ['for-each-ref', '--count=1']);
  return status === 0 && stdout.length === 0 && stderr === '';
}

async function branchesOf({ top }: Repository): Promise<Branch[]> {
  const format = '--format=%(refname) %(objectname) %(symref)';
  const lines = (await git(top, ['for-each-ref', format, 'refs/heads', 'refs/remotes'])).split('\n');
  const short = (ref: string): string => ref.replace(/^refs\/\w+\//, '');
  return lines.filter(Boolean).map((line) => {
    const [full = '', sha = '', target = ''] = line.split(' ');
    const [, remote, name = short(full)] = /^refs\/remotes\/([^/]+)\/(.+)/.exec(full) ?? [];
    return { ref: short(full), remote, name, sha, target: short(target) };
  });
}
