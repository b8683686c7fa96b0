// Tells when a run has been silent for longer than its step may take.
import type { Ending } from '../../model/facts.ts';
import { testKey } from '../../model/identity.ts';
import type { Limit } from '../contract.ts';
import type { Collector } from './collector.ts';

/** A test that has outlasted its timeout has failed, but may still be about to fail an assertion. */
const TIMEOUT_FACTOR = 1.05;
const TIMEOUT_GRACE_MS = 500;
/** Starting the runner runs none of the code under test, so being slow at it is never a hang. */
export const START_LIMIT_MS = 120_000;

/** Starts timing when it is made. */
export class Watchdog {
  readonly hung: Promise<Ending>;
  readonly #limit: Limit;
  readonly #collector: Collector;
  #onHang: ((ending: Ending) => void) | undefined;
  #timer: NodeJS.Timeout | undefined;

  constructor(limit: Limit, collector: Collector) {
    this.#limit = limit;
    this.#collector = collector;
    this.hung = new Promise((resolve) => (this.#onHang = resolve));
    this.#allow(Math.max(limit.stepMs, START_LIMIT_MS));
  }

  /** The collector has just been told of a step. `timeoutMs` is the runner's own limit for it. */
  step(timeoutMs: number, extraMs = 0): void {
    this.#allow(Math.min(allowance(this.#limit, timeoutMs, this.#collector) + extraMs, 2 ** 31 - 1));
  }

  stop(): void {
    clearTimeout(this.#timer);
  }

  #allow(ms: number): void {
    clearTimeout(this.#timer);
    const check = (): void => {
      if (this.#timer === own) this.#onHang?.({ kind: 'hung', step: this.#collector.step });
    };
    // If this process was the one held up, events are waiting to be read first.
    const own = (this.#timer = setTimeout(() => setImmediate(check), ms));
  }
}

/** How long the step that has just begun may take. */
function allowance(
  { stepMs, bodyMs, honourTimeouts }: Limit,
  timeoutMs: number,
  { step, running }: Collector,
): number {
  const bodies = bodyMs && step === 'body' ? [...running].map((test) => bodyMs[testKey(test)] ?? stepMs) : [];
  const own = honourTimeouts && timeoutMs > 0 ? timeoutMs * TIMEOUT_FACTOR + TIMEOUT_GRACE_MS : 0;
  return Math.max(own, ...(bodies.length > 0 ? bodies : [stepMs]));
}
