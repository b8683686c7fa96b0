// Every request that the daemon answers, with the types of its parameters and its answer.
import type { Environment } from '../../daemon/environment.ts';
import type { ControlMethods, Method } from '../../daemon/socket/methods.ts';
import type { ChangesAnswer, ChangesOptions } from '../changes.ts';
import type { DefectsAnswer, DefectsOptions } from '../defects.ts';
import type { MutatedOrReviewed, MutateOrReview } from '../mutate.ts';
import type { ProveAnswer, ProveOptions } from '../prove.ts';
import type { RunAnswer, RunOptions } from '../run.ts';
import type { StatusAnswer, StatusOptions, SummaryAnswer, SummaryOptions } from '../status.ts';
import type { WaitAnswer, WaitOptions } from '../wait.ts';
import type { WhyAnswer, WhyOptions } from '../why.ts';
import type { CommonOptions } from './context.ts';

/** The answer null tells the client to do the work itself. */
export type DaemonMethods = ControlMethods & {
  wait: Method<WaitOptions, WaitAnswer>;
  changes: Method<ChangesOptions, ChangesAnswer>;
  summary: Method<SummaryOptions, SummaryAnswer | null>;
  status: Method<StatusOptions, StatusAnswer | null>;
  why: Method<WhyOptions, WhyAnswer | null>;
  defects: Method<DefectsOptions, DefectsAnswer | null>;
  run: Method<RunOptions & { environment: Environment }, RunAnswer | null>;
  mutate: Method<MutateOrReview & { environment: Environment }, MutatedOrReviewed | null>;
  prove: Method<ProveOptions & { environment: Environment }, ProveAnswer | null>;
  /** The daemon starts no work until the client disconnects. */
  pause: Method<CommonOptions, null>;
};

export type ParamsOf<Name extends keyof DaemonMethods> = DaemonMethods[Name]['params'];

/** The document of a command, whichever process makes it. */
export type AnswerOf<Name extends keyof DaemonMethods> = NonNullable<DaemonMethods[Name]['answer']>;
