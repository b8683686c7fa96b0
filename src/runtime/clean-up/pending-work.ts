// Tracks what a run has started and not finished, which would go on during the next run.
import timers from 'node:timers';
import promisedTimers from 'node:timers/promises';
import { intercept } from '../intercept.ts';

// Taken before any test can replace them.
const activeResources = process.getActiveResourcesInfo.bind(process);
const now = performance.now.bind(performance);
const { clearTimeout, clearImmediate } = timers;

/** Timers are tracked one by one, and the process's own output may be on its way. */
const NOT_COUNTED = new Set(['Timeout', 'Immediate', 'SimpleWriteWrap']);

/** Node rounds the times of timers to whole milliseconds. */
const TIMER_SLACK_MS = 3;

export class PendingWork {
  /** `due` is absent for a timer that repeats. */
  #timers: { clear: () => void; due?: number }[] = [];
  /** The promises of `timers/promises` that have not settled. Nothing can cancel them. */
  #waits = 0;
  #threads = 0;
  #resourcesAtStart: string[] | undefined;

  constructor() {
    const clearers = { setTimeout: clearTimeout, setInterval: clearTimeout, setImmediate: clearImmediate };
    for (const [name, clear] of Object.entries(clearers)) {
      intercept(timers, name, (args, call) => {
        const timer = call(args) as NodeJS.Timeout & NodeJS.Immediate;
        const due = name === 'setInterval' ? undefined : now() + (typeof args[1] === 'number' ? args[1] : 0);
        if (this.#resourcesAtStart) this.#timers.push({ clear: () => clear(timer), due });
        return timer;
      });
      Reflect.set(globalThis, name, Reflect.get(timers, name));
    }
    for (const name of ['setTimeout', 'setImmediate']) {
      intercept(promisedTimers, name, (args, call) => {
        this.#waits++;
        return (call(args) as Promise<unknown>).finally(() => this.#waits--);
      });
    }
  }

  /** What is open now belongs to the runner. */
  begin(): void {
    this.#resourcesAtStart = openResources();
    // Node does not list a thread among its resources.
    process.on('worker', (thread) => {
      this.#threads++;
      thread.once('exit', () => this.#threads--);
    });
  }

  /** Whether a timer may be about to fire, or a call to end. */
  mayGoOnNow(): boolean {
    const time = now();
    return !this.#isIdle() || this.#timers.some(({ due = time }) => Math.abs(due - time) < TIMER_SLACK_MS);
  }

  /** Clears the run's timers. False if something else goes on, such as a server, a child process or a read. */
  cancel(): boolean {
    for (const { clear } of this.#timers.splice(0)) clear();
    return this.#isIdle();
  }

  #isIdle(): boolean {
    const own = [...(this.#resourcesAtStart ?? [])];
    const isOwn = (kind: string): boolean =>
      own.includes(kind) && own.splice(own.indexOf(kind), 1).length > 0;
    return this.#waits === 0 && this.#threads === 0 && openResources().every(isOwn);
  }
}

function openResources(): string[] {
  return activeResources().filter((kind) => !NOT_COUNTED.has(kind));
}
