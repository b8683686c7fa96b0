// A client's long work, such as `mutate`, which the daemon does whenever no test file is due.
import { setMaxListeners } from 'node:events';
import type { Context } from '../../experiment/context.ts';
import type { ProjectSnapshot } from '../../freshness/results/project-snapshot.ts';
import type { Store } from '../../store/store.ts';

/** What the daemon gives a job in the background. */
export interface Turn {
  store: Store;
  /** The project as the daemon has just found it. */
  snapshot: ProjectSnapshot;
  signal: AbortSignal;
  /** The daemon's open sessions, and the slots that their guard uses. Absent if they cannot serve every launch. */
  kept?: Required<Pick<Context, 'lender' | 'slots'>>;
  /** Replaces the spare workers that the job has used up. Given with `kept`. */
  startSpares?: () => void;
}

/**
 * Work that its signal stops, and that goes on from what it has stored when it is called again. It calls
 * `onAdvance` whenever it has stored something.
 */
export type Resumable = (turn: Turn, onAdvance: () => void) => Promise<void>;

export type InTurn = (signal: AbortSignal, work: (turn: Turn) => Promise<void>) => Promise<void>;

/** Work whose own runs make test files due would otherwise be stopped for ever. */
const MOST_FRUITLESS_TURNS = 3;

export class ClientWork {
  /** Absent until the work has come to its end, or failed. */
  outcome: { error?: unknown } | undefined;
  /** No command waits for the work. It comes after that of commands, and is given up rather than hold up a test. */
  readonly isOptional: boolean;
  readonly #work: Resumable;
  readonly #client: AbortSignal;
  #fruitlessTurns = 0;

  /** `client` aborts when the client has gone. */
  constructor(work: Resumable, client: AbortSignal, isOptional: boolean) {
    this.isOptional = isOptional;
    this.#work = work;
    this.#client = client;
  }

  get givesWay(): boolean {
    return this.isOptional || this.#fruitlessTurns <= MOST_FRUITLESS_TURNS;
  }

  /** Works until the end, or until `stop` aborts. `inTurn` prepares a turn that the given signal stops. */
  async takeTurn(stop: AbortSignal, inTurn: InTurn): Promise<void> {
    const signal = AbortSignal.any([this.#client, stop]);
    setMaxListeners(0, signal);
    this.#fruitlessTurns++;
    try {
      await inTurn(signal, (turn) => this.#work(turn, () => (this.#fruitlessTurns = 0)));
      this.outcome = {};
    } catch (error) {
      if (!stop.aborted) this.outcome = { error };
      else if (this.isOptional && this.#fruitlessTurns > MOST_FRUITLESS_TURNS) this.outcome = {};
    }
  }
}
