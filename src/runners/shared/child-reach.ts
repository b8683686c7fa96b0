// Assigns the probes that a test's children executed to the tests for which they count.
import type { TestFacts } from '../../model/facts.ts';

export class ChildReach {
  /** The probes that were executed while no test ran. */
  readonly outsideTests = new Set<number>();
  readonly #byTest = new Map<TestFacts, Set<number>>();
  /** These count for every later test too. */
  readonly #lasting = new Set<number>();
  #running: TestFacts[] = [];

  /** A step begins, during which these tests run. */
  step(running: Iterable<TestFacts>): void {
    this.#running = [...running];
    if (this.#lasting.size > 0) this.#credit(this.#lasting);
  }

  /** A child executed the probes during the last step. One that `lives` may execute them again, and says nothing then. */
  add(probes: readonly number[], lives: boolean): void {
    const isOutside = this.#running.length === 0;
    this.#credit(probes);
    for (const probe of probes) {
      if (isOutside) this.outsideTests.add(probe);
      if (isOutside || lives) this.#lasting.add(probe);
    }
  }

  /** The test, with what its children reached beside what it reached itself. */
  addedTo(test: TestFacts): TestFacts {
    const probes = this.#byTest.get(test);
    return probes ? { ...test, reached: [...new Set([...test.reached, ...probes])] } : test;
  }

  #credit(probes: Iterable<number>): void {
    for (const test of this.#running)
      this.#byTest.set(test, new Set([...(this.#byTest.get(test) ?? []), ...probes]));
  }
}
