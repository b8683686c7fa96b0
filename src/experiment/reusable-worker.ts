// Runs test files in one reusable process, and tracks when that process is replaced.
import type { RunPlan } from '../model/experiment.ts';
import type { RunFacts } from '../model/facts.ts';
import type { RunRequest, Session, Worker } from '../runners/contract.ts';
import type { Target } from './engine.ts';

let processes = 0;

export class ReusableWorker {
  #held: { session: Session; worker: Worker } | undefined;
  #process = 0;
  #isClean = true;

  /** Whether a run of this kind would end the process that made the last run. */
  wouldReplace(process: RunPlan['process']): boolean {
    return process === 'fresh' || (process === 'clean' && !this.#isClean);
  }

  /** Gives the run's facts, and a number for the process that made it. */
  async run(
    { session, file }: Target,
    request: Omit<RunRequest, 'file'>,
    process: RunPlan['process'],
  ): Promise<{ facts: RunFacts; process: number }> {
    if (this.wouldReplace(process) || this.#held?.session !== session) this.close();
    this.#held ??= { session, worker: session.worker() };
    const wasClean = this.#isClean;
    this.#isClean = false;
    const facts = await this.#held.worker.run({ ...request, file });
    const isNew = facts.runInProcess === 1;
    if (isNew) this.#process = ++processes;
    // What one run has left stays, however cleanly a later one ends.
    this.#isClean = (isNew || wasClean) && facts.leftClean === true;
    return { facts, process: this.#process };
  }

  close(): void {
    this.#held?.worker.close();
    this.#held = undefined;
    this.#isClean = true;
  }
}
