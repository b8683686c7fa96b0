import { randomBytes } from 'node:crypto';
import type { TestResult } from '../freshness/result.ts';
import type { Survey } from '../freshness/survey.ts';
import { byTestFile, testsOf, type Launches } from '../freshness/tally.ts';
import { testKey, type TestFile, type TestName } from '../model/identity.ts';
import { clipReason } from '../model/reason.ts';

export const MAX_JOURNAL = 100_000;

export interface TestChange extends TestFile, TestName {
  kind: 'failed' | 'recovered' | 'added' | 'removed';
  /** The first line of a failure's error. */
  message?: string;
}

/** A skipped test counts as absent. */
interface Known extends TestFile, TestName {
  failure?: string;
}

interface Entry {
  file: string;
  test: string;
  before: Known | undefined;
}

/** Remembers how the current results have changed, so that a cursor can stand for a moment. */
export class Journal {
  readonly #life = randomBytes(4).toString('hex');
  readonly #most: number;
  readonly #files = new Map<string, Map<string, Known>>();
  #entries: Entry[] = [];
  /** How many entries have been dropped from the start. */
  #dropped = 0;

  constructor(most: number = MAX_JOURNAL) {
    this.#most = most;
  }

  get cursor(): string {
    return `${this.#life}-${this.#dropped + this.#entries.length}`;
  }

  /** Takes in the results that are settled: current, or else as `isFinal` says. */
  follow(survey: Survey, isFinal: (launches: Launches) => boolean): void {
    const present = new Set<string>();
    for (const launches of byTestFile(survey.standings())) {
      const [{ workspace, project, file }] = launches;
      const key = JSON.stringify([workspace, project, file]);
      present.add(key);
      if (isFinal(launches)) this.set(key, { workspace, project, file }, withFaults(launches));
    }
    for (const key of this.#files.keys()) if (!present.has(key)) this.#replace(key, new Map());
  }

  set(key: string, file: TestFile, tests: readonly TestResult[]): void {
    // A file that failed as a whole says nothing of its tests.
    const now = new Map(
      tests.every(({ name }) => name.length === 0) && tests.length > 0 ? this.#files.get(key) : [],
    );
    for (const { name, occurrence, state, failure } of tests) {
      const message = failure && clipReason(failure.message.trim().split('\n')[0] ?? '');
      if (state === 'passed' || failure)
        now.set(testKey({ name, occurrence }), { ...file, name, occurrence, failure: message });
    }
    this.#replace(key, now);
  }

  /** What differs between a cursor and now. One that cannot be followed gets the present failures, and why. */
  since(cursor: string | undefined): { changes: TestChange[]; reset?: string } {
    const [life, count] = cursor?.split('-') ?? [];
    const from = Number(count) - this.#dropped;
    if (
      life !== this.#life ||
      !(from >= 0 && from <= this.#entries.length) ||
      this.#entries.length - from > this.#most
    ) {
      const reset =
        life === this.#life
          ? `The cursor is more than ${this.#most} changes old.`
          : 'The cursor is not from this run of the daemon.';
      return { changes: this.failures(), reset: cursor === undefined ? undefined : reset };
    }
    const firsts = new Map(
      this.#entries
        .slice(from)
        .toReversed()
        .map((entry) => [entry.file + entry.test, entry]),
    );
    const changes = [...firsts.values()]
      .toReversed()
      .flatMap(({ file, test, before }) => changeOf(before, this.#files.get(file)?.get(test)) ?? []);
    return { changes: changes.toSorted((a, b) => Number(b.kind === 'failed') - Number(a.kind === 'failed')) };
  }

  failures(): TestChange[] {
    const all = [...this.#files.values()].flatMap((tests) => [...tests.values()]);
    return all.flatMap((test) => (test.failure === undefined ? [] : (changeOf(undefined, test) ?? [])));
  }

  #replace(file: string, now: Map<string, Known>): void {
    const then = this.#files.get(file) ?? new Map<string, Known>();
    for (const test of new Set([...then.keys(), ...now.keys()])) {
      if (changeOf(then.get(test), now.get(test))) this.#entries.push({ file, test, before: then.get(test) });
    }
    if (now.size > 0) this.#files.set(file, now);
    else this.#files.delete(file);
    if (this.#entries.length <= this.#most * 1.25) return;
    this.#dropped += this.#entries.length - this.#most;
    this.#entries = this.#entries.slice(-this.#most);
  }
}

/** An error that belongs to no test is a failure of the file. */
function withFaults(launches: Launches): TestResult[] {
  const tests = testsOf(launches);
  const [fault] = launches.flatMap(({ result }) => result?.faults ?? []);
  const shown = tests.some(({ name, state }) => name.length === 0 || state === 'crashed');
  return fault && !shown ? [...tests, { name: [], occurrence: 1, state: 'failed', failure: fault }] : tests;
}

function changeOf(before: Known | undefined, now: Known | undefined): TestChange | undefined {
  const test = now ?? before;
  if (!test) return undefined;
  const { failure: _failure, ...about } = test;
  const [failed, fails] = [before?.failure !== undefined, now?.failure !== undefined];
  if (fails) return failed ? undefined : { ...about, kind: 'failed', message: now?.failure };
  if (failed && (now || test.name.length === 0)) return { ...about, kind: 'recovered' };
  return before && now ? undefined : { ...about, kind: now ? 'added' : 'removed' };
}
