// The workers of a session that starts its test processes itself, without an executor.
import type { RunFacts } from '../../model/facts.ts';
import type { RunRequest, Worker } from '../contract.ts';

export class Workers {
  readonly #signal: AbortSignal;
  readonly #closing = new AbortController();
  readonly #open = new Set([this.#closing]);
  readonly #stop = (): void => this.#open.forEach((closed) => closed.abort());

  /** Aborting `signal` closes every worker, and rejects their runs. */
  constructor(signal: AbortSignal) {
    signal.throwIfAborted();
    this.#signal = signal;
    signal.addEventListener('abort', this.#stop);
  }

  /** Aborts when the session ends. It is for a process that serves several workers. */
  get closing(): AbortSignal {
    return this.#closing.signal;
  }

  /** `begin` gets the signal that the worker has been closed, and gives the function that makes its runs. */
  add(begin: (closed: AbortSignal) => (request: RunRequest) => Promise<RunFacts>): Worker {
    const closed = new AbortController();
    this.#open.add(closed);
    const run = begin(closed.signal);
    return {
      run: async (request) => {
        this.#signal.throwIfAborted();
        const facts = await run(request);
        this.#signal.throwIfAborted();
        return facts;
      },
      close: () => {
        this.#open.delete(closed);
        closed.abort();
      },
    };
  }

  close(): void {
    this.#signal.removeEventListener('abort', this.#stop);
    this.#stop();
  }
}
