import type { Daemon } from '../daemon/daemon.ts';
import type { Context } from '../experiment/context.ts';
import { slowWayWarnings } from '../freshness/results/caveats.ts';
import { omissionNotes, omissionsOf } from '../freshness/results/omissions.ts';
import { ProjectSnapshot } from '../freshness/results/project-snapshot.ts';
import type { ProgressListener } from '../model/progress.ts';
import { Refusal } from '../model/refusal.ts';
import type { Warning } from '../model/warning.ts';
import { mutateProject, type MutateRequest, type MutateResult } from '../mutants/mutate.ts';
import { ENDLESS_RULES, TRYING_MUTANTS, type EndlessRule } from '../mutants/scheduling/scheduler.ts';
import { writeStore } from '../store/access.ts';
import type { Store } from '../store/store.ts';
import { answer, type Answer } from './shared/answer.ts';
import { contextOf, type CommonOptions } from './shared/context.ts';
import { runInDaemonOrHere } from './shared/hand-over.ts';
import { selectionOf } from './shared/results.ts';
import { markOf, shardOf, type ShardMark, type ShardOptions } from './shared/shard.ts';

export interface MutateOptions extends CommonOptions, ShardOptions {
  /** Keep to the source at or under these paths. */
  paths?: string[];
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
    filter: { paths?: string[]; against?: string; workspace?: string; shard?: string } | null;
    shard: ShardMark;
  }
>;

const MAX_BUDGET_S = 2_000_000;

/** Generates mutants and finds those that no test notices. Rejects with a `Refusal` if it cannot answer. */
export async function mutate(options: MutateOptions = {}): Promise<MutateAnswer> {
  const request = requestOf(options);
  const context = contextOf(options);
  return runInDaemonOrHere('mutate', options, context, () =>
    writeStore(context, async (store, warnings) =>
      mutateIn({ store, warnings, snapshot: await ProjectSnapshot.take(context, store) }, request, context),
    ),
  );
}

/**
 * Has the daemon try the mutants between its own runs. The daemon may interrupt this, and then resumes from the stored results.
 * Null if the daemon cannot.
 */
export async function mutateInDaemon(
  options: MutateOptions,
  context: Context,
  { scheduler }: Daemon,
): Promise<MutateAnswer | null> {
  const request = requestOf(options);
  // The daemon's sessions have the daemon's limits.
  const hasOwnLimits = options.jobs !== undefined || options.timeoutMs !== undefined;
  let [answered, executedEarlier] = [null as MutateAnswer | null, 0];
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
  options: MutateOptions;
  /** The budget counts from the first call, so that a wait for the store's lock is no part of it. */
  deadline(): AbortSignal | undefined;
}

function requestOf(options: MutateOptions): CheckedOptions {
  const { budget, endless = budget === undefined ? 'wait' : 'skip' } = options;
  if (budget !== undefined && !(budget >= 0 && budget <= MAX_BUDGET_S))
    throw new Refusal('usage', `The option \`budget\` cannot be ${budget}.`, 'Give a number of seconds.');
  if (!ENDLESS_RULES.includes(endless))
    throw new Refusal('usage', `The option \`endless\` cannot be ${endless}.`, 'Give wait or skip.');
  let signal: AbortSignal | undefined;
  const deadline = (): AbortSignal | undefined =>
    budget === undefined ? undefined : (signal ??= AbortSignal.timeout(Math.ceil(budget * 1_000)));
  return { options, shard: shardOf(options), endless, deadline };
}

async function mutateIn(
  { store, snapshot, warnings }: { store: Store; snapshot: ProjectSnapshot; warnings: Warning[] },
  { options, shard, endless, ...request }: CheckedOptions,
  context: Context,
): Promise<MutateAnswer> {
  const { against, all } = options;
  const deadline = request.deadline();
  const selection = selectionOf(options.paths, snapshot, context);
  const { ids, ...result } = await mutateProject(context, store, snapshot, {
    paths: selection.paths,
    against,
    deadline,
    shard,
    all,
    endless,
  });
  const filter = { ...selection, against, shard: options.shard };
  const filtered = Object.values(filter).some((value) => value !== undefined);
  return answer('mutate', {
    ...result,
    warnings: [
      ...warnings,
      ...omissionNotes(await omissionsOf(snapshot, context)),
      ...slowWayWarnings(snapshot, context),
    ],
    filtered,
    filter: filtered ? filter : null,
    shard: await markOf(shard, context.root, ids),
  });
}
