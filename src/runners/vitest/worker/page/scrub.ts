// Undoes what a run has left in its page, and tells whether all of it could be undone.
import type { RunnerApi } from '../../../../runtime/clean-up/scrub.ts';
import { SharedObjects } from '../../../../runtime/clean-up/shared-objects.ts';
import { isRecord } from '../../../../runtime/intercept.ts';
import { DocumentState } from './document.ts';
import { mayKeepState, watchCalls, watchHiddenState } from './hidden-state.ts';
import { PendingWork } from './pending-work.ts';

/** Made once Vitest is set up, before any code of the project has run. */
export class PageScrub {
  /** The first thing that a run used which may keep a state. */
  #holdsState: string | undefined;
  readonly #document = new DocumentState();
  readonly #pending = new PendingWork();
  readonly #objects = new SharedObjects(
    (owner, name) => mayKeepState(owner, name) && this.markHoldsState(name),
  );

  constructor({ objects, stateless }: RunnerApi) {
    const mark = (what: string): void => this.markHoldsState(what);
    watchHiddenState(mark);
    // The state of `expect` is among the objects.
    for (const [owner, isStateless] of stateless) {
      if (isRecord(owner))
        for (const name of Object.keys(owner))
          if (!isStateless(name) && name !== 'setState') watchCalls(owner, name, mark);
    }
    // Putting a member of the location back would load the page again, and the storages hold their items as members.
    for (const skipped of [location, localStorage, sessionStorage]) this.#objects.skip(skipped);
    const unnamed = [
      [].values(),
      new Map().values(),
      new Set().values(),
      ''.matchAll(/./g),
      async () => {},
      function* () {},
    ];
    for (const value of [window, document, document.documentElement, document.head, ...unnamed, ...objects])
      this.#objects.watch(value);
  }

  markHoldsState(what: string): void {
    this.#holdsState ??= what;
  }

  /** Whether a later run inherits nothing. */
  restore(): boolean {
    // First, since the run may have replaced what the rest calls.
    this.#objects.restore().stuck.forEach((key) => this.markHoldsState(String(key)));
    this.#pending.end();
    const holdsState = this.#holdsState;
    const isRestored = this.#document.restore();
    this.#holdsState = holdsState ?? (isRestored ? undefined : 'document');
    return this.#holdsState === undefined;
  }
}
