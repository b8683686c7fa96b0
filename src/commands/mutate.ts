import type { Daemon } from '../daemon/daemon.ts';
import type { Context } from '../experiment/context.ts';
import { slowWayWarnings } from '../freshness/results/caveats.ts';
import { omissionNotes, omissionsOf } from '../freshness/results/omissions.ts';
import { ProjectSnapshot } from '../freshness/results/project-snapshot.ts';
import { Budget } from '../model/budget.ts';
import type { ProgressListener } from '../model/progress.ts';
import { Refusal } from '../model/refusal.ts';
import type { Warning } from '../model/warning.ts';
import { mutateProject, type Mutated, type MutateRequest, type MutateResult } from '../mutants/mutate.ts';
import { ENDLESS_RULES, TRYING_MUTANTS, type EndlessRule } from '../mutants/scheduling/scheduler.ts';
import { executedLines, type ExecutedLines } from '../mutants/execution.ts';
import { mutatedFiles } from '../mutants/store.ts';
import { withTypeErrors } from '../mutants/type-errors.ts';
import { isUnder } from '../project/paths.ts';
import type { Review } from '../review/result.ts';
import { readStore, writeStore, type StoreWork } from '../store/access.ts';
import type { Store } from '../store/store.ts';
import { answer, type Answer } from './shared/answer.ts';
import { contextOf, type CommonOptions } from './shared/context.ts';
import { runInDaemonOrHere } from './shared/hand-over.ts';
import { placeOf, type GivenPlace } from './shared/places.ts';
import { selectionOf } from './shared/results.ts';
import { markOf, shardOf, type ShardMark, type ShardOptions } from './shared/shard.ts';

export interface MutateOptions extends CommonOptions, ShardOptions {
  /** Keep to the source at or under these paths. A file may be followed by `:LINE` or `:FIRST-LAST`. */
  paths?: string[];
  /** Keep to the mutants with these ids. */
  ids?: string[];
  /** Run nothing, and give each mutant with its stored verdict if it has one. */
  list?: boolean;
  /** Also say how many tests execute each line of the files in scope. */
  executedLines?: boolean;
  /** Keep to mutants that start on a line which differs from the merge base with this ref. */
  against?: string;
  /** Stop after this many seconds, and say what is left. */
  budget?: number;
  /** Try mutants with a current verdict too. */
  all?: boolean;
  /**
   * What becomes of a mutant that takes far more steps than the original and that no test kills. `wait` runs it
   * under its test's own timeout. `skip` leaves it undecided, and is the default with a budget.
   */
  endless?: EndlessRule;
}

export type MutateAnswer = Answer<
  'mutate',
  MutateResult & {
    warnings: Warning[];
    filtered: boolean;
    filter: { paths?: string[]; ids?: string[]; against?: string; workspace?: string; shard?: string } | null;
    shard: ShardMark;
    /** Given if the option of that name asked for it. */
    executedLines?: ExecutedLines[];
  }
>;

/** For `check`. With `review`, which needs `against` and `budget`, the change's tests are judged in the same sessions. */
export type MutateOrReview = MutateOptions & { review?: true };
export type MutatedOrReviewed = MutateAnswer & { review?: Review };

const MAX_BUDGET_S = 2_000_000;

/** Generates mutants and finds those that no test notices. Rejects with a `Refusal` if it cannot answer. */
export function mutate(options: MutateOptions = {}): Promise<MutateAnswer> {
  return mutateOrReview(options);
}

export async function mutateOrReview(options: MutateOrReview): Promise<MutatedOrReviewed> {
  const request = requestOf(options);
  const context = contextOf(options);
  const work: StoreWork<MutatedOrReviewed> = async (store, warnings) =>
    mutateIn({ store, warnings, snapshot: await ProjectSnapshot.take(context, store) }, request, context);
  if (options.list) return readStore(context, work);
  return runInDaemonOrHere('mutate', options, context, () => writeStore(context, work));
}

/**
 * Has the daemon try the mutants between its own runs. The daemon may interrupt this, and then resumes from the stored results.
 * Null if the daemon cannot.
 */
