// Watches how a node:test process ends. An exit that `Ending` does not report as expected reads as a crash.
import type { ErrorFacts } from '../../../model/facts.ts';
import { describeError } from '../../../runtime/errors.ts';
import { emit } from '../../../runtime/events.ts';
import { intercept } from '../../../runtime/intercept.ts';
import { Linger } from '../../../runtime/linger.ts';
import type { Recorder } from '../../../runtime/trace/recorder.ts';
import type { FileRun } from './file-run.ts';
import { usesNodeTest } from './internals.ts';
import type { RootEvents } from './observe.ts';
import type { NodeTestJob } from './protocol.ts';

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
  /** Absent in a plain run. */
  readonly #linger: Linger | undefined;

  constructor(job: NodeTestJob, run: FileRun, recorder: Recorder) {
    this.#job = job;
    this.#run = run;
    this.#recorder = recorder;
    if (!job.plain) this.#linger = new Linger(recorder);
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
    if (!this.#run.idle) return;
    const explained = this.#run.failed || this.#run.selection.partial;
    this.#linger?.wait(explained, () => {
      if (this.#run.idle) this.#finish(explained ? 'done' : 'lingered');
    });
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
