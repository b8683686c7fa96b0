// Follows one node:test file as it runs, and reports each test's steps, errors and result.
import type { ErrorFacts, Phase, TestFacts } from '../../../model/facts.ts';
import { callSiteLine } from '../../../runtime/call-site.ts';
import { madeUp } from '../../../runtime/errors.ts';
import { emit } from '../../../runtime/events.ts';
import type { Recorder } from '../../../runtime/trace/recorder.ts';
import { describeFailure, failureType, messageOf } from './errors.ts';
import { isSuite, nameOf, rootOf, tasksAbove, testsUnder, type Task } from './internals.ts';
import type { NodeTestJob } from './protocol.ts';
import { Selection } from './selection.ts';
import { TestReach } from './test-reach.ts';

/** Failures that only echo another task's. */
const ECHO = /^(?:subtestsFailed|cancelledByParent)$/;

// Taken before any test can mock it.
const now = process.hrtime.bigint.bind(process.hrtime);

interface TrackedTask {
  index: number;
  errors: ErrorFacts[];
  /** How many of the task's errors have been reported. */
  sent: number;
  begun?: bigint;
  result?: Pick<TestFacts, 'reached' | 'durationMs'>;
}

/** Turns what node:test does with one file into events. */
export class FileRun {
  readonly selection: Selection;
  readonly reach: TestReach;
  /** A test or a hook has had its turn, so the file counts as loaded. */
  started = false;
  /** A failure has been reported, which explains an exit code. */
  failed = false;
  readonly #job: NodeTestJob;
  readonly #recorder: Recorder;
  readonly #entries = new Map<Task, TrackedTask>();
  /** The hooks and the bodies of tests that run now. */
  readonly #active = new Set<Task>();
  readonly #read = new WeakSet<object>();
  #unended = 0;

  constructor(job: NodeTestJob, recorder: Recorder) {
    this.#job = job;
    this.#recorder = recorder;
    this.selection = new Selection(job);
    this.reach = new TestReach(job.variant.length > 0);
  }

  /** Every test that is declared so far has ended, and no hook runs. */
  get idle(): boolean {
    return this.#unended === 0 && this.#active.size === 0;
  }

