// What the run loop knows of one test file, across all the experiments on it.
import type { ArmName } from '../model/experiment.ts';
import type { RunFacts } from '../model/facts.ts';
import type { SideEffects } from '../model/guard.ts';
import type { Target } from './engine.ts';
import type { Timed } from './limits.ts';
import type { ReuseRecord } from './reuse-record.ts';

export interface TestedFile {
  target: Target;
  /** An unmutated run, from which the time limits follow and which gives the order of the tests. */
  baseline?: Timed;
  /** An unmutated run in a new process, where the baseline proved too quick a measure for one. */
  coldBaseline?: Timed;
  /** The file's tests use something that may keep a state which the guard cannot undo, such as a database. */
  usesOutsideState?: boolean;
  /** Whether the last run of this file had a change. The run loop updates this. */
  ranChanged?: boolean;
  /** The run loop makes and updates this. */
  reuse?: ReuseRecord;
  /** For `verify`, whose plans name the arm to run in. */
  arms?: FileInArms;
}

export interface FileInArms {
  /** A plan that names no arm runs in the fix arm. */
  targetIn(arm: ArmName): Promise<Target>;
  /** Called as each run ends. Returns whether the run's process may stay for a later run. */
  ran(arm: ArmName, target: Target, facts: RunFacts): boolean;
  /** False for real commits, which run as they would by hand. */
  guarded: boolean;
  /** What the baseline did, for a guarded run in another arm than the baseline's. */
  effects?: SideEffects;
}
