// The contract between the judges, which decide verdicts, and the run loop, which makes the runs that they ask for.
import type { Choice } from './choice.ts';
import type { RunFacts } from './facts.ts';
import type { Variant } from './variant.ts';

/** A whole tree in which `verify` runs tests. `hunk` is the fix with one hunk undone on disk. */
export type ArmName = 'fix' | 'base' | 'bridge' | 'hunk';

export interface RunPlan {
  /**
   * A `baseline` is unmutated and comes first. A `changed` run has the change, and `confirm`
   * repeats one that failed. A `control` is unmutated and follows a failure.
   */
  purpose: 'baseline' | 'changed' | 'confirm' | 'control';
  arm?: ArmName;
  variant: Variant;
  tests: Choice;
  /**
   * `clean` is a new process, or one that was shown to be clean after its last run. Changed code
   * whose steps are not counted gets a short time limit there, so a hang is only a suspicion. `same` is the process of the
   * run before if that is still alive. `fresh` is a new process.
   */
  process: 'clean' | 'same' | 'fresh';
}

export interface Run {
  plan: RunPlan;
  facts: RunFacts;
  /** Two runs have the same number exactly if one operating-system process made both. */
  process: number;
  /** The last run of the same test file before this one, in any experiment, was unmutated. */
  followsUnmutated: boolean;
}

export type Step<Verdict> = { verdict: Verdict } | { run: RunPlan };

/** A pure function: it gives the verdict that the runs so far support, or asks for the next run. */
export type Judge<Question, Verdict> = (question: Question, runs: readonly Run[]) => Step<Verdict>;

/** The whole test file without a change, in a new process. */
export const BASELINE: RunPlan = { purpose: 'baseline', variant: [], tests: {}, process: 'fresh' };
