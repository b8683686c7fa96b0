// Follows one Jest file as it runs, and reports each test's steps, errors and result.
import type { ErrorFacts, Step } from '../../../model/facts.ts';
import { emit } from '../../../runtime/events.ts';
import { intercept } from '../../../runtime/intercept.ts';
import { Reach } from '../../../runtime/reach.ts';
import type { Recorder } from '../../../runtime/trace/recorder.ts';
import { describeDeferred, describeError, thrownIn } from './errors.ts';
import type { Block, CircusEvent, CircusState, Environment, Test } from './internals.ts';
import type { WorkerJob } from './protocol.ts';
import { bailAfter, blocksAbove, leaveOut, lineOf, nameOf, testsUnder, willRun } from './tests.ts';

const RETRY_TIMES = Symbol.for('RETRY_TIMES');
/** A timer may fire a little before the clock says that its time is up. */
const TIMER_SLACK_MS = 2;

const now = performance.now.bind(performance);

interface Tracked {
  index: number;
  /** Parallel to the test's own list, as far as that has been read. */
  errors: ErrorFacts[];
  startedAt: number;
  bodyStartedAt: number;
  reached: number[];
  durationMs: number;
  done: boolean;
}

/** Turns the events of jest-circus for one test file into Redproof's. */
export class FileRun {
  readonly reach = new Reach<Test | Block>();
  /** Something happened after which the process is unfit for another run, such as an uncaught error. */
  unclean = false;
  /** Jest timed a test out, whose code may go on after the run. */
  hadTimeout = false;
  declared = false;
  readonly job: WorkerJob;
  readonly #recorder: Recorder;
  readonly #tests = new Map<Test, Tracked>();
  /** The bodies under way, with their timeouts. */
  readonly #inBody = new Map<Test, number>();
  readonly #fromHooks = new Set<unknown>();
  readonly #uncaught = new Set<unknown>();
  /** Failed tries, which stand unless Jest runs the test again. */
  readonly #held = new Map<Test, ErrorFacts[]>();
  #mayRetry = (): boolean => false;
  #concurrent = false;

  constructor(job: WorkerJob, recorder: Recorder) {
    this.job = job;
    this.#recorder = recorder;
  }

  /** Listens after the environment's own handler, which may skip a test or add an error. */
  listenTo(environment: Environment): void {
    const own = environment.handleTestEvent?.bind(environment);
    environment.handleTestEvent = (event, state) => {
      const take = (): void => this.#take(event, state, environment);
      const pending = own?.(event, state);
      // Jest does not wait for the handlers of an uncaught error.
      return pending && event.name !== 'error' ? Promise.resolve(pending).then(take) : take();
    };
  }

  #take(event: CircusEvent, state: CircusState, environment: Environment): void {
    switch (event.name) {
      case 'run_start':
        if (this.job.plain)
          this.#mayRetry = () =>
            Boolean(Reflect.get(environment.global, RETRY_TIMES) ?? state.describeRetryOptions);
        else forbidRetries(environment, state);
        if (this.job.plain) reportConsole(environment);
        return this.#declare(state);
      case 'run_describe_start':
        return this.reach.enterSuite(event.describeBlock);
      case 'run_describe_finish':
        return this.reach.enterSuite(event.describeBlock.parent);
      case 'test_started':
        if (this.#held.delete(event.test)) Object.assign(this.#of(event.test), { errors: [], done: false });
        this.#of(event.test).startedAt = now();
        this.reach.startTest(event.test);
        return this.#step('hook', state.testTimeout, event.test);
      case 'hook_start':
        return this.#step('hook', event.hook.timeout || state.testTimeout);
      case 'hook_failure':
        return this.#hookFailed(event);
      case 'test_fn_start':
        this.#of(event.test).bodyStartedAt = now();
        return event.test.errors.length > 0 ? undefined : this.#bodyStarted(event.test, state);
      case 'test_fn_failure':
        this.#bodyFailed(event.test, event.error, state);
        return this.#bodyEnded(event.test, state);
      case 'test_fn_success':
        return this.#bodyEnded(event.test, state);
      case 'test_done':
        return this.#testEnded(event.test);
      case 'test_skip':
        return this.#report(event.test, 'skipped', []);
      case 'error':
        this.#uncaught.add(event.error);
        this.unclean = true;
        for (const [test, { done }] of this.#tests) if (!done) this.#read(test);
        return;
      case 'teardown':
        return this.#fileEnded(state);
    }
  }

  #declare(state: CircusState): void {
    const tests = testsUnder(state.rootDescribeBlock);
    leaveOut(tests, this.job);
    this.#concurrent = tests.some((test) => test.concurrent && willRun(test, state));
    const declared = tests.map((test, index) => {
      const times = { startedAt: 0, bodyStartedAt: 0, durationMs: 0 };
      this.#tests.set(test, { index, errors: [], reached: [], done: false, ...times });
      if (this.#concurrent) this.#keepApart(test, state);
      return {
        name: nameOf(test),
        inverted: test.failing,
        line: this.job.lines ? lineOf(test, this.job.path) : undefined,
        skipped: !willRun(test, state),
      };
    });
    this.declared = true;
    emit({ type: 'declared', tests: declared });
    // Jest's scheduler fails such a file.
    const empty = describeError('The file declares no test.', 'load');
    if (tests.length === 0) emit({ type: 'error', error: empty });
  }

  /** Jest 29 starts the bodies of concurrent tests long before it announces them. */
  #keepApart(test: Test, state: CircusState): void {
    intercept(test, 'fn', (args, call) => {
      this.reach.startTest(test);
      this.#bodyStarted(test, state);
      return this.reach.concurrently(test, () => call(args));
    });
  }

