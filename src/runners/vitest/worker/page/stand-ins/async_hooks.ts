// Stands in for `node:async_hooks`. A page cannot follow a call across awaits, so concurrent tests share their reach.

export class AsyncLocalStorage {
  getStore(): undefined {}

  run<T>(_store: unknown, work: () => T): T {
    return work();
  }

  disable(): void {}
}
