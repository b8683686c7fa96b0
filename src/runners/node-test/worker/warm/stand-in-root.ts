// Runs a test file inside a test that stands for the root, since node:test has only one root in a process.
import type { TestContext } from 'node:test';
import { setImmediate } from 'node:timers/promises';
import { intercept } from '../../../../runtime/intercept.ts';
import { standInRoots, type Task } from '../internals.ts';

// Taken before any test can mock it.
const nextTurn = setImmediate;

/**
 * The root of node:test is a test too, so the tests and hooks that a file declares act under another test as
 * they do under the root. Only their `fullName` differs.
 */
export class StandInRoots {
  readonly #holder: TestContext;
  #newest: Task | undefined;
  /** The tests of the run under way start no sooner than this, as they wait for the root to be set up. */
  #setUp: Promise<void> | undefined;
  #onTestEnd: (() => void) | undefined;

  /** `holder` is the context of a test that never ends. `prototype` is that of every task. */
  constructor(holder: TestContext, prototype: object, onStray: () => void) {
    this.#holder = holder;
    intercept(prototype, 'createSubtest', (args, call, self) => {
      const task = call(args) as Task;
      if (!this.#newest) standInRoots.add((this.#newest = task));
      else if (!this.#isInRun(self as Task)) onStray();
      return task;
    });
    intercept(prototype, 'start', (args, call, self) =>
      (self as Task).parent === this.#newest
        ? (this.#setUp ??= nextTurn()).then(() => call(args))
        : call(args),
    );
    intercept(prototype, 'addReadySubtest', (args, call) => (this.#onTestEnd?.(), call(args)));
  }

  /** Resolves to the stand-in, once the tests that `load` declares and the hooks around them have ended. */
  async run(load: () => Promise<void>): Promise<Task> {
    [this.#newest, this.#setUp] = [undefined, undefined];
    await this.#holder.test('<root>', async () => {
      await load();
      while (this.#newest?.subtests.some(({ endTime }) => endTime === null))
        await new Promise<void>((resolve) => (this.#onTestEnd = resolve));
    });
    return this.#newest as unknown as Task;
  }

  #isInRun(task: Task | null): boolean {
    if (task === this.#newest) return task.endTime === null;
    return task !== null && this.#isInRun(task.parent);
  }
}
