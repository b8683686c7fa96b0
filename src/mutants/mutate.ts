// The steps of `mutate`: choose the mutants, run those that have no current verdict, and sum up the results.
import { setMaxListeners } from 'node:events';
import type { Context } from '../experiment/context.ts';
import type { Engine } from '../experiment/engine.ts';
import { WorkerPool } from '../experiment/worker-pool.ts';
import { isOutOfReach, problemsOfFile, problemsOfProject } from '../freshness/results/problems.ts';
import { listLaunch } from '../freshness/steps.ts';
import { needsListing } from '../freshness/results/launch-files.ts';
import type { ProjectSnapshot } from '../freshness/results/project-snapshot.ts';
import { untilDeadline } from '../model/budget.ts';
import { countEach } from '../model/counts.ts';
import { distinct } from '../model/distinct.ts';
import type { TestFile } from '../model/identity.ts';
import { noticedIn } from '../model/noticed.ts';
import { problemOf, type Problem } from '../model/problem.ts';
import { Refusal } from '../model/refusal.ts';
import { inShard, type Shard } from '../model/shard.ts';
import { isUnder } from '../project/paths.ts';
import { skipEntryOf } from '../runners/discovery/skip.ts';
import type { Store } from '../store/store.ts';
import { MUTANT_STATES, type MutantResult, type MutantState } from './result.ts';
import { MutantScheduler, type EndlessRule } from './scheduling/scheduler.ts';
import { CoverageIndex } from './coverage.ts';
import { MutantStore } from './store.ts';
import type { Mutant } from './mutant.ts';
import type { SkippedFile } from './skipped.ts';
import { executionOf, type Execution } from './execution.ts';
import type { Statement } from './statements.ts';
import { chooseMutants, mutantWithId, rolesOf, type Chosen, type MutantScope } from './sources.ts';
import { needsNoFurtherRun, resultOf } from './verdict.ts';

export interface MutateRequest extends MutantScope {
  /** Aborts when the time budget, counted from the start of the command, runs out. */
  deadline?: AbortSignal;
  shard?: Shard;
  /** Ignore all stored results, and try every mutant again. */
  all?: boolean;
  endless: EndlessRule;
  /** What may run: by default the mutants too, or only the runs with probes, or nothing. */
  runs?: 'mutants' | 'probes' | 'nothing';
  /** Refuse an id that names no single mutant. */
  requiresIds?: boolean;
  /** Further mutants to try, which are no part of the result. */
  also?: Pick<Chosen, 'sources' | 'mutants'>;
  /** Sessions and workers that the caller keeps open. `deadline` must end their runs too. */
  pool?: Pick<WorkerPool, 'engine' | 'loops'>;
}

export interface RedTest extends TestFile {
  name: string[];
  message: string;
}

export interface MutantTotals {
  counts: Record<MutantState, number>;
  /** The share of killed and timed-out mutants among those with a verdict. Null if none has one, or a test is red. */
  score: number | null;
  /** How many mutants have not been tried to the end, as when the budget ran out. Their state is `error`. */
  left: number;
}

export interface MutateResult extends MutantTotals {
  mutants: MutantResult[];
  /** The tests that are red without any mutant, and so kill nothing. */
  red: RedTest[];
  skipped: SkippedFile[];
  problems: Problem[];
  /** How many mutants were run. The verdicts of the others were stored, or needed no run. */
  executed: number;
}

/** What `mutateProject` finds. */
export interface Mutated {
  result: MutateResult;
  /** The ids of the mutants of all shards. */
  ids: string[];
  /** Of the statements that the request chose. */
  executions: Execution[];
  onChosenLines: ReadonlySet<Statement>;
  /** The results of the request's `also`. */
  also: MutantResult[];
}

