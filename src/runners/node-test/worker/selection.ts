import { ChosenTests } from '../../../runtime/chosen-tests.ts';
import { isSuite, nameOf, tasksAbove, testsUnder, type Task } from './internals.ts';
import type { NodeTestJob } from './protocol.ts';

/** Decides, as each test's turn comes, whether the job leaves it out. Subtests cannot be known sooner. */
export class Selection {
  /** Something that a plain run executes was left out. */
  partial = false;
  readonly #job: NodeTestJob;
  readonly #chosen: ChosenTests<Task>;
  readonly #idle = new Map<Task, boolean>();

  constructor(job: NodeTestJob) {
    this.#job = job;
    this.#chosen = new ChosenTests(job);
  }

  declared(test: Task): void {
    this.#chosen.declared(test, nameOf(test, this.#job.isShared));
  }

  /** Skips the test if the job leaves it out. A test that has begun keeps its later subtests, which it may count on. */
  apply(test: Task): void {
    const late = this.#chosen.isPastLast && tasksAbove(test).slice(1).every(isSuite);
    if (test.skipped || !(late || this.#chosen.isUnwanted(test))) return;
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
      const late = this.#chosen.isPastLast && tasksAbove(task).slice(1).every(isSuite);
      idle = late || (tests.length > 0 && tests.every((test) => this.#chosen.isUnwanted(test)));
      this.#idle.set(task, idle);
    }
    return idle;
  }

  ended(test: Task, failed: boolean): void {
    this.#chosen.ended(test, failed);
  }
}
