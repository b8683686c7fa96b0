import { isUnder } from '../project/paths.ts';

const MOST_REMEMBERED = 10_000;

/** The files that an earlier look at the project found and the latest did not. A query may still name them. */
export class Removed {
  readonly #gone = new Set<string>();
  #present: readonly string[] = [];

  follow(files: readonly string[]): void {
    const now = new Set(files);
    for (const file of this.#present) if (!now.has(file)) this.#gone.add(file);
    for (const file of [...this.#gone].slice(0, -MOST_REMEMBERED)) this.#gone.delete(file);
    this.#present = files;
  }

  /** Whether a file at or under the path was there, at the latest look or before. */
  knows(path: string): boolean {
    return [...this.#gone, ...this.#present].some((file) => isUnder(path, file));
  }
}
