// How test files and tests are named and compared.

/** A test file as one runner project collects it. Paths are root-relative with `/`. */
export interface TestFile {
  /** The workspace's folder, `.` for the root. */
  workspace: string;
  /** The runner's own project name, empty where it has none. */
  project: string;
  file: string;
}

/** A test within its file. */
export interface TestName {
  /** The titles of the suites around the test, then its own title. */
  name: string[];
  /** The test's place among tests of the same name, from 1. */
  occurrence: number;
}

export function sameName(a: readonly string[], b: readonly string[]): boolean {
  return a.length === b.length && a.every((part, index) => part === b[index]);
}

export function sameTest(a: TestName, b: TestName): boolean {
  return a.occurrence === b.occurrence && sameName(a.name, b.name);
}

/** Numbers the tests that share a name, one at a time as they are declared. */
export class Namesakes {
  readonly #seen = new Map<string, number>();

  next(name: string[]): TestName {
    const key = JSON.stringify(name);
    const occurrence = (this.#seen.get(key) ?? 0) + 1;
    this.#seen.set(key, occurrence);
    return { name, occurrence };
  }
}

/** Numbers the tests that share a name, in the order given. */
export function withOccurrences<T extends { name: string[] }>(tests: readonly T[]): (T & TestName)[] {
  const namesakes = new Namesakes();
  return tests.map((test) => ({ ...test, ...namesakes.next(test.name) }));
}

export function testKey({ name, occurrence }: TestName): string {
  return JSON.stringify([name, occurrence]);
}

/** Tells quickly whether a test is one of these. */
export function among(tests: readonly TestName[] = []): (test: TestName) => boolean {
  const keys = new Set(tests.map(testKey));
  return (test) => keys.size > 0 && keys.has(testKey(test));
}

/** The name alone, without the facts that may come with it. */
export function bareName({ name, occurrence }: TestName): TestName {
  return { name, occurrence };
}
