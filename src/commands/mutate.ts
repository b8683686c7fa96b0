import { slowWayWarnings } from '../freshness/results/caveats.ts';
import { omissionNotes, omissionsOf } from '../freshness/results/omissions.ts';
import { ProjectSnapshot } from '../freshness/results/project-snapshot.ts';
import { Refusal } from '../model/refusal.ts';
import type { Warning } from '../model/warning.ts';
import { mutateProject, type MutateResult } from '../mutants/mutate.ts';
import { ENDLESS_RULES, type EndlessRule } from '../mutants/scheduling/scheduler.ts';
import { writeStore } from '../store/access.ts';
import { answer, type Answer } from './shared/answer.ts';
import { contextOf, type CommonOptions } from './shared/context.ts';
import { withDaemonPaused } from './shared/hand-over.ts';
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
  const { against, budget, all, endless = budget === undefined ? 'wait' : 'skip' } = options;
  if (budget !== undefined && !(budget >= 0 && budget <= MAX_BUDGET_S))
    throw new Refusal('usage', `The option \`budget\` cannot be ${budget}.`, 'Give a number of seconds.');
  if (!ENDLESS_RULES.includes(endless))
    throw new Refusal('usage', `The option \`endless\` cannot be ${endless}.`, 'Give wait or skip.');
  const shard = shardOf(options);
  const context = contextOf(options);
  return withDaemonPaused(context, () =>
    writeStore(context, async (store, warnings) => {
      const deadline = budget === undefined ? undefined : AbortSignal.timeout(Math.ceil(budget * 1_000));
      const snapshot = await ProjectSnapshot.take(context, store);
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
    }),
  );
}
