/**
 * Numbers the runs under way from 1, as a runner numbers its workers. Tests use the number to keep their
 * resources apart.
 */
export class WorkerIds {
  readonly #taken = new Set<number>();

  async take<T>(work: (workerId: number) => Promise<T>): Promise<T> {
    let workerId = 1;
    while (this.#taken.has(workerId)) workerId++;
    this.#taken.add(workerId);
    try {
      return await work(workerId);
    } finally {
      this.#taken.delete(workerId);
    }
  }
}
