// Follows one run of Mocha, and reports each test's steps, errors and result.
import type { ErrorFacts, Phase, TestFacts } from '../../../model/facts.ts';
import { ASSERTION_FILES } from '../../../runtime/assertion-libraries.ts';
import { isLoadingModule } from '../../../runtime/callers.ts';
import { ChosenTests } from '../../../runtime/chosen-tests.ts';
import { describeError } from '../../../runtime/errors.ts';
import { emit } from '../../../runtime/events.ts';
import { intercept, isRecord } from '../../../runtime/intercept.ts';
import { Reach } from '../../../runtime/reach.ts';
import type { Recorder } from '../../../runtime/trace/recorder.ts';
import { MOCHA_FILES, type Runnable, type Runner, type Suite } from './internals.ts';
import type { MochaJob } from './protocol.ts';

const RUNNER_FILES = new RegExp(`${MOCHA_FILES.source}|${ASSERTION_FILES.source}`);

// Taken before any test can mock it.
const now = process.hrtime.bigint.bind(process.hrtime);

interface TrackedTest {
  index: number;
  /** Absent until Mocha has said how the test went. */
  state?: TestFacts['state'];
  begun?: bigint;
  result?: Pick<TestFacts, 'reached' | 'durationMs'>;
}

export class FileRun {
  readonly reach = new Reach<Runnable | Suite>(isLoadingModule);
  /** The line that declares each test, if the job asks for it. */
  readonly lines = new WeakMap<Runnable, number | undefined>();
  /** The errors that Mocha made when a test or hook outlasted its timeout. */
  readonly timeouts = new WeakSet<object>();
  /** A failure has been reported. */
  failed = false;
  /** Something that a plain run executes was left out. */
  partial = false;
  readonly #job: MochaJob;
  readonly #recorder: Recorder;
  readonly #chosen: ChosenTests<Runnable>;
  readonly #tests = new Map<Runnable, TrackedTest>();
  #declared = 0;
  /** The test whose body, or one of whose `beforeEach` and `afterEach` hooks, runs now. */
  #current: Runnable | undefined;
  #isCutOff = false;
  #runner: Runner | undefined;
  #lastThrown: unknown;

  constructor(job: MochaJob, recorder: Recorder) {
    this.#job = job;
    this.#recorder = recorder;
    this.#chosen = new ChosenTests(job);
  }

  /** Whether the files have loaded. */
  get hasBegun(): boolean {
    return this.#runner !== undefined;
  }

  hasReported(thrown: unknown): boolean {
    return this.failed && thrown === this.#lastThrown;
  }

