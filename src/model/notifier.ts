/** Lets any number of callers wait for the next time that something happens. */
export class Notifier {
  readonly #listeners = new Set<() => void>();

  notify(): void {
    for (const listener of Array.from(this.#listeners)) listener();
  }

  /** Calls the listener at every notification from now on. */
  listen(listener: () => void): void {
    this.#listeners.add(listener);
  }

  /** Also resolves when the signal aborts, and leaves nothing behind either way. */
  next(signal?: AbortSignal): Promise<void> {
    return new Promise((resolve) => {
      if (signal?.aborted) return resolve();
      const done = (): void => {
        this.#listeners.delete(done);
        signal?.removeEventListener('abort', done);
        resolve();
      };
      this.#listeners.add(done);
      signal?.addEventListener('abort', done);
    });
  }
}
