import { hadGlobalSetUp, type Target } from '../experiment/engine.ts';
import type { RunFacts } from '../model/facts.ts';
import type { RunRequest, Session, Worker } from '../runners/contract.ts';
import type { Arm } from './arms.ts';

type Request = Omit<RunRequest, 'file'>;

/**
 * Lets arms take turns at running tests. A global set-up may hold a port or a database for as long
 * as its session is open, so such a session is closed before another arm runs. The caller sees to
 * it that the runs of one arm have ended by then.
 */
export class Turns {
  #holder: Arm | undefined;
  #released: Promise<void> = Promise.resolve();
  #anyHeld = false;
  #kept: { target: Target; worker: Worker } | undefined;

  /** Whether any run so far had a global set-up. */
  get exclusive(): boolean {
    return this.#anyHeld;
  }

  /** Runs a file in a new process. With `keep`, that process waits for `runWarm`, unless another does. */
  async run(arm: Arm, target: Target, request: Request, keep = false): Promise<RunFacts> {
    const session = await this.#sessionIn(arm, target);
    const worker = session.worker();
    const facts = await runOn(worker, arm, target, request);
    const held = hadGlobalSetUp(session, facts);
    if (held) [this.#holder, this.#anyHeld] = [arm, true];
    if (keep && !held && !this.#kept) this.#kept = { target, worker };
    else worker.close();
    return facts;
  }

  /** Lends a target, with its session open, to work that makes its own runs. */
  async inTurn<T>(arm: Arm, target: Target, work: (target: Target) => Promise<T>): Promise<T> {
    const session = await this.#sessionIn(arm, target);
    if (this.#anyHeld) this.#holder = arm;
    return work({ ...target, session });
  }

  /** Runs a file once more in the process that was kept for it, if one was, and ends that process. */
  async runWarm(arm: Arm, target: Target, request: Request): Promise<RunFacts | undefined> {
    if (this.#kept?.target !== target || this.#anyHeld) return undefined;
    const { worker } = this.#kept;
    this.#kept = undefined;
    return runOn(worker, arm, target, request).finally(() => worker.close());
  }

  /** Ends the process that was kept, if it was not needed. */
  release(): void {
    this.#kept?.worker.close();
    this.#kept = undefined;
  }

  async #sessionIn(arm: Arm, { workspace, launch }: Target): Promise<Session> {
    if (this.#holder && this.#holder !== arm) {
      this.#released = this.#holder.engine.close();
      this.#holder = undefined;
    }
    await this.#released;
    return arm.engine.session(workspace, launch);
  }
}

function runOn(
  worker: Worker,
  { engine }: Arm,
  { workspace, file }: Target,
  request: Request,
): Promise<RunFacts> {
  return engine.options.slots.take(workspace, () => worker.run({ ...request, file }));
}
