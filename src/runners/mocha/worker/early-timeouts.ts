// Lets a test or hook time out at once when nothing else can happen in the process before its timeout is due.
// Many a mutant keeps a callback from being called, and waiting for each would take most of the time of `mutate`.
import { clearTimeout, setTimeout } from 'node:timers';
import type { Choice } from '../../../model/choice.ts';
import { watchEventLoop } from '../../../runtime/event-loop.ts';
import { writeHeld } from '../../../runtime/events.ts';
import { intercept } from '../../../runtime/intercept.ts';
import type { MochaClass, Runnable } from './internals.ts';

/** Each look at the event loop takes some milliseconds, and a timer that repeats would cause one after another. */
const MOST_LOOKS = 10;
/** Node rounds the times of timers to whole milliseconds. */
const SLACK_MS = 2;

// Taken before any test can replace them.
const [later, cancel] = [setTimeout, clearTimeout];
const now = performance.now.bind(performance);

export class EarlyTimeouts {
  readonly #quietMs = watchEventLoop();
  /** Mocha's timer for the test or hook that runs now. It does not keep the process alive. */
  #pending: { timer: NodeJS.Timeout; due: number; looks: number } | undefined;
  /** A test that follows an early timeout would see less time pass than in a plain run. */
  #timeoutDecidesRun = false;

  constructor({ Runnable: { prototype } }: MochaClass) {
    intercept(prototype, 'resetTimeout', (args, call, self) => {
      const runnable = self as Runnable & { timer?: NodeJS.Timeout };
      const due = now() + runnable.timeout();
      const result = call(args);
      // In every run, so that a control sees the same timers as the mutant's run does.
      if (runnable.timer && runnable.timeout() > 0) {
        this.#release();
        this.#pending = { timer: runnable.timer.unref(), due, looks: 0 };
      }
      return result;
    });
    intercept(prototype, 'clearTimeout', (args, call, self) => {
      if ((self as { timer?: NodeJS.Timeout }).timer === this.#pending?.timer) this.#release();
      return call(args);
    });
  }

  /** Call this before each run. Timeouts come early only in a run whose first failure, of any test, decides it. */
  begin({ bail }: Choice): void {
    this.#timeoutDecidesRun = bail?.except.length === 0;
  }

  /**
   * Call this when the event loop is empty. It fires the pending timeout if nothing can come first, and otherwise
   * keeps the process alive for what may. Gives false if no timeout is pending.
   */
  onEmptyLoop(): boolean {
    const pending = this.#pending;
    if (!pending) return false;
    writeHeld();
    const leftMs = pending.due - now() - SLACK_MS;
    // Until some timer has fired, libuv may still mean to wake for one that has been cleared.
    const quietMs = pending.looks++ === 0 ? 1 : this.#quietMs();
    if (!this.#timeoutDecidesRun || pending.looks > MOST_LOOKS || quietMs <= 0 || leftMs <= 1)
      this.#release();
    if (this.#pending && quietMs >= leftMs) later(() => this.#fire(pending.timer), 1);
    else later(() => undefined, this.#pending ? quietMs : 1);
    return true;
  }

  #fire(timer: NodeJS.Timeout): void {
    if (timer !== this.#pending?.timer) return;
    this.#release();
    // Node keeps a timer's function in this member, until the timer is cleared.
    const onTimeout = Reflect.get(timer, '_onTimeout') as () => void;
    cancel(timer);
    onTimeout();
  }

  /** Leaves the pending timer to Mocha. It gets its `ref` back, or Node would wake for it even once it is cleared. */
  #release(): void {
    this.#pending?.timer.ref();
    this.#pending = undefined;
  }
}
