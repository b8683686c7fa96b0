import type { Target } from '../experiment/engine.ts';
import type { RunFacts } from '../model/facts.ts';
import type { RunRequest } from '../runners/contract.ts';
import type { Arm } from './arms.ts';

/**
 * Lets arms take turns at running tests. A global set-up may hold a port or a database for as long
 * as its session is open, so such a session is closed before another arm runs. The caller sees to
 * it that the runs of one arm have ended by then.
 */
export class Turns {
  #holder: Arm | undefined;
  #released: Promise<void> = Promise.resolve();
  #anyHeld = false;

  /** Whether any run so far had a global set-up. */
  get exclusive(): boolean {
    return this.#anyHeld;
  }

  async run(arm: Arm, target: Target, request: Omit<RunRequest, 'file'>): Promise<RunFacts> {
    if (this.#holder && this.#holder !== arm) {
      this.#released = this.#holder.engine.close();
      this.#holder = undefined;
    }
    await this.#released;
    const session = await arm.engine.session(target.workspace, target.launch);
    const facts = await arm.engine.run({ ...target, session }, request);
    if (session.setupFiles.some((file) => facts.inputs.elsewhere.includes(file)))
      [this.#holder, this.#anyHeld] = [arm, true];
    return facts;
  }
}