  #bodyStarted(test: Test, state: CircusState): void {
    this.#inBody.set(test, test.timeout || state.testTimeout);
    this.#step('body', 0, test);
  }

  #bodyFailed(test: Test, error: unknown, state: CircusState): void {
    const { bodyStartedAt } = this.#of(test);
    const facts = describeError(error, 'body');
    const overdue = now() - bodyStartedAt + TIMER_SLACK_MS >= (test.timeout || state.testTimeout);
    const timedOut = typeof error === 'string' && overdue;
    this.hadTimeout ||= timedOut;
    const kind = test.failing ? 'unknown' : timedOut ? 'timeout' : facts.kind;
    this.#read(test, (entry) => (thrownIn(entry) === error ? { ...facts, kind } : undefined));
  }

  #bodyEnded(test: Test, state: CircusState): void {
    this.#inBody.delete(test);
    this.#step(this.#inBody.size > 0 ? 'body' : 'hook', state.testTimeout);
  }

  #hookFailed({ hook, error, test, describeBlock }: CircusEvent & { name: 'hook_failure' }): void {
    this.#fromHooks.add(error);
    this.unclean ||= typeof error === 'string';
    if (test) return void this.#read(test);
    const under = describeBlock ? testsUnder(describeBlock) : [];
    // Jest copies the error of a `beforeAll` onto the tests, and keeps that of an `afterAll` for the file.
    if (hook.type === 'beforeAll') return under.forEach((one) => this.#read(one));
    emit({
      type: 'error',
      error: describeError(error, 'hook'),
      tests: under.map((one) => this.#of(one).index),
    });
  }

  #testEnded(test: Test): void {
    const tracked = this.#of(test);
    const errors = this.#read(test, (entry) => {
      if (this.#uncaught.has(thrownIn(entry))) return undefined;
      const facts = describeDeferred(entry);
      // Jest keeps one list of these for the file, and gives it to whichever test ends first.
      const shared = this.#concurrent && (test.concurrent || this.#inBody.size > 0);
      return shared ? { ...facts, kind: 'unknown' } : facts;
    });
    tracked.done = true;
    tracked.durationMs = now() - tracked.startedAt;
    tracked.reached = this.reach.endTest(test, blocksAbove(test));
    const failed = test.errors.length > 0;
    this.#report(test, failed ? 'failed' : 'passed', failed && this.#mayRetry() ? [] : errors);
    if (failed && this.#mayRetry()) this.#held.set(test, errors);
    if (failed) bailAfter(test, [...this.#tests.keys()], this.job);
  }

  /** Jest 30 fails a test that has ended for what it left behind. */
  #fileEnded(state: CircusState): void {
    for (const [test, errors] of this.#held) this.#report(test, 'failed', errors);
    for (const [test, { done, errors }] of this.#tests) {
      const known = errors.length;
      if (done && test.errors.length > known) this.#report(test, 'failed', this.#read(test).slice(known));
    }
    for (const thrown of state.unhandledErrors.map(thrownIn)) {
      if (!this.#fromHooks.has(thrown)) emit({ type: 'error', error: describeError(thrown, 'unhandled') });
    }
  }

  /** Describes the errors that Jest has added to a test since the last call, before it rewrites them. */
  #read(test: Test, special?: (entry: unknown) => ErrorFacts | undefined): ErrorFacts[] {
    const { errors } = this.#of(test);
    for (const entry of test.errors.slice(errors.length))
      errors.push(special?.(entry) ?? this.#describe(thrownIn(entry)));
    return errors;
  }

  #describe(thrown: unknown): ErrorFacts {
    if (this.#fromHooks.has(thrown)) return describeError(thrown, 'hook');
    if (this.#uncaught.has(thrown)) return describeError(thrown, 'unhandled');
    return { ...describeError(thrown, 'body'), kind: 'unknown' };
  }

  #report(test: Test, state: 'passed' | 'failed' | 'skipped', errors: ErrorFacts[]): void {
    const { index, reached, durationMs } = this.#of(test);
    emit({ type: 'result', test: index, result: { state, errors, fixtures: [], reached, durationMs } });
  }

  #step(step: Step, timeoutMs: number, test?: Test): void {
    this.#recorder.step(step, Math.max(timeoutMs, ...this.#inBody.values()), test && this.#of(test).index);
  }

  #of(test: Test): Tracked {
    const tracked = this.#tests.get(test);
    if (!tracked) throw new Error(`Jest ran "${test.name}" without declaring it.`);
    return tracked;
  }
}

function forbidRetries({ global }: Environment, state: CircusState): void {
  Object.defineProperty(global, RETRY_TIMES, { get: () => 0, set: () => {}, configurable: true });
  state.describeRetryOptions &&= new WeakMap();
}

/** Each of Jest's consoles hands its formatted lines to these methods. */
function reportConsole({ global }: Environment): void {
  for (const method of ['_log', '_logError']) {
    intercept(global.console, method, (args, call) => {
      emit({ type: 'printed', text: `${String(args[1])}\n` });
      return call(args);
    });
  }
}
