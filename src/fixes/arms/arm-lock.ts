// Keeps two arms of one change from holding the same port or database at once.
import { hadGlobalSetUp, type Target } from '../../experiment/engine.ts';
import type { RunFacts } from '../../model/facts.ts';
import type { Arm } from './arms.ts';

/**
 * A global set-up may hold a port or a database for as long as its session is open, so such a
 * session is closed before another arm runs. The caller sees to it that the first arm's runs have ended by then.
 */
export class ArmLock {
  #holder: Arm | undefined;
  #released: Promise<void> = Promise.resolve();
  #anyHeld = false;

  /** Whether any run so far had a global set-up. */
  get exclusive(): boolean {
    return this.#anyHeld;
  }

  /** Gives the target with a session that is open in the arm, once no other arm holds anything. */
  async enter(arm: Arm, target: Target): Promise<Target> {
    if (this.#holder && this.#holder !== arm) this.#released = this.#holder.engine.close();
    this.#holder = this.#anyHeld ? arm : undefined;
    await this.#released;
    return { ...target, session: await arm.engine.session(target.workspace, target.launch) };
  }

  ran(arm: Arm, { session }: Target, facts: RunFacts): void {
    if (hadGlobalSetUp(session, facts)) [this.#holder, this.#anyHeld] = [arm, true];
  }
}
