// Keeps test files apart as Vitest does: one group runs at a time, with no more files at once than it allows.

export interface Group {
  /** The `sequence.groupOrder` of the file's project. */
  order: number;
  maxWorkers: number;
}

/** Starts runs in the order in which they were asked for, so that no group waits for ever. */
export class GroupQueue {
  readonly #waiting: { group: Group; start: () => void }[] = [];
  readonly #running: Group[] = [];

  async run<T>(group: Group, work: () => Promise<T>): Promise<T> {
    await new Promise<void>((start) => {
      this.#waiting.push({ group, start });
      this.#startWhatFits();
    });
    try {
      return await work();
    } finally {
      this.#running.pop();
      this.#startWhatFits();
    }
  }

  #startWhatFits(): void {
    for (let next = this.#waiting[0]; next && this.#fits(next.group); next = this.#waiting[0]) {
      this.#waiting.shift();
      this.#running.push(next.group);
      next.start();
    }
  }

  /** Vitest never runs projects with different worker limits together, even if their order is the same. */
  #fits({ order, maxWorkers }: Group): boolean {
    return (
      this.#running.length < maxWorkers &&
      this.#running.every((other) => other.order === order && other.maxWorkers === maxWorkers)
    );
  }
}
