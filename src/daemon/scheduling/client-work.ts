// A client's long work, such as `mutate`, which the daemon does whenever no test file is due.
import { setMaxListeners } from 'node:events';
import type { Store } from '../../store/store.ts';

/**
 * Work that its signal stops, and that goes on from what it has stored when it is called again. It calls
 * `onAdvance` whenever it has stored something.
 */
export type Resumable = (store: Store, signal: AbortSignal, onAdvance: () => void) => Promise<void>;

/** Work whose own runs make test files due would otherwise be stopped for ever. */
const MOST_FRUITLESS_TURNS = 3;

export class ClientWork {
  /** Absent until the work has come to its end, or failed. */
  outcome: { error?: unknown } | undefined;
  readonly #work: Resumable;
  readonly #client: AbortSignal;
  #fruitlessTurns = 0;

  /** `client` aborts when the client has gone. */
  constructor(work: Resumable, client: AbortSignal) {
    this.#work = work;
    this.#client = client;
  }

  get givesWay(): boolean {
    return this.#fruitlessTurns <= MOST_FRUITLESS_TURNS;
  }

  /** Works until the end, or until `stop` aborts. */
  async takeTurn(store: Store, stop: AbortSignal): Promise<void> {
    const signal = AbortSignal.any([this.#client, stop]);
    setMaxListeners(0, signal);
    this.#fruitlessTurns++;
    try {
      await this.#work(store, signal, () => (this.#fruitlessTurns = 0));
      this.outcome = {};
    } catch (error) {
      if (!stop.aborted) this.outcome = { error };
    }
  }
}