/** Tries each mutant in scope that has no current verdict. The caller holds the lock. */
export async function mutateProject(
  given: Context,
  store: Store,
  snapshot: ProjectSnapshot,
  request: MutateRequest,
): Promise<Mutated> {
  const { deadline, also = { sources: [], mutants: [] }, runs = 'mutants' } = request;
  const signal = AbortSignal.any([given.signal, ...(deadline ? [deadline] : [])]);
  setMaxListeners(0, signal);
  const context = { ...given, signal };
  const ownPool = request.pool ? undefined : new WorkerPool(context);
  const pool = (request.pool ?? ownPool) as NonNullable<MutateRequest['pool']>;
  try {
    let chosen = await chooseMutants(context, snapshot, request, also.sources);
    const hasWork = chosen.sources.length + also.mutants.length > 0;
    if (hasWork && runs !== 'nothing' && snapshot.allLaunchFiles().some(needsListing)) {
      await untilDeadline(
        () => listAll(snapshot, { context, store, engine: pool.engine }),
        deadline,
        given.signal,
      );
      // Choose again, because only a runner's listing reveals test and set-up files that have ordinary names.
      chosen = await chooseMutants(context, snapshot, request, [...also.sources, ...chosen.sources]);
    }
    for (const id of request.requiresIds ? (request.ids ?? []) : []) mutantWithId(chosen.mutants, id);
    const sources = [...new Set([...chosen.sources, ...also.sources])];
    const mutants = runs === 'probes' ? [] : chosen.mutants.filter(({ id }) => inShard(id, request.shard));
    const mutantStore = new MutantStore(store, snapshot, sources, {
      anew: request.all,
      isolate: context.isolate,
      retriesRunaways: request.endless === 'wait' && runs !== 'nothing',
      allowPrograms: context.settings.allowPrograms,
    });
    const coverageIndex = new CoverageIndex(mutantStore, snapshot, sources);
    const scheduler = new MutantScheduler({
      context,
      store,
      engine: pool.engine,
      loops: pool.loops,
      mutantStore,
      coverageIndex,
      sources,
      isTestCode: rolesOf(context.root, snapshot).isTestCode,
      endless: request.endless,
      hasBudget: deadline !== undefined,
    });
    if (runs !== 'nothing') {
      const open = [...new Set([...mutants, ...also.mutants])].filter(
        (one) => !needsNoFurtherRun(one, mutantStore),
      );
      await untilDeadline(() => scheduler.run(open, chosen.statements), deadline, given.signal);
      mutantStore.prune(sources, snapshot.checker.files());
    }

    const refused = [...scheduler.refusals].map(([{ workspace }, refusal]) => problemOf(refusal, workspace));
    const problems = [...(hasWork && runs !== 'nothing' ? problemsOfProject(snapshot) : []), ...refused];
    const result = resultsOf({ ...chosen, mutants }, mutantStore, coverageIndex, problems);
    const [problem] = result.problems;
    if (problem && !signal.aborted && snapshot.allLaunchFiles().every(({ listing }) => listing?.problem))
      throw new Refusal(problem.kind, problem.reason, problem.next);
    for (const mutant of result.mutants)
      if (mutant.undecided === 'not-tried' && deadline?.aborted) mutant.undecided = 'budget';
    const whyTestsCannotRun = obstacleFinder(problems, mutantStore);
    return {
      result: {
        ...result,
        problems: result.problems.filter((found) => skipEntryOf(context.settings.skip, found) === undefined),
        executed: scheduler.executed,
      },
      ids: chosen.mutants.map(({ id }) => id),
      executions: executionsOf(chosen, coverageIndex, whyTestsCannotRun),
      onChosenLines: chosen.onChosenLines,
      also: also.mutants.map((mutant) =>
        resultOf(mutant, mutantStore, coverageIndex, whyTestsCannotRun(mutant.file)),
      ),
    };
  } finally {
    await ownPool?.close();
  }
}

/**
 * What the store alone says of the chosen mutants and statements, for a reader who sees no list of red tests. So a
 * test file that does not load or crashes, whose tests might notice any mutant, leaves the unnoticed ones undecided.
 */
export function storedMutants(
  { settings: { allowPrograms }, isolate }: Context,
  store: Store,
  snapshot: ProjectSnapshot,
  chosen: Chosen,
): { mutants: MutantResult[]; executions: Execution[] } {
  const mutantStore = new MutantStore(store, snapshot, chosen.sources, { isolate, allowPrograms });
  const coverageIndex = new CoverageIndex(mutantStore, snapshot, chosen.sources);
  const cutShort = snapshot
    .fileStates()
    .flatMap(problemsOfFile)
    .filter(({ kind }) => kind === 'load-failed' || kind === 'crashed');
  const problems = [...problemsOfProject(snapshot), ...cutShort];
  return {
    mutants: resultsOf(chosen, mutantStore, coverageIndex, problems).mutants,
    executions: executionsOf(chosen, coverageIndex, obstacleFinder(problems, mutantStore)),
  };
}

