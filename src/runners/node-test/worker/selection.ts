import { leftOutBy } from '../../../model/choice.ts';
import { among, Namesakes, sameTest, type TestName } from '../../../model/identity.ts';
import { isSuite, nameOf, tasksAbove, testsUnder, type Task } from './internals.ts';
import type { NodeTestJob } from './protocol.ts';

/** Decides, as each test's turn comes, whether the job leaves it out. Subtests cannot be known sooner. */
export class Selection {
  /** Something that a plain run executes was left out. */
  partial = false;
  readonly #job: NodeTestJob;
  readonly #namesakes = new Namesakes();
  readonly #unwanted = new Set<Task>();
  readonly #idle = new Map<Task, boolean>();
  readonly #tolerated = new Set<Task>();
  readonly #isSkipped: (test: TestName) => boolean;
  readonly #isTolerated: (test: TestName) => boolean;
  #last: Task | undefined;
  #pastLast = false;

  constructor(job: NodeTestJob) {
    this.#job = job;
    this.#isSkipped = leftOutBy(job);
    this.#isTolerated = among(job.bail?.except);
  }

  declared(test: Task): void {
    const named = this.#namesakes.next(nameOf(test, this.#job.isShared));
    if (this.#isSkipped(named)) this.#unwanted.add(test);
    if (this.#isTolerated(named)) this.#tolerated.add(test);
    if (this.#job.upTo && sameTest(this.#job.upTo, named)) this.#last = test;
  }

  /** Skips the test if the job leaves it out. A test that has begun keeps its later subtests, which it may count on. */
  apply(test: Task): void {
    const late = this.#pastLast && tasksAbove(test).slice(1).every(isSuite);
    if (test.skipped || !(late || this.#unwanted.has(test))) return;
    this.partial = true;
    test.skipped = true;
    test.fn = (): void => {};
  }

  /** Whether the job leaves out all of a suite, whose hooks then have nothing to prepare. Its first hook settles that. */
  isIdle(task: Task): boolean {
    if (!isSuite(task)) return false;
    let idle = this.#idle.get(task);
    if (idle === undefined) {
      const tests = testsUnder(task).filter(({ skipped }) => !skipped);
      const late = this.#pastLast && tasksAbove(task).slice(1).every(isSuite);
      idle = late || (tests.length > 0 && tests.every((test) => this.#unwanted.has(test)));
      this.#idle.set(task, idle);
    }
    return idle;
  }

  ended(test: Task, failed: boolean): void {
    this.#pastLast ||= test === this.#last || (failed && !!this.#job.bail && !this.#tolerated.has(test));
  }
}
