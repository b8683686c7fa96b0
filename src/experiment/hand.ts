import type { RunFacts } from '../model/facts.ts';
import { leavesTraces } from '../model/inputs.ts';
import type { RunRequest, Session, Worker } from '../runners/contract.ts';
import type { Target } from './engine.ts';

/** One worker's worth of runs, one after another. It knows whether a process has lasted, and what the runs may have left. */
export class Hand {
  /** Changes whenever the runs go on in another process. */
  process = 0;
  /** The test files of which some run may have left something outside its process. */
  readonly leftTraces = new Set<string>();
  readonly #isolate: boolean;
  #held: { session: Session; worker: Worker } | undefined;

  constructor(isolate: boolean) {
    this.#isolate = isolate;
  }

  async run({ session, file }: Target, request: Omit<RunRequest, 'file'>): Promise<RunFacts> {
    if (this.#isolate || this.#held?.session !== session) this.close();
    this.#held ??= { session, worker: session.worker() };
    const facts = await this.#held.worker.run({ ...request, file });
    if (facts.runInProcess === 1) this.process++;
    if (leavesTraces(facts.inputs)) this.leftTraces.add(file.file);
    return facts;
  }

  /** Its process then serves the later runs. */
  runFresh(target: Target, request: Omit<RunRequest, 'file'>): Promise<RunFacts> {
    this.close();
    return this.run(target, request);
  }

  close(): void {
    this.#held?.worker.close();
    this.#held = undefined;
  }
}