  declared(test: Task): void {
    this.#entries.set(test, { index: this.#entries.size, errors: [], sent: 0 });
    this.#unended++;
    this.selection.declared(test);
    const line = this.#job.lines ? callSiteLine(this.#job.path) : undefined;
    const { skipped, expectFailure } = test;
    emit({
      type: 'declared',
      tests: [{ name: nameOf(test, this.#job.isShared), inverted: Boolean(expectFailure), line, skipped }],
    });
    if (test.error) this.failure(test, test.error);
  }

  /** Called when a test's first `beforeEach` hook or its body is about to run. */
  begin(test: Task): void {
    const entry = this.#entries.get(test);
    if (!entry || entry.begun !== undefined) return;
    entry.begun = now();
    this.started = true;
    this.reach.begin(test);
    this.#recorder.step('hook', 0, entry.index);
  }

  enter(task: Task): void {
    this.#active.add(task);
    this.#announce();
  }

  leave(task: Task): void {
    if (this.#active.delete(task)) this.#announce();
  }

  /** Also hears of the failures that node:test drops because the task has failed already. */
  failure(task: Task, failure: unknown): void {
    if (typeof failure === 'object' && failure !== null) {
      if (this.#read.has(failure)) return;
      this.#read.add(failure);
    }
    const entry = this.#entries.get(task);
    const type = failureType(failure);
    if (!entry) {
      if (ECHO.test(type) || type === 'testTimeoutFailure') return;
      const phase = type === 'uncaughtException' || type === 'unhandledRejection' ? 'unhandled' : 'hook';
      return this.#spread(task, { ...describeFailure(failure, phase), phase });
    }
    if (type === 'subtestsFailed') return;
    const error = describeFailure(failure, 'body');
    entry.errors.push(error);
    if (error.phase === 'hook' && task.subtests.length > 0) this.#spread(task, error);
  }

  /** A plan counts the test's own assertions, so one that is not met is an assertion that failed. */
  planFailed(test: Task, failure: object): void {
    this.#read.add(failure);
    this.#entries.get(test)?.errors.push(madeUp('matcher', 'body', messageOf(failure)));
  }

  /**
   * Called when a test's parent ended before the test did. If the parent timed out, the running test is
   * the one that took too long.
   */
  cancelled(test: Task, failure: unknown): void {
    const timedOut = tasksAbove(test).some(({ error }) => failureType(error) === 'testTimeoutFailure');
    const kind = timedOut && this.#active.has(test) ? 'timeout' : 'unknown';
    this.#entries.get(test)?.errors.push(madeUp(kind, 'body', messageOf(failure)));
  }

  ended(task: Task): void {
    if (isSuite(task) || task.filtered) {
      // The tests of a suite that a pattern leaves out are dropped without an end of their own.
      for (const [test, { result }] of this.#entries) {
        if (!result && test.parent !== null && tasksAbove(test).includes(task)) this.#end(test, 'skipped');
      }
    }
    this.#end(task, stateOf(task));
    this.reach.enterSuite(rootOf(task));
    this.leave(task);
  }

  /** A test can fail after its end, while it waits for those before it to be reported. */
  amend(test: Task): void {
    if (this.#entries.get(test)?.result) this.#end(test, stateOf(test));
  }

  fileError(error: ErrorFacts): void {
    this.failed = true;
    emit({ type: 'error', error });
  }

  /** Where an error belongs that no test caught. */
  get strayPhase(): Phase {
    return this.started ? 'unhandled' : 'load';
  }

  #end(test: Task, state: TestFacts['state']): void {
    const entry = this.#entries.get(test);
    if (!entry) return;
    if (!entry.result) {
      const durationMs = entry.begun === undefined ? 0 : Number(now() - entry.begun) / 1e6;
      entry.result = { reached: this.reach.end(test), durationMs };
      entry.errors.push(...this.#errorsOfSubtests(test, entry));
      this.#unended--;
      this.selection.ended(test, state === 'failed');
    }
    this.started = true;
    this.failed ||= state === 'failed';
    const errors = state === 'failed' ? entry.errors.slice(entry.sent) : [];
    entry.sent += errors.length;
    emit({ type: 'result', test: entry.index, result: { state, errors, fixtures: [], ...entry.result } });
  }

  /** A test fails by whatever failed its subtests, unless that was its own failure. */
  #errorsOfSubtests(test: Task, { errors }: TrackedTask): ErrorFacts[] {
    const failed = testsUnder(test).filter((subtest) => stateOf(subtest) === 'failed');
    const causes = failed.filter(({ error }) => errors.length === 0 || !ECHO.test(failureType(error)));
    return [...new Set(causes.flatMap((subtest) => this.#entries.get(subtest)?.errors ?? []))];
  }

  /** An error of a suite, or of a hook around several tests, is one of each test below. */
  #spread(task: Task, error: ErrorFacts): void {
    const tests = testsUnder(task).flatMap((test) => this.#entries.get(test)?.index ?? []);
    this.failed = true;
    emit({ type: 'error', error, tests: tests.length > 0 ? tests : undefined });
  }

  #announce(): void {
    const active = [...this.#active];
    const inBody = active.length > 0 && active.every(({ hookType }) => hookType === undefined);
    const longest = Math.max(0, ...active.map(ownTimeout));
    this.#recorder.step(inBody ? 'body' : 'hook', longest);
  }
}

/** A todo test may fail without failing the run, so it can prove nothing. */
function stateOf({ skipped, isTodo, filtered, passed }: Task): TestFacts['state'] {
  if (skipped || isTodo || filtered) return 'skipped';
  return passed ? 'passed' : 'failed';
}

/** A default for the whole suite is set for its slowest test, and says nothing of this one. */
function ownTimeout({ timeout, config }: Task): number {
  return timeout === config?.timeout ? 0 : (timeout ?? 0);
}
