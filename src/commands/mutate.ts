import { omissionNotes, omissionsOf } from '../freshness/omissions.ts';
import { Survey } from '../freshness/survey.ts';
import { Refusal } from '../model/refusal.ts';
import type { Warning } from '../model/warning.ts';
import { mutateProject, type MutateResult } from '../mutants/mutate.ts';
import { writeStore } from '../store/access.ts';
import { answer, type Answer } from './answer.ts';
import { contextOf, type CommonOptions } from './context.ts';
import { besideDaemon } from './hand-over.ts';
import { selectionOf } from './results.ts';
import { markOf, shardOf, type ShardMark, type ShardOptions } from './shard.ts';

export interface MutateOptions extends CommonOptions, ShardOptions {
  /** Keep to the source at or under these paths. */
  paths?: string[];
  /** Keep to mutants that start on a line which differs from the merge base with this ref. */
  against?: string;
  /** Stop after this many seconds, and say what is left. */
  budget?: number;
  /** Try mutants with a current verdict too. */
  all?: boolean;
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
  const { against, budget, all } = options;
  if (budget !== undefined && !(budget >= 0 && budget <= MAX_BUDGET_S))
    throw new Refusal('usage', `The option \`budget\` cannot be ${budget}.`, 'Give a number of seconds.');
  const shard = shardOf(options);
  const context = contextOf(options);
  return besideDaemon(context, () =>
    writeStore(context, async (store, warnings) => {
      const deadline = budget === undefined ? undefined : AbortSignal.timeout(Math.ceil(budget * 1_000));
      const survey = await Survey.take(context, store);
      const selection = selectionOf(options.paths, survey, context);
      const { ids, ...result } = await mutateProject(context, store, survey, {
        paths: selection.paths,
        against,
        deadline,
        shard,
        all,
      });
      const filter = { ...selection, against, shard: options.shard };
      const filtered = Object.values(filter).some((value) => value !== undefined);
      return answer('mutate', {
        ...result,
        warnings: [...warnings, ...omissionNotes(await omissionsOf(survey, context))],
        filtered,
        filter: filtered ? filter : null,
        shard: await markOf(shard, context.root, ids),
      });
    }),
  );
}
