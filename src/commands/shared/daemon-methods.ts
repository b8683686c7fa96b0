// Every request that the daemon answers, with the types of its parameters and its answer.
import type { EvidenceEntry, LineFacts, TestsEntry, ViewUpdate } from '../../daemon/editors/view.ts';
import type { Environment } from '../../daemon/environment.ts';
import type { ControlMethods, Method } from '../../daemon/socket/methods.ts';
import type { Repair } from '../../defects/repair/repair.ts';
import type { AcceptAnswer, AcceptOptions } from '../accept.ts';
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
  /** All the files that an editor has open, the latest first, until it disconnects. It may have just `saved` the first. */
  'editor-open': Method<{ files: string[]; saved: boolean }, object>;
  /** Each of these two answers once its view differs from what this connection was last told. */
  'editor-tests': Method<object, ViewUpdate<TestsEntry>>;
  'editor-evidence': Method<object, ViewUpdate<EvidenceEntry>>;
  'editor-line': Method<{ file: string; digest: string; line: number }, LineFacts | null>;
  /** The daemon does these for an editor, whose language server stays small that way. */
  'editor-run': Method<Pick<RunOptions, 'paths'>, object>;
  accept: Method<AcceptOptions, AcceptAnswer>;
  repair: Method<{ ids: string[] }, Repair[]>;
};

export type ParamsOf<Name extends keyof DaemonMethods> = DaemonMethods[Name]['params'];

/** The document of a command, whichever process makes it. */
export type AnswerOf<Name extends keyof DaemonMethods> = NonNullable<DaemonMethods[Name]['answer']>;
