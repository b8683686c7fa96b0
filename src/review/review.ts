// The steps of reviewing a change: mutate its lines, try its tests, and look for the kills that it lost.
import { setMaxListeners } from 'node:events';
import type { Context } from '../experiment/context.ts';
import { WorkerPool } from '../experiment/worker-pool.ts';
import { chooseChange, type Change } from '../fixes/change/change.ts';
import type { ProjectSnapshot } from '../freshness/results/project-snapshot.ts';
import { untilDeadline, type Budget } from '../model/budget.ts';
import { orRefusal, Refusal } from '../model/refusal.ts';
import { isUnexecuted } from '../mutants/execution.ts';
import { mutateProject, type Mutated, type MutateRequest } from '../mutants/mutate.ts';
import { isUnnoticed, type MutantResult } from '../mutants/result.ts';
import { rolesOf } from '../mutants/sources.ts';
import { openRepository } from '../project/git/repository.ts';
import type { Store } from '../store/store.ts';
import { EditedTests } from './edited-tests.ts';
import { loadedSources, type LoadedSources } from './loaded-sources.ts';
import { OldTests } from './old-tests.ts';
import type { Review, Unexecuted } from './result.ts';
import { testEditsOf } from './test-edits.ts';

/** The share of the time left that the changed tests get before the mutants of the changed lines have theirs. */
const FIRST_SHARE_OF_TESTS = 1 / 3;
/** If kills may have been lost, the present tests get this share of the time left, and the old tests the rest. */
const SHARE_OF_PRESENT_TESTS = 0.8;

export interface ReviewRequest extends Pick<MutateRequest, 'endless' | 'statements'> {
  against: string;
  budget: Budget;
}

/** The caller holds the lock, and has brought the test results up to date. */
export async function reviewChange(
  given: Context,
  store: Store,
  snapshot: ProjectSnapshot,
  { budget, ...request }: ReviewRequest,
): Promise<Mutated & { review: Review }> {
  const change = await chooseChange(await openRepository(given.root), { against: request.against });
  const roles = rolesOf(given.root, snapshot);
  const edits = await testEditsOf(change, snapshot, roles, given);
  const cutShort = new AbortController();
  const deadline = AbortSignal.any([budget.signal, cutShort.signal]);
  const context = endingWith(given, deadline);
  const pool = new WorkerPool(context);
  const edited = new EditedTests(context, pool, edits, roles.isTestCode);
  const old = new OldTests(endingWith(given, budget.signal), roles.isTestCode);
  const inTime = (work: () => Promise<unknown>, until = deadline): Promise<void> =>
    untilDeadline(work, until, given.signal);
  let loaded: LoadedSources | undefined;
  let doubt: Review['lostKillsInDoubt'] = edits.mayLoseKills ? OUT_OF_TIME : null;
  let timer: NodeJS.Timeout | undefined;
  try {
    await inTime(async () => {
      await edited.run();
      const refusal = await orRefusal(runOldTests(old, edited, change));
      loaded = await loadedSources(
        context,
        snapshot,
        [...edited.files, ...old.files].map(({ first }) => first),
      );
      await edited.plan(loaded, (file) => old.namesIn(file));
      doubt = cannotRun(refusal ?? (await orRefusal(old.trace(loaded))), old);
    });
    const { candidates } = old;
    if (candidates.length > 0)
      timer = setTimeout(() => cutShort.abort(), budget.shareMs(SHARE_OF_PRESENT_TESTS));
    await inTime(() => edited.advance(AbortSignal.timeout(budget.shareMs(FIRST_SHARE_OF_TESTS))));
    const sources =
      loaded?.sources.filter(({ file }) => candidates.some((mutant) => mutant.file === file)) ?? [];
    const also = { sources, mutants: candidates };
    const mutated = await mutateProject(given, store, snapshot, { ...request, deadline, pool, also });
    await inTime(() => edited.advance(deadline));
    await pool.close();

    const survivors = candidates.filter((_, at) => isUnnoticed(mutated.also[at]));
    const before = doubt;
    if (survivors.length > 0) doubt ??= OUT_OF_TIME;
    await inTime(async () => {
      const refusal = loaded && (await orRefusal(old.tryAll(survivors, loaded)));
      doubt = before ?? cannotRun(refusal, old);
    }, budget.signal);
    const review = {
      unexecuted: unexecutedIn(mutated),
      changedTests: edited.results(),
      lostKills: old.lostKills.toSorted(
        (a, b) => a.file.localeCompare(b.file) || a.line - b.line || a.column - b.column,
      ),
      lostKillsInDoubt: doubt ?? doubtOf(mutated.also, old.undecided) ?? doubtOfRed(old.redFiles),
    };
    return { ...mutated, review };
  } finally {
    clearTimeout(timer);
    await Promise.all([pool.close(), old.close()]);
  }
}

const OUT_OF_TIME = { code: 'budget', reason: 'The time ran out.' } as const;

function endingWith(context: Context, deadline: AbortSignal): Context {
  const signal = AbortSignal.any([context.signal, deadline]);
  setMaxListeners(0, signal);
  return { ...context, signal };
}

async function runOldTests(old: OldTests, edited: EditedTests, change: Change): Promise<void> {
  const weakened = edited.weakenedFiles();
  if (weakened.length === 0) return;
  await edited.releaseGlobalSetUp();
  await old.run(change, edited.edits.product, weakened);
}

function cannotRun(outcome: unknown, old: OldTests): Review['lostKillsInDoubt'] {
  if (!(outcome instanceof Refusal)) return null;
  return {
    code: 'cannot-run',
    reason: `The old tests could not be run. ${old.withoutPaths(outcome.message)}`,
  };
}

/** `present` are the results of the mutants that the old tests may have killed. */
function doubtOf(present: readonly MutantResult[], undecidedOnOld: number): Review['lostKillsInDoubt'] {
  const errors = present.filter(({ state }) => state === 'error');
  if (errors.some(({ reasonCode }) => reasonCode === 'not-tried')) return OUT_OF_TIME;
  const count = errors.length + undecidedOnOld;
  const reason = `${count} of the mutants that the old tests execute ${count === 1 ? 'has' : 'have'} no verdict.`;
  return count > 0 ? { code: 'undecided-mutants', reason } : null;
}

function doubtOfRed([first, ...more]: readonly string[]): Review['lostKillsInDoubt'] {
  if (first === undefined) return null;
  const files = more.length > 0 ? `${first} and ${more.length} more` : first;
  const reason = `Test code was removed from ${files}, and the old tests there fail on the present source, so they could not be compared.`;
  return { code: 'red-old-tests', reason };
}

/** A statement inside another that is listed is left out. */
function unexecutedIn({ executions, onChosenLines }: Mutated): Unexecuted[] {
  let outer: { file: string; end: number } | undefined;
  return executions.flatMap((execution) => {
    const { statement } = execution;
    const { file, line, endLine, end } = statement;
    if (
      !onChosenLines.has(statement) ||
      !isUnexecuted(execution) ||
      (outer?.file === file && end <= outer.end)
    )
      return [];
    outer = statement;
    return [{ file, line, endLine }];
  });
}
