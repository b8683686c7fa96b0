// Assigns each executed probe to the tests for which it counts.
import { AsyncLocalStorage } from 'node:async_hooks';
import { emit } from './events.ts';

/** Tells which test, or which suite outside its tests, executed each probe. */
export class Reach<Task extends object> {
  readonly #hits = new Map<Task, Set<number>>();
  readonly #running = new Set<Task>();
  readonly #concurrent = new AsyncLocalStorage<Task>();
  readonly #atLoad = new Set<number>();
  #suite: Task | undefined;
  #loading = 0;
  #steps = 0;
  /** The probes for which `isLoading` has been asked since the last test began. */
  readonly #placed = new Set<number>();
  readonly #isLoading: (() => boolean) | undefined;

  /** `isLoading` serves loaders that cannot be wrapped. It is asked at a probe's first hit in each test. */
  constructor(isLoading?: () => boolean) {
    this.#isLoading = isLoading;
  }

  hit(probe: number): void {
    this.#steps++;
    if (
      this.#suite &&
      this.#isLoading &&
      this.#placed.size < this.#placed.add(probe).size &&
      this.#isLoading()
    )
      this.#atLoad.add(probe);
    if (this.#loading > 0 || !this.#suite) {
      this.#atLoad.add(probe);
    } else if (this.#running.size === 0) {
      this.#credit(this.#suite, probe);
    } else {
      const own = this.#concurrent.getStore();
      if (own && this.#running.has(own)) this.#credit(own, probe);
      else for (const test of this.#running) this.#credit(test, probe);
    }
  }

  /**
   * Counts the probes that run while a module loads for later tests too, since the module is evaluated
   * only once.
   */
  async whileLoading<T>(load: () => Promise<T>): Promise<T> {
    this.#loading++;
    try {
      return await load();
    } finally {
      this.#loading--;
    }
  }

  atLoad(): number[] {
    return [...this.#atLoad];
  }

  /** Like `whileLoading`, for a module that is evaluated synchronously. */
  whileRequiring<T>(load: () => T): T {
    this.#loading++;
    try {
      return load();
    } finally {
      this.#loading--;
    }
  }

  /** Sets the suite that gets the probes which run while no test does. */
  enterSuite(suite: Task | undefined): void {
    this.#suite = suite;
  }

  startTest(test: Task): void {
    this.#running.add(test);
    this.#placed.clear();
  }

  /**
   * Pauses a test while its subtests run. The test keeps its hits, and gets no more until it is started
   * again.
   */
  pauseTest(test: Task): void {
    this.#running.delete(test);
  }

  /** Keeps a test's hits apart from those of the tests that run beside it. */
  concurrently<T>(test: Task, body: () => T): T {
    return this.#concurrent.run(test, body);
  }

  /** Gives the probes that count for the test, which lies under `suites`. */
  endTest(test: Task, suites: readonly Task[]): number[] {
    this.#running.delete(test);
    const own = [test, ...suites].flatMap((task) => [...(this.#hits.get(task) ?? [])]);
    this.#hits.delete(test);
    return [...new Set([...this.#atLoad, ...own])];
  }

  /** Reports what ran outside any test, since an `afterAll` or a late timer has no test after it that would. */
  close(): void {
    const probes = new Set([this.#atLoad, ...this.#hits.values()].flatMap((hits) => [...hits]));
    if (this.#steps > 0) emit({ type: 'reached', probes: [...probes], steps: this.#steps });
    this.#concurrent.disable();
  }

  #credit(task: Task, probe: number): void {
    const hits = this.#hits.get(task);
    if (hits) hits.add(probe);
    else this.#hits.set(task, new Set([probe]));
  }
}
