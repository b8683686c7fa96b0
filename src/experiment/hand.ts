import type { RunFacts } from '../model/facts.ts';

import type { RunRequest, Session, Worker } from '../runners/contract.ts';
import type { Target } from './engine.ts';
import { Traces } from './traces.ts';

/** One worker's worth of runs, one after another. It knows whether a process has lasted, and what the runs may have left. */
export class Hand {
  /** Changes whenever the runs go on in another process. */
  process = 0;
  readonly #traces = new Map<string, Traces>();
  readonly #isolate: boolean;
  #held: { session: Session; worker: Worker } | undefined;

  constructor(isolate: boolean) {
    this.#isolate = isolate;
  }

  async run({ session, file }: Target, request: Omit<RunRequest, 'file'>): Promise<RunFacts> {
    if (this.#isolate || this.#held?.session !== session) this.close();
    this.#held ??= { session, worker: session.worker() };
    const facts = await this.#held.worker.run({ guard: 'changed', ...request, file });
    if (facts.runInProcess === 1) this.process++;
    this.tracesOf(file.file).take(facts.inputs);
    return facts;
  }

  tracesOf(testFile: string): Traces {
    const traces = this.#traces.get(testFile) ?? new Traces();
    this.#traces.set(testFile, traces);
    return traces;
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
