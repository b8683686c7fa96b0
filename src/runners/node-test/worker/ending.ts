// Watches how a node:test process ends. An exit that `Ending` does not report as expected reads as a crash.
import { clearTimeout, setTimeout } from 'node:timers';
import type { ErrorFacts } from '../../../model/facts.ts';
import { emit } from '../../../runtime/events.ts';
import { intercept } from '../../../runtime/intercept.ts';
import type { Recorder } from '../../../runtime/trace/recorder.ts';
import { describeError } from './errors.ts';
import type { FileRun } from './file-run.ts';
import { usesNodeTest } from './internals.ts';
import type { RootEvents } from './observe.ts';
import { watchTimers } from './pending-timers.ts';
import type { NodeTestJob } from './protocol.ts';

/** How long a process may stay after its tests. A failed or skipped test often leaves its server open. */
const LINGER_MS = { explained: 1_000, unexplained: 4_000 };
/** A process that waits for a timer gets up to this much longer. */
const MOST_TIMER_MS = 60_000;

// Taken before any test can mock them.
const [later, cancel] = [setTimeout, clearTimeout];

/** Handles uncaught errors, an empty event loop, and a process that lingers after its tests. */
export class Ending implements RootEvents {
  readonly #job: NodeTestJob;
  readonly #run: FileRun;
  readonly #recorder: Recorder;
  /** The uncaught error that is being handled now. */
  #uncaught: { thrown: unknown } | undefined;
  #scriptError: ErrorFacts | undefined;
  #drained = false;
  #over = false;
  readonly #untilLastTimer: (() => number) | undefined;
  #linger: NodeJS.Timeout | undefined;

  constructor(job: NodeTestJob, run: FileRun, recorder: Recorder) {
    this.#job = job;
    this.#run = run;
    this.#recorder = recorder;
    if (!job.plain) this.#untilLastTimer = watchTimers();
    // A listener would change what Node does with an error, and could not come after the project's own.
    intercept(process, 'emit', (args, call) => {
      const [event, thrown] = args;
      if (event === 'beforeExit') this.#drained = true;
      if (event === 'exit') return this.#exit(() => call(args));
      if (event !== 'uncaughtException' && event !== 'unhandledRejection') return call(args);
      let handled: unknown = false;
      this.#uncaught = { thrown };
      try {
        return (handled = call(args));
      } finally {
        this.#uncaught = undefined;
        // A rejection that nothing handles comes back as an exception.
        if (!handled && event === 'uncaughtException') this.#fatal(thrown);
      }
    });
  }

  disowned(): void {
    if (this.#uncaught) this.#run.fileError(describeError(this.#uncaught.thrown, this.#run.strayPhase));
  }

  /** Before Node 24, a promise that can never settle cancels every test that is left. It is a hang of one. */
  eventLoopEmptied(): void {
    if (!this.#run.idle && !this.#job.plain) this.#finish('stalled');
  }

  /** More tests may yet be declared, so a plain run waits for the exit however long that takes. */
  testsEnded(): void {
    if (this.#job.plain || !this.#run.idle) return;
    const explained = this.#run.failed || this.#run.selection.partial;
    const timerMs = this.#untilLastTimer?.() ?? 0;
    const wait = explained
      ? LINGER_MS.explained
      : LINGER_MS.unexplained + (timerMs <= MOST_TIMER_MS ? timerMs : 0);
    this.#recorder.step('hook', wait);
    cancel(this.#linger);
    this.#linger = later(() => {
      if (this.#run.idle) this.#finish(explained ? 'done' : 'lingered');
    }, wait).unref();
  }

  #fatal(thrown: unknown): void {
    const error = describeError(thrown, this.#run.strayPhase);
    if (this.#isScript() && (error.kind === 'assert' || error.kind === 'matcher'))
      this.#scriptError = { ...error, phase: 'body' };
    else this.#run.fileError(error);
    if (!this.#run.started || this.#run.idle) this.#finish('exiting');
  }

  #exit(listeners: () => unknown): unknown {
    try {
      const result = listeners();
      const { idle, started } = this.#run;
      // `process.exit(0)` before the first test would otherwise read as a file without tests.
      if (idle && (started || this.#drained || !usesNodeTest())) this.#finish('exiting');
      return result;
    } catch (thrown) {
      this.#fatal(thrown);
      throw thrown;
    }
  }

  #finish(how: 'done' | 'lingered' | 'stalled' | 'exiting'): void {
    if (this.#over) return;
    this.#over = true;
    if (this.#isScript() && !this.#run.failed) this.#reportScript();
    this.#recorder.end();
    this.#run.reach.close();
    if (how === 'stalled' || how === 'exiting') emit({ type: how });
    else emit({ type: 'done', reuse: 'none', lingered: how === 'lingered' });
  }

  #isScript(): boolean {
    return this.#job.script !== undefined && !usesNodeTest();
  }

  #reportScript(): void {
    const errors = this.#scriptError ? [this.#scriptError] : [];
    const test = { name: [this.#job.script ?? ''], inverted: false, line: 1, skipped: false };
    emit({ type: 'declared', tests: [test] });
    const result = {
      state: errors.length > 0 ? ('failed' as const) : ('passed' as const),
      errors,
      fixtures: [],
      reached: this.#run.reach.atLoad(),
      durationMs: process.uptime() * 1_000,
    };
    emit({ type: 'result', test: 0, result });
  }
}
