// Waits for a process to end by itself after its last test, and says when it has stayed too long.
import { clearTimeout, setTimeout } from 'node:timers';
import { watchTimers } from './pending-timers.ts';
import type { Recorder } from './trace/recorder.ts';

/** How long a process may stay after its tests. A failed or skipped test often leaves its server open. */
const LINGER_MS = { explained: 1_000, unexplained: 4_000 };
/** A process that waits for a timer gets up to this much longer. */
const MOST_TIMER_MS = 60_000;

// Taken before any test can mock them.
const [later, cancel] = [setTimeout, clearTimeout];

/** Made before any test loads, since it must see every timer. */
export class Linger {
  readonly #recorder: Recorder;
  readonly #untilLastTimer = watchTimers();
  #timer: NodeJS.Timeout | undefined;

  constructor(recorder: Recorder) {
    this.#recorder = recorder;
  }

  /** Begins the wait anew. `isExplained` says that a test has failed or was left out. */
  wait(isExplained: boolean, onTooLong: () => void): void {
    const timerMs = this.#untilLastTimer();
    const ms = isExplained
      ? LINGER_MS.explained
      : LINGER_MS.unexplained + (timerMs <= MOST_TIMER_MS ? timerMs : 0);
    this.#recorder.step('hook', ms);
    cancel(this.#timer);
    this.#timer = later(onTooLong, ms).unref();
  }
}