function executionsOf(
  { statements }: Chosen,
  coverageIndex: CoverageIndex,
  whyTestsCannotRun: ReturnType<typeof obstacleFinder>,
): Execution[] {
  return statements.map((one) => executionOf(one, coverageIndex, whyTestsCannotRun(one.file) === undefined));
}

/** Gives a function that says why tests which may execute a source file could not be run, if that is so. */
function obstacleFinder(
  problems: readonly Problem[],
  mutantStore: MutantStore,
): (file: string) => string | undefined {
  // If Redproof can run none of a package's tests, its mutants get no verdict from passes in other packages.
  const ofWorkspacesWithoutRunnableTests = problems.filter(
    ({ workspace }) => !mutantStore.fileStates.some(({ file }) => isUnder(workspace, file)),
  );
  return (file) =>
    (
      problems.find((problem) => !isOutOfReach(problem)) ??
      ofWorkspacesWithoutRunnableTests.find(({ workspace }) => isUnder(workspace, file))
    )?.reason.split('\n')[0];
}

/** The result of each chosen mutant and the totals, from the store alone. Runs nothing. */
export function resultsOf(
  chosen: Chosen,
  mutantStore: MutantStore,
  coverageIndex: CoverageIndex,
  found: Problem[],
): Omit<MutateResult, 'executed'> {
  const problems = distinct(found);
  const whyTestsCannotRun = obstacleFinder(problems, mutantStore);
  const sourceTexts = new Map(chosen.sources.map(({ file, text }) => [file, text]));
  const mutants = chosen.mutants.map((mutant) => {
    const result = resultOf(mutant, mutantStore, coverageIndex, whyTestsCannotRun(mutant.file));
    return result.state === 'survived'
      ? { ...result, lines: linesOf(mutant, sourceTexts.get(mutant.file) ?? '') }
      : result;
  });
  const red = (chosen.mutants.length > 0 ? mutantStore.fileStates : []).flatMap((fileState): RedTest[] => {
    const { workspace, project, file } = fileState;
    const { tests = [], broken } = mutantStore.reachOf(fileState)?.reach ?? {};
    const failing =
      broken === undefined ? tests.filter(({ state }) => state === 'red') : [{ name: [], message: broken }];
    return failing.map(({ name, message = '' }) => ({ workspace, project, file, name, message }));
  });
  return { ...totalsOf(mutants, red), mutants, red, skipped: chosen.skipped, problems };
}

export function totalsOf(mutants: readonly MutantResult[], red: readonly RedTest[]): MutantTotals {
  const counts = countEach(
    MUTANT_STATES,
    mutants.map(({ state }) => state),
  );
  const noticed = noticedIn(counts);
  const decided = noticed + counts.survived + counts['not-reached'];
  return {
    counts,
    score: decided > 0 && red.length === 0 ? noticed / decided : null,
    left: mutants.filter(({ reasonCode }) => reasonCode === 'not-tried').length,
  };
}

export function linesOf(
  { start, end, column, old, text: code }: Mutant,
  text: string,
): MutantResult['lines'] {
  const [head, tail] = [
    text.slice(start - column + 1, start),
    /^.*/.exec(text.slice(end, end + 1_000))?.[0] ?? '',
  ];
  return { before: (head + old + tail).split(/\r?\n/), after: (head + code + tail).split(/\r?\n/) };
}

/**
 * Has each runner list its test files. Outer workspaces come first, because they may turn out to run inner
 * ones as nested projects.
 */
async function listAll(
  snapshot: ProjectSnapshot,
  resources: { context: Context; store: Store; engine: Engine },
): Promise<void> {
  for (const launchFiles of snapshot.allLaunchFiles()) {
    if (needsListing(launchFiles) && snapshot.allLaunchFiles().includes(launchFiles))
      await listLaunch(launchFiles, snapshot, resources);
  }
}
