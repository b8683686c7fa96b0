// Records which tests failed, recovered, appeared or disappeared, for the `changes` command.
import { randomBytes } from 'node:crypto';
import type { TestResult } from '../freshness/results/result.ts';
import type { ProjectSnapshot } from '../freshness/results/project-snapshot.ts';
import { byTestFile, testsOf, type Launches } from '../freshness/results/tally.ts';
import type { Failure } from '../model/failure.ts';
import { testKey, type TestFile, type TestName } from '../model/identity.ts';
import { clipReason } from '../model/reason.ts';

export const MAX_JOURNAL = 100_000;

export interface TestChange extends TestFile, TestName, Omit<Failure, 'message'> {
  kind: 'failed' | 'recovered' | 'added' | 'removed';
  /** The first line of a failure's error. */
  message?: string;
}

/** The latest result of a test. A skipped test is treated as absent. */
interface KnownResult extends TestFile, TestName {
  failure?: Failure;
}

interface JournalEntry {
  file: string;
  test: string;
  before: KnownResult | undefined;
}

/** The history of test results. A cursor is a position in that history. */
export class Journal {
  readonly #daemonId = randomBytes(4).toString('hex');
  readonly #most: number;
  readonly #files = new Map<string, Map<string, KnownResult>>();
  #entries: JournalEntry[] = [];
  /** How many entries have been dropped from the start. */
  #dropped = 0;

  constructor(most: number = MAX_JOURNAL) {
    this.#most = most;
  }

  get cursor(): string {
    return `${this.#daemonId}-${this.#dropped + this.#entries.length}`;
  }

  /**
   * Records the results of each test file for which `isFinal` holds, and drops the files that are
   * gone.
   */
  follow(snapshot: ProjectSnapshot, isFinal: (launches: Launches) => boolean): void {
    const present = new Set<string>();
    for (const launches of byTestFile(snapshot.fileStates())) {
      const [{ workspace, project, file }] = launches;
      const key = JSON.stringify([workspace, project, file]);
      present.add(key);
      if (isFinal(launches)) this.set(key, { workspace, project, file }, withFaults(launches));
    }
    for (const key of this.#files.keys()) if (!present.has(key)) this.#replace(key, new Map());
  }

  set(key: string, file: TestFile, tests: readonly TestResult[]): void {
    // When a file fails as a whole, keep the earlier results of its tests, because the failure says
    // nothing about them.
    const now = new Map(
      tests.every(({ name }) => name.length === 0) && tests.length > 0 ? this.#files.get(key) : [],
    );
    for (const { name, occurrence, state, failure } of tests) {
      if (state === 'passed' || failure)
        now.set(testKey({ name, occurrence }), {
          ...file,
          name,
          occurrence,
          failure: failure && shortened(failure),
        });
    }
    this.#replace(key, now);
  }

  /**
   * Lists the changes since a cursor. For a cursor that is too old or from another daemon, lists
   * the present failures and gives the reason.
   */
  since(cursor: string | undefined): { changes: TestChange[]; reset?: string } {
    const [daemonId, count] = cursor?.split('-') ?? [];
    const from = Number(count) - this.#dropped;
    if (
      daemonId !== this.#daemonId ||
      !(from >= 0 && from <= this.#entries.length) ||
      this.#entries.length - from > this.#most
    ) {
      const reset =
        daemonId === this.#daemonId
          ? `The cursor is more than ${this.#most} changes old.`
          : 'The cursor is not from this run of the daemon.';
      return { changes: this.failures(), reset: cursor === undefined ? undefined : reset };
    }
    const earliestEntries = new Map(
      this.#entries
        .slice(from)
        .toReversed()
        .map((entry) => [entry.file + entry.test, entry]),
    );
    const changes = [...earliestEntries.values()]
      .toReversed()
      .flatMap(({ file, test, before }) => changeOf(before, this.#files.get(file)?.get(test)) ?? []);
    return { changes: changes.toSorted((a, b) => Number(b.kind === 'failed') - Number(a.kind === 'failed')) };
  }

  failures(): TestChange[] {
    const all = [...this.#files.values()].flatMap((tests) => [...tests.values()]);
    return all.flatMap((test) => (test.failure === undefined ? [] : (changeOf(undefined, test) ?? [])));
  }

  #replace(file: string, now: Map<string, KnownResult>): void {
    const then = this.#files.get(file) ?? new Map<string, KnownResult>();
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

function shortened({ message, place, expected, actual }: Failure): Failure {
  return {
    message: clipReason(message.trim().split('\n')[0] ?? ''),
    place,
    expected: expected && clipReason(expected),
    actual: actual && clipReason(actual),
  };
}

/** An error that belongs to no test is a failure of the file. */
function withFaults(launches: Launches): TestResult[] {
  const tests = testsOf(launches);
  const [fault] = launches.flatMap(({ result }) => result?.faults ?? []);
  const shown = tests.some(({ name, state }) => name.length === 0 || state === 'crashed');
  return fault && !shown ? [...tests, { name: [], occurrence: 1, state: 'failed', failure: fault }] : tests;
}

function changeOf(before: KnownResult | undefined, now: KnownResult | undefined): TestChange | undefined {
  const test = now ?? before;
  if (!test) return undefined;
  const { failure: _failure, ...about } = test;
  const [failed, fails] = [before?.failure !== undefined, now?.failure !== undefined];
  if (fails) return failed ? undefined : { ...about, ...now?.failure, kind: 'failed' };
  if (failed && (now || test.name.length === 0)) return { ...about, kind: 'recovered' };
  return before && now ? undefined : { ...about, kind: now ? 'added' : 'removed' };
}
