/** Numbers the runs under way from 1, as a runner numbers its workers. Tests use that to keep apart. */
export class Seats {
  readonly #taken = new Set<number>();

  async take<T>(work: (seat: number) => Promise<T>): Promise<T> {
    let seat = 1;
    while (this.#taken.has(seat)) seat++;
    this.#taken.add(seat);
    try {
      return await work(seat);
    } finally {
      this.#taken.delete(seat);
    }
  }
}
