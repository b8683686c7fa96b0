// The `check` command: `run`, `prove`, `verify` and `mutate` in turn, for the present change.
import { isOutOfReach } from '../freshness/results/problems.ts';
import { orRefusal, Refusal } from '../model/refusal.ts';
import { defaultBranch, isEmpty } from '../project/git/default-branch.ts';
import { liesInRepository, mergeBase, openRepository } from '../project/git/repository.ts';
import { chooseChange } from '../fixes/change/change.ts';
import type { ExecutedLines } from '../mutants/execution.ts';
import { kindOfChange, type ChangeKind } from '../review/change-kind.ts';
import { emptyReview, type Review } from '../review/result.ts';
import { answer, type Answer } from './shared/answer.ts';
import { contextOf, type CommonOptions } from './shared/context.ts';
import { mutateOrReview, type MutateAnswer, type MutateOptions } from './mutate.ts';
import { prove, type ProveAnswer } from './prove.ts';
import type { ResultsOptions } from './shared/results.ts';
import { run, type RunAnswer } from './run.ts';
import { verify, type VerifyAnswer } from './verify.ts';

export interface CheckOptions
  extends CommonOptions, Pick<ResultsOptions, 'tests'>, Pick<MutateOptions, 'endless' | 'executedLines'> {
  /** The change is all that differs from the merge base with this ref. By default, the default branch. */
  against?: string;
  /** Seconds for the mutants. By default, 60. */
  budget?: number;
  /** Also undo each source hunk alone. */
  hunks?: boolean;
}

interface CheckParts {
  run: RunAnswer | null;
  prove: ProveAnswer | null;
  verify: VerifyAnswer | null;
  mutate: MutateAnswer | null;
}

export type CheckAnswer = Answer<
  'check',
  CheckParts &
    Review & {
      /** Null if the check did not get as far as the change. */
      kind: ChangeKind | null;
      /** Given if the option of that name asked for it. */
      executedLines?: ExecutedLines[];
      /** Why each part that is null was left out. */
      reasons: Partial<Record<keyof CheckParts, string>>;
      /**
       * The parts that had work to do and could not do it, as under a runner that is too old. Any
       * such part gives exit code 1.
       */
      unanswered: (keyof CheckParts)[];
      /** Null where there is no branch to compare with. */
      against: string | null;
    }
>;

export const CHECK_BUDGET_S = 60;

/**
 * Runs the tests and proves the named defects that are not current, verifies the change,
 * mutates its lines and judges its tests. Stops after the tests if they do not pass.
 */
export async function check({
  against: given,
  budget = CHECK_BUDGET_S,
  hunks,
  endless,
  executedLines,
  tests,
  ...options
}: CheckOptions = {}): Promise<CheckAnswer> {
  const { root } = contextOf(options);
  const against = await refOf(root, given);
  let reviewed: Pick<CheckAnswer, 'kind' | 'executedLines' | keyof Review> = { ...emptyReview(), kind: null };
  const parts: CheckParts = { run: null, prove: null, verify: null, mutate: null };
  const reasons: CheckAnswer['reasons'] = {};
  const unanswered: CheckAnswer['unanswered'] = [];
  const done = (rest?: string): CheckAnswer => {
    for (const name of ['prove', 'verify', 'mutate'] as const) if (!parts[name]) reasons[name] ??= rest;
    return answer('check', {
      ...parts,
      ...reviewed,
      reasons,
      unanswered,
      against: against instanceof Refusal ? null : against,
    });
  };
  /** A part that has nothing to do, or that this runner's version does not allow, is left out. */
  const part = async <Name extends keyof CheckParts>(
    name: Name,
    work: Promise<CheckParts[Name]>,
  ): Promise<void> => {
    const outcome = await orRefusal(work);
    if (!(outcome instanceof Refusal)) parts[name] = outcome;
    else if (outcome.code === 'no-definitions' || outcome.code === 'unsupported-version')
      reasons[name] = outcome.message;
    else throw outcome;
    if (outcome instanceof Refusal && outcome.code !== 'no-definitions') unanswered.push(name);
  };

  await part('run', run({ ...options, tests }));
  if (parts.run && isRed(parts.run)) return done('The tests do not pass.');
  await part('prove', prove(options));
  if (parts.prove?.total === 0) [parts.prove, reasons.prove] = [null, 'No named defect is in scope.'];
  if (against instanceof Refusal) return done(against.message);
  await part('verify', verify({ ...options, against, hunks }));
  if (parts.verify?.reasonCode === 'no-change') {
    parts.verify = null;
    return done(`Nothing differs from ${against}.`);
  }
  const { subjects } = await chooseChange(await openRepository(root), { against });
  reviewed.kind = kindOfChange(subjects, parts.verify);
  const mutating = mutateOrReview({ ...options, against, budget, endless, executedLines, review: true });
  await part(
    'mutate',
    mutating.then(({ review, executedLines: lines, ...mutated }) => {
      reviewed = { ...reviewed, ...review, executedLines: lines };
      return mutated;
    }),
  );
  if (
    parts.mutate?.mutants.length === 0 &&
    parts.mutate.skipped.every(({ reasonCode }) => reasonCode.startsWith('not-'))
  )
    parts.mutate = null;
  return done('No changed line has a mutant.');
}

/**
 * Whether the tests' results must stop the check. Tests that Redproof is known to be unable to run
 * do not stop it.
 */
function isRed({ gates, counts: { states }, notCurrent, problems, leftOut }: RunAnswer): boolean {
  const open = states.failed + states.crashed + states.interrupted + states['not-run'] + notCurrent.length;
  return gates && (open + leftOut.problems > 0 || !problems.every(isOutOfReach));
}

/**
 * Returns the ref to compare with. Throws a `Refusal` if the base cannot be found. Returns the
 * `Refusal` instead where no change can exist: outside any repository, or before its first commit.
 */
async function refOf(root: string, given: string | undefined): Promise<string | Refusal> {
  const repository = await orRefusal(openRepository(root));
  if (repository instanceof Refusal) {
    if (given === undefined && !liesInRepository(root)) return repository;
    throw repository;
  }
  const ref = given ?? (await orRefusal(defaultBranch(repository)));
  if (ref instanceof Refusal) {
    if (ref.code !== 'no-commits') throw ref;
    if (await isEmpty(repository)) return ref;
    throw new Refusal(
      'no-base',
      'HEAD names no commit that git can read, so the change is not known.',
      'On a new branch with no history, commit first. Otherwise check the repository with `git fsck`.',
    );
  }
  await mergeBase(repository, ref);
  return ref;
}