export async function mutateInDaemon(
  options: MutateOrReview,
  context: Context,
  { scheduler }: Daemon,
): Promise<MutatedOrReviewed | null> {
  const request = requestOf(options);
  // The daemon's sessions have the daemon's limits.
  const hasOwnLimits = options.jobs !== undefined || options.timeoutMs !== undefined;
  let [answered, executedEarlier] = [null as MutatedOrReviewed | null, 0];
  await scheduler.workFor(async ({ store, snapshot, signal, kept }, onAdvance) => {
    let executed = 0;
    const onProgress: ProgressListener = (progress) => {
      if (progress.activity === TRYING_MUTANTS) executed = progress.done;
      onAdvance();
      context.onProgress(progress);
    };
    try {
      const own = { ...context, ...(!hasOwnLimits && kept), signal, onProgress };
      const last = await mutateIn({ store, snapshot, warnings: [] }, request, own);
      answered = { ...last, executed: executedEarlier + last.executed };
    } finally {
      executedEarlier += executed;
    }
  }, context.signal);
  return answered;
}

interface CheckedOptions extends Pick<MutateRequest, 'shard' | 'endless'> {
  options: MutateOrReview;
  /** The budget counts from the first call, so that a wait for the store's lock is no part of it. */
  budget(): Budget | undefined;
}

function requestOf(options: MutateOrReview): CheckedOptions {
  const { budget, endless = budget === undefined ? 'wait' : 'skip' } = options;
  if (budget !== undefined && !(budget >= 0 && budget <= MAX_BUDGET_S))
    throw new Refusal('usage', `The option \`budget\` cannot be ${budget}.`, 'Give a number of seconds.');
  if (!ENDLESS_RULES.includes(endless))
    throw new Refusal('usage', `The option \`endless\` cannot be ${endless}.`, 'Give wait or skip.');
  let begun: Budget | undefined;
  return {
    options,
    shard: shardOf(options),
    endless,
    budget: () => (budget === undefined ? undefined : (begun ??= new Budget(budget))),
  };
}

async function mutateIn(
  { store, snapshot, warnings }: { store: Store; snapshot: ProjectSnapshot; warnings: Warning[] },
  { options, shard, endless, ...request }: CheckedOptions,
  context: Context,
): Promise<MutatedOrReviewed> {
  const { against, all, ids, list } = options;
  const budget = request.budget();
  const places = (options.paths ?? []).map((given) => placeOf(given, context));
  const { paths, workspace } = selectionOf(
    places.map(({ path }) => path),
    snapshot,
    context,
  );
  const statements = options.executedLines ? ('whole-files' as const) : undefined;
  const found: Mutated & { review?: Review } =
    options.review && against !== undefined && budget
      ? await (
          await import('../review/review.ts')
        ).reviewChange(context, store, snapshot, {
          against,
          budget,
          endless,
          statements: statements ?? 'chosen-lines',
        })
      : await mutateProject(context, store, snapshot, {
          // A file that was mutated only because a path named it keeps its mutants' ids.
          paths: paths ?? (ids && ['.', ...mutatedFiles(store)]),
          lines: chosenLines(places, paths ?? []),
          ids,
          requiresIds: true,
          against,
          statements,
          deadline: budget?.signal,
          shard,
          all: all && !list,
          endless,
          runs: list ? 'nothing' : 'mutants',
        });
  const mutants = await withTypeErrors(found.result.mutants, {
    context,
    store,
    snapshot,
    deadline: list ? AbortSignal.abort() : budget?.signal,
  });
  const spelled = paths?.map((path, at) => {
    const { first, last } = places[at]?.lines ?? {};
    return first === undefined ? path : `${path}:${first}${last === first ? '' : `-${last}`}`;
  });
  const filter = { paths: spelled, workspace, ids, against, shard: options.shard };
  const filtered = Object.values(filter).some((value) => value !== undefined);
  return answer('mutate', {
    ...found.result,
    mutants,
    ...(ids && { skipped: [] }),
    warnings: [
      ...warnings,
      ...omissionNotes(await omissionsOf(snapshot, context)),
      ...slowWayWarnings(snapshot, context),
    ],
    filtered,
    filter: filtered ? filter : null,
    shard: await markOf(shard, context.root, found.ids),
    executedLines: statements && executedLines(found.executions),
    review: found.review,
  });
}

/** `paths` are the root-relative paths of the places. A file that some path names as a whole is left out. */
function chosenLines(places: readonly GivenPlace[], paths: readonly string[]): MutateRequest['lines'] {
  return new Map(
    paths.flatMap((file) => {
      const ranges = places.filter((_, at) => isUnder(paths[at] ?? '', file)).map(({ lines }) => lines);
      if (!ranges.every((range) => range !== undefined)) return [];
      return [[file, (line: number) => ranges.some(({ first, last }) => first <= line && line <= last)]];
    }),
  );
}
