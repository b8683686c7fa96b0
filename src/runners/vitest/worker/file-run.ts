// Follows one Vitest file as it runs, and reports each test's steps, errors and result.
import type { Choice } from '../../../model/choice.ts';
import type { ErrorFacts, Step } from '../../../model/facts.ts';
import { emit } from '../../../runtime/events.ts';
import { Reach } from '../../../runtime/reach.ts';
import type { Recorder } from '../../../runtime/trace/recorder.ts';
import { describeReported, type ErrorReader } from './errors.ts';
import type { Suite, Task, Test } from './internals.ts';
import type { WorkerJob } from './protocol.ts';
import { bailAfter, leaveOut, nameOf, pathOf, suitesAbove, testsUnder, willRun } from './tasks.ts';

type FileJob = Choice & Pick<WorkerJob, 'isShared'>;

export type StepRecorder = Pick<Recorder, 'step'>;

interface Running {
  /** Parallel to the errors of Vitest's result, as far as they have been read. */
  errors: ErrorFacts[];
  fixtures: string[];
  /** The members of the context before any fixture. */
  bareContext: string[];
  inBody: boolean;
  thrown: unknown[];
  countError: boolean;
}

/** Turns what Vitest does with one test file into events. */
export class FileRun<Job extends FileJob = FileJob> {
  readonly job: Job;
  readonly reach = new Reach<Task>();
  timedOut = false;
  readonly #recorder: StepRecorder;
  readonly #reader: ErrorReader;
  readonly #indexes = new Map<Task, number>();
  readonly #running = new Map<Test, Running>();
  readonly #reported = new Set<Test>();
  #hookTimeout = 0;
  #failedToLoad = false;

  constructor(job: Job, recorder: StepRecorder, reader: ErrorReader) {
    this.job = job;
    this.#recorder = recorder;
    this.#reader = reader;
  }

  collected(file: Suite, hookTimeout: number): void {
    this.#hookTimeout = hookTimeout;

    leaveOut(file, this.job);
    const tests = testsUnder(file).map((test) => {
      this.#indexes.set(test, this.#indexes.size);
      if (!this.job.plain) test.retry = 0;
      return {
        name: [...(this.job.isShared ? [pathOf(file)] : []), ...nameOf(test)],
        inverted: test.fails === true,
        line: test.location?.line,
        skipped: !willRun(test),
      };
    });
    emit({ type: 'declared', tests });
  }

