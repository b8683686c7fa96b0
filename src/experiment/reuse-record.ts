// Notices when reusing processes does not work for a test file, so that no more runs are wasted on trying.
import type { RunPlan } from '../model/experiment.ts';
import type { RunFacts } from '../model/facts.ts';
import { among } from '../model/identity.ts';
import type { Timed } from './limits.ts';

const LEAST_FAULTS = 3;

/** Counts how a test file's runs in used processes went. It chooses a way to run, and never a verdict. */
export class ReuseRecord {
  readonly #runs = { good: 0, bad: 0 };
  readonly #controls = { good: 0, bad: 0 };

  /** True once most runs in used processes have been abandoned, or most controls there have failed. */
  get needsNewProcesses(): boolean {
    return [this.#runs, this.#controls].some(({ good, bad }) => bad >= LEAST_FAULTS && bad > good);
  }

  note({ purpose, variant }: RunPlan, facts: RunFacts, baseline: Timed | undefined): void {
    if (facts.runInProcess === 1) return;
    this.#runs[facts.abandoned ? 'bad' : 'good']++;
    // A control with switches may fail because of those.
    if (purpose !== 'control' || variant.length > 0) return;
    const passedBefore = among(baseline?.tests.filter(({ state }) => state === 'passed'));
    const failed = facts.tests.some((test) => test.state === 'failed' && passedBefore(test));
    this.#controls[failed || facts.errors.length > 0 ? 'bad' : 'good']++;
  }
}
