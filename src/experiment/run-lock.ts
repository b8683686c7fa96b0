/** Lets any number of runs go on side by side, or one run alone. Runs get their turns in the order in which they ask. */
export class RunLock {
  /** Settles when the last run that asked to be alone has ended. */
  #lastAlone: Promise<unknown> = Promise.resolve();
  readonly #sideBySide = new Set<Promise<unknown>>();

  take<T>(alone: boolean, run: () => Promise<T>): Promise<T> {
    const earlier = alone ? Promise.all([this.#lastAlone, ...this.#sideBySide]) : this.#lastAlone;
    const result = earlier.then(run);
    const ended: Promise<unknown> = Promise.allSettled([result]).then(() => this.#sideBySide.delete(ended));
    if (alone) this.#lastAlone = ended;
    else this.#sideBySide.add(ended);
    return result;
  }
}