  suiteStarted(suite: Suite): void {
    // Only now has Vitest also failed a file for having no tests.
    if (suite === suite.file) {
      this.#failedToLoad = suite.result?.state === 'fail';
      for (const error of suite.result?.errors ?? [])
        emit({ type: 'error', error: describeReported(error, 'load'), tests: this.#wholeFile(suite) });
    }
    this.#step('hook');
    this.reach.enterSuite(suite);
  }

  suiteEnded(suite: Suite): void {
    this.#step('hook');
    this.reach.enterSuite(suitesAbove(suite).at(-1));
    const under = testsUnder(suite).map((test) => this.#indexOf(test));
    // A plain run fails for an empty suite too, but that says nothing about any test.
    const isOfFile = under.length === 0 && this.job.plain;
    if (suite === suite.file && under.length === 0 && this.#failedToLoad) return;
    for (const error of suite.result?.errors ?? []) {
      const tests = isOfFile ? this.#wholeFile(suite) : under;
      emit({ type: 'error', error: describeReported(error, 'hook'), tests });
    }
  }

  tryStarted(test: Test): void {
    if (!this.#running.has(test)) {
      const bareContext = Object.keys(test.context);
      this.#running.set(test, {
        errors: [],
        fixtures: [],
        bareContext,
        inBody: false,
        thrown: [],
        countError: false,
      });
    }
    this.#step('hook', test);
    this.reach.startTest(test);
  }

  async body(test: Test, run: () => unknown): Promise<void> {
    const running = this.#readHookErrors(test);
    Object.assign(running, { inBody: true, thrown: [], countError: false });
    this.#step('body', test);
    try {
      await (test.concurrent ? this.reach.concurrently(test, run) : run());
    } catch (error) {
      const errors: unknown[] = Array.isArray(error) ? error : [error];
      running.thrown = errors.flatMap((one): unknown[] =>
        one instanceof AggregateError ? one.errors : [one],
      );
      throw error;
    } finally {
      running.fixtures = Object.keys(test.context).filter((key) => !running.bareContext.includes(key));
    }
  }

  /** The test made another number of assertions than it announced. */
  countFailed(test: Test): void {
    this.#of(test).countError = true;
  }

  /** Vitest has added the body's errors to the result: the soft ones, then what was thrown. */
  tryEnded(test: Test): void {
    const running = this.#of(test);
    const reported = running.inBody ? (test.result?.errors ?? []).slice(running.errors.length) : [];
    const firstThrown = reported.length - running.thrown.length - Number(running.countError);
    for (const [index, error] of reported.entries()) {
      if (index < firstThrown) running.errors.push(this.#reader.soft(error));
      else if (running.countError)
        running.errors.push({ ...describeReported(error, 'body'), kind: 'matcher' });
      else running.errors.push(this.#reader.thrown(running.thrown[index - firstThrown], error, test));
    }
    running.inBody = false;
    this.timedOut ||= test.context.signal.aborted;
    this.#step('hook', test);
  }

  testEnded(test: Test): void {
    const { state, duration = 0, errors: reported = [] } = test.result ?? {};
    const running = this.#running.get(test);
    let errors: ErrorFacts[] = [];
    if (state === 'fail' && running && !test.fails) errors = this.#readHookErrors(test).errors;
    else if (state === 'fail')
      errors = reported.map((error) => ({ ...describeReported(error, 'body'), kind: 'unknown' }));
    this.#running.delete(test);
    this.#reported.add(test);
    const result = {
      state:
        state === 'pass'
          ? ('passed' as const)
          : state === 'fail'
            ? ('failed' as const)
            : ('skipped' as const),
      errors,
      fixtures: running?.fixtures ?? [],
      reached: this.reach.endTest(test, suitesAbove(test)),
      durationMs: duration,
    };
    emit({ type: 'result', test: this.#indexOf(test), result });
    if (state === 'fail') bailAfter(test, this.job);
  }

  /** Vitest announces no end for a test that never started, such as one under a failed `beforeAll`. */
  fileEnded(file: Suite): void {
    for (const test of testsUnder(file)) {
      if (!this.#reported.has(test) && (test.result || willRun(test))) this.testEnded(test);
    }
  }

  /**
   * The tests that get an error of the file as a whole. None is needed unless files share the run: then a test
   * that is named after the file stands in for it.
   */
  #wholeFile({ file }: Suite): number[] | undefined {
    if (!this.job.isShared) return undefined;
    if (!this.#indexes.has(file)) {
      this.#indexes.set(file, this.#indexes.size);
      const path = pathOf(file);
      emit({ type: 'declared', tests: [{ name: [path, path], inverted: false, skipped: true }] });
    }
    return [this.#indexOf(file)];
  }

  #step(step: Step, test?: Test): void {
    // Nor does it announce one for a test that skipped itself.
    for (const other of this.#running.keys()) if (!willRun(other)) this.testEnded(other);
    const timeouts = [...this.#running].map(([other, { inBody }]) =>
      inBody ? other.timeout : this.#hookTimeout,
    );
    const longest = timeouts.length > 0 ? Math.max(...timeouts) : this.#hookTimeout;
    this.#recorder.step(step, Number.isFinite(longest) ? longest : 0, test && this.#indexOf(test));
  }

  #readHookErrors(test: Test): Running {
    const running = this.#of(test);
    const unread = (test.result?.errors ?? []).slice(running.errors.length);
    running.errors.push(...unread.map((error) => describeReported(error, 'hook')));
    return running;
  }

  #of(test: Test): Running {
    const running = this.#running.get(test);
    if (!running) throw new Error(`Vitest ran "${test.name}" without announcing it.`);
    return running;
  }

  #indexOf(task: Task): number {
    return this.#indexes.get(task) ?? -1;
  }
}
