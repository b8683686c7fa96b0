import { isUnder } from '../project/paths.ts';

const MOST_REMEMBERED = 10_000;

/** Remembers deleted files, so that a query may still name them. */
export class Removed {
  readonly #gone = new Set<string>();
  #present: readonly string[] = [];

  follow(files: readonly string[]): void {
    const now = new Set(files);
    for (const file of this.#present) if (!now.has(file)) this.#gone.add(file);
    for (const file of [...this.#gone].slice(0, -MOST_REMEMBERED)) this.#gone.delete(file);
    this.#present = files;
  }

  /** Whether any scan of the project found a file at or under the path. */
  knows(path: string): boolean {
    return [...this.#gone, ...this.#present].some((file) => isUnder(path, file));
  }
}