  fileError(thrown: unknown, phase: Phase): void {
    this.failed = true;
    emit({ type: 'error', error: this.#describe(thrown, phase) });
  }

  /** In a shared process, a test that is named after the file stands for it. */
  notLoaded(path: string, thrown: unknown): void {
    if (!this.#job.isShared) return this.fileError(thrown, 'load');
    this.failed = true;
    emit({ type: 'declared', tests: [{ name: [path, path], inverted: false, skipped: true }] });
    emit({ type: 'error', error: this.#describe(thrown, 'load'), tests: [this.#declared++] });
  }

  /** Call this before the runner begins, when its root holds the tests that will have a turn. */
  follow(runner: Runner, root: Suite): void {
    this.#runner = runner;
    let tests = testsUnder(root);
    // With `--delay`, the files go on declaring tests until one of them calls `run`.
    root.prependOnceListener('run', () => (tests = testsUnder(root)));
    // Mocha's own filters, such as `.only`, have been applied by now.
    runner.once('start', () => this.#declare(runner, root, tests));
    runner.on('suite', (suite: Suite) => this.#enter(suite));
    runner.on('test', (test: Runnable) => this.#begin(firstTryOf(test)));
    runner.on('hook', (hook: Runnable) => {
      if (!isForEach(hook)) this.#enter(hook.parent);
      this.#recorder.step('hook', hook.timeout());
    });
    // Mocha has no event between the last `beforeEach` and the body.
    intercept(runner, 'runTest', (args, call) => {
      this.#recorder.step('body', this.#current?.timeout() ?? 0);
      return call(args);
    });
    runner.on('pass', (test: Runnable) => this.#settle(firstTryOf(test), 'passed'));
    runner.on('pending', (test: Runnable) => this.#settle(firstTryOf(test), 'skipped'));
    runner.on('fail', (failed: Runnable, thrown: unknown) => this.#fail(firstTryOf(failed), thrown));
    runner.on('end', () => this.#endAll());
  }

  #declare(runner: Runner, root: Suite, tests: readonly Runnable[]): void {
    const kept = new Set(testsUnder(root));
    const declared = tests.map((test) => {
      const name = [...(this.#job.isShared ? [fileOf(test) ?? this.#job.path] : []), ...test.titlePath()];
      this.#chosen.declared(test, name);
      const isUnwanted = this.#chosen.isUnwanted(test);
      const isFiltered = !kept.has(test) || runner.grepTotal({ eachTest: (visit) => visit(test) }) === 0;
      const skipped = isUnwanted || isFiltered || test.isPending();
      this.partial ||= isUnwanted;
      this.#tests.set(test, {
        index: this.#declared++,
        ...((isUnwanted || isFiltered) && { state: 'skipped' }),
      });
      // An experiment counts the first try.
      if (!this.#job.plain)
        Object.assign(test, { retries: (count?: number) => (count === undefined ? 0 : test) });
      return { name, inverted: false, line: this.lines.get(test), skipped };
    });
    removeTests(root, (test) => this.#chosen.isUnwanted(test));
    emit({ type: 'declared', tests: declared });
  }

  #begin(test: Runnable): void {
    const tracked = this.#tests.get(test);
    if (test === this.#current || !tracked) return;
    this.#endCurrent();
    this.#current = test;
    tracked.begun = now();
    this.reach.startTest(test);
    this.#recorder.step('hook', 0, tracked.index);
  }

  #settle(test: Runnable, state: TestFacts['state'], error?: ErrorFacts): void {
    const tracked = this.#tests.get(test);
    if (!tracked) return;
    if (tracked.state !== 'failed') tracked.state = state;
    if (error) emit({ type: 'error', error, tests: [tracked.index] });
    // A test can fail after its end, as when it calls `done` twice.
    if (test !== this.#current) this.#report(test, tracked);
    this.#chosen.ended(test, state === 'failed');
    if (this.#chosen.isPastLast) this.#cutOff();
  }

  #fail(failed: Runnable, thrown: unknown): void {
    this.failed = true;
    if (this.#tests.has(failed)) return this.#settle(failed, 'failed', this.#describe(thrown, 'body'));
    if (failed.type !== 'hook') return this.fileError(thrown, 'unhandled');
    // Mocha gives up the rest of the hook's suite. An `afterAll` comes too late for that, and concerns all of it.
    const isLast = failed.parent.getHooks('afterAll').includes(failed);
    const tests = testsUnder(failed.parent).flatMap((given) => {
      const test = firstTryOf(given);
      const tracked = this.#tests.get(test);
      const isConcerned = isLast ? tracked?.begun !== undefined : test === this.#current || !tracked?.state;
      if (!tracked || !isConcerned) return [];
      tracked.state ??= 'skipped';
      if (test !== this.#current) this.#report(test, tracked);
      return tracked.index;
    });
    emit({
      type: 'error',
      error: this.#describe(thrown, 'hook'),
      tests: tests.length > 0 ? tests : undefined,
    });
  }

  /** Skips the tests that have not had their turn. The hooks that clean up after the others still run. */
  #cutOff(): void {
    if (this.#isCutOff || [...this.#tests.values()].every(({ state }) => state)) return;
    this.partial = this.#isCutOff = true;
    this.#runner?.abort();
  }

  #enter(suite: Suite): void {
    this.#endCurrent();
    this.reach.enterSuite(suite);
  }

  #endCurrent(): void {
    const [test, tracked] = [this.#current, this.#current && this.#tests.get(this.#current)];
    this.#current = undefined;
    if (test && tracked) this.#report(test, tracked);
  }

  #endAll(): void {
    this.#endCurrent();
    for (const [test, tracked] of this.#isCutOff ? this.#tests : []) {
      if (!tracked.state) this.#report(test, tracked);
    }
    this.#recorder.step('hook', 0);
  }

  #report(test: Runnable, tracked: TrackedTest): void {
    const { index, begun, state = 'skipped' } = tracked;
    tracked.result ??=
      begun === undefined
        ? { reached: [], durationMs: 0 }
        : { reached: this.reach.endTest(test, suitesAbove(test)), durationMs: Number(now() - begun) / 1e6 };
    emit({ type: 'result', test: index, result: { state, errors: [], fixtures: [], ...tracked.result } });
  }

  #describe(thrown: unknown, phase: Phase): ErrorFacts {
    this.#lastThrown = thrown;
    const error = this.#recorder.unrecorded(() => describeError(thrown, phase, RUNNER_FILES));
    if (isRecord(thrown) && this.timeouts.has(thrown)) return { ...error, kind: 'timeout' };
    return error.code?.startsWith('ERR_MOCHA_') ? { ...error, kind: 'unknown' } : error;
  }
}

function testsUnder(suite: Suite): Runnable[] {
  const tests: Runnable[] = [];
  suite.eachTest((test) => tests.push(test));
  return tests;
}

/** Mocha runs no hook of a suite that is left without tests. */
export function removeTests(suite: Suite, isRemoved: (test: Runnable) => boolean): void {
  suite.tests = suite.tests.filter((test) => !isRemoved(test));
  for (const inner of suite.suites) removeTests(inner, isRemoved);
}

/** The file that Mocha was loading when the test was declared. */
export function fileOf(test: Runnable): string | undefined {
  return [test, ...suitesAbove(test)].find(({ file }) => file)?.file;
}

function suitesAbove({ parent }: Runnable | Suite): Suite[] {
  return parent ? [parent, ...suitesAbove(parent)] : [];
}

function firstTryOf(test: Runnable): Runnable {
  return test.retriedTest?.() ?? test;
}

function isForEach(hook: Runnable): boolean {
  return (['beforeEach', 'afterEach'] as const).some((type) => hook.parent.getHooks(type).includes(hook));
}
