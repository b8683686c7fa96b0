import { isLoadingModule } from '../../../runtime/callers.ts';
import { Reach } from '../../../runtime/reach.ts';
import { isSuite, parentOf, rootOf, tasksAbove, type Task } from './internals.ts';

export type Body = (this: unknown, ...args: unknown[]) => unknown;

/**
 * Reach among tests that may hold tests. What a test executes itself counts for its subtests, as a
 * suite's hook would, and what they execute counts for it, but never for each other.
 */
export class TestReach {
  readonly #reach = new Reach<Task>(isLoadingModule);
  readonly #bySubtests = new Map<Task, number[]>();
  readonly #begun = new Set<Task>();
  readonly #probed: boolean;

  constructor(probed: boolean) {
    this.#probed = probed;
  }

  hit(probe: number): void {
    this.#reach.hit(probe);
  }

  atLoad(): number[] {
    return this.#reach.atLoad();
  }

  close(): void {
    this.#reach.close();
  }

  enterSuite(suite: Task): void {
    this.#reach.enterSuite(suite);
  }

  begin(test: Task): void {
    const holder = testAbove(test);
    if (holder) this.#reach.pauseTest(holder);
    this.#reach.enterSuite(rootOf(test));
    this.#reach.startTest(test);
    this.#begun.add(test);
  }

  /** The function to run in place of a test's own, so that its hits stay apart from those of tests beside it. */
  body(test: Task, own: Body): Body {
    const beside = this.#probed && tasksAbove(test).some(({ concurrency }) => concurrency > 1);
    if (!beside) return own;
    const reach = this.#reach;
    return function (...args) {
      return reach.concurrently(test, () => own.apply(this, args));
    };
  }

  end(test: Task): number[] {
    const own = this.#reach.endTest(test, tasksAbove(test));
    const reached = [...new Set([...own, ...(this.#bySubtests.get(test) ?? [])])];
    this.#begun.delete(test);
    const holder = testAbove(test);
    if (holder && this.#begun.has(holder)) {
      this.#bySubtests.set(holder, [...new Set([...(this.#bySubtests.get(holder) ?? []), ...reached])]);
      if (![...this.#begun].some((other) => testAbove(other) === holder)) this.#reach.startTest(holder);
    }
    return reached;
  }
}

function testAbove(test: Task): Task | undefined {
  return tasksAbove(test).findLast((task) => parentOf(task) !== null && !isSuite(task));
}
