// Stores which tests reach which mutants, and each mutant's result in each test file.
import { checkStored } from '../freshness/check/checker.ts';
import { entryChooser } from '../freshness/check/recall.ts';
import type { TestFileState, ProjectSnapshot } from '../freshness/results/project-snapshot.ts';
import type { MutantFileResult } from '../judge/mutant.ts';
import type { TestName } from '../model/identity.ts';
import type { SealedRecord } from '../model/record.ts';
import type { Shelf, Store, StoredRecord } from '../store/store.ts';
import type { Mutant, Source } from './mutant.ts';

export interface ReachingTest extends TestName {
  state: 'passed' | 'red' | 'skipped';
  durationMs: number;
  message?: string;
}

/** What one unmutated run of a test file, with probes, showed. Each number is an index into `tests`. */
export interface TestFileReach {
  tests: ReachingTest[];
  /**
   * By loaded source file with probes, then by mutant id. `reached` lists the tests that executed the
   * mutant's code, and `infected` those of them in which the mutant would give another value.
   */
  sources: Record<string, Record<string, { reached: number[]; infected?: number[] }>>;
  /** By source file whose statements had probes too, then by statement id: the tests that executed it. */
  statements?: Record<string, Record<string, number[]>>;
  /** Loaded source files that could not be traced, so any test may reach any of their mutants. */
  unprobed: string[];
  /** For those of them that were loaded only as a build: the ranges that no test executed. */
  idleInBuilds?: Record<string, [start: number, end: number][]>;
  /** Source files that the test file also used as they are on disk, where no mutant is applied. */
  unmutated: string[];
  /** Given if the tests start a program, which may use any source: the files of which `unmutated` is known. */
  unmutatedAmong?: string[];
  /** The runner checks types, so a mutant may fail the test file without being executed. */
  checksTypes?: boolean;
  /** Why the test file as a whole fails, if it does. */
  broken?: string;
  /** The tests use something that may keep a state which the guard cannot undo, such as a database. */
  leavesTraces: boolean;
  /** The run left its process unfit for another, so each mutant would need a new one. */
  endsProcess?: boolean;
  /** How many times the run executed a probe. */
  steps?: number;
  durationMs: number;
}

/** The result of a blocked mutant is stored with the programs that the settings allowed at that time. */
type StoredResult = MutantFileResult & { allowPrograms?: readonly string[]; isolated?: boolean };

interface MutantStoreOptions {
  /** Ignore all stored results. */
  anew?: boolean;
  /** Ignore the results of runaways, so that they are tried again. */
  retriesRunaways?: boolean;
  /** Every run has a new process. Results that were stored without this are then ignored. */
  isolate?: boolean;
  allowPrograms?: readonly string[];
}

/** The stored results that are still current. Each new result is written to the store at once. */
export class MutantStore {
  readonly fileStates: readonly TestFileState[];
  readonly #store: Store;
  readonly #allowPrograms: readonly string[];
  readonly #isolate: boolean | undefined;
  readonly #reach = new Map<string, { reach: TestFileReach; record: SealedRecord }>();
  readonly #fileResults = new Map<string, MutantFileResult>();

  constructor(
    store: Store,
    snapshot: ProjectSnapshot,
    sources: readonly Source[],
    { anew, retriesRunaways, isolate, allowPrograms = [] }: MutantStoreOptions = {},
  ) {
    this.#allowPrograms = allowPrograms;
    this.#isolate = isolate;
    this.#store = store;
    this.fileStates = snapshot.fileStates();
    if (anew) {
      store.markForced();
      return;
    }
    const { checker } = snapshot;
    const isCurrent = (record: StoredRecord): boolean => checkStored(checker, record).freshness === 'current';
    const ids = idsByFile(sources);
    // Ids change when an identical function is added or removed, so stored coverage may name old ids.
    const hasPresentIds = (reach: TestFileReach): boolean =>
      Object.entries(reach.sources).every(([file, mutants]) =>
        Object.keys(mutants).every((id) => ids.get(file)?.has(id) ?? true),
      );
    const reachAt = entryChooser(reachShelf(store), checker);
    for (const { key } of this.fileStates) {
      const { data, record } = reachAt(key, hasPresentIds) ?? {};
      if (data && record && hasPresentIds(data) && isCurrent(record))
        this.#reach.set(key, { reach: data, record: { inputs: record.groups.flat() } });
    }
    const shelf = fileResultShelf(store);
    const resultAt = entryChooser(shelf, checker);
    for (const key of shelf.keys()) {
      const [file = '', id = ''] = JSON.parse(key) as string[];
      const { data, record } = (ids.get(file)?.has(id) && resultAt(key)) || {};
      const mayBeAllowedNow = this.#allowPrograms.some(
        (name) => data?.allowPrograms?.includes(name) === false,
      );
      const isRetried = (retriesRunaways && isRunaway(data)) || (isolate && !data?.isolated);
      if (data && record && !mayBeAllowedNow && !isRetried && isCurrent(record))
        this.#fileResults.set(key, data);
    }
  }

  reachOf({ key }: TestFileState): { reach: TestFileReach; record: SealedRecord } | undefined {
    return this.#reach.get(key);
  }

  fileResult(mutant: Mutant, fileState: TestFileState): MutantFileResult | undefined {
    return this.#fileResults.get(keyOf(mutant, fileState));
  }

  keepReach({ key }: TestFileState, reach: TestFileReach, record: SealedRecord): void {
    this.#reach.set(key, { reach, record });
    reachShelf(this.#store).put(key, reach, record);
  }

  keepFileResult(
    mutant: Mutant,
    fileState: TestFileState,
    fileResult: MutantFileResult,
    record: SealedRecord,
  ): void {
    this.#fileResults.set(keyOf(mutant, fileState), fileResult);
    const isBlocked = fileResult.kind === 'error' && fileResult.code === 'blocked';
    const stored = {
      ...fileResult,
      ...(isBlocked && { allowPrograms: this.#allowPrograms }),
      ...(this.#isolate && { isolated: true }),
    };
    fileResultShelf(this.#store).put(keyOf(mutant, fileState), stored, record);
  }

  /** Drops what concerns test files, source files and mutants that are gone. */
  prune(sources: readonly Source[], files: readonly string[]): void {
    const ids = idsByFile(sources);
    const [tests, present] = [new Set(this.fileStates.map(({ key }) => key)), new Set(files)];
    reachShelf(this.#store).keepOnly((key) => tests.has(key));
    fileResultShelf(this.#store).keepOnly((key) => {
      const [file = '', id = '', test = ''] = JSON.parse(key) as string[];
      return present.has(file) && tests.has(test) && (ids.get(file)?.has(id) ?? true);
    });
  }
}

/** The source files for which `mutate` has stored coverage. */
export function mutatedFiles(store: Store): string[] {
  return [
    ...new Set(
      [...reachShelf(store).all().values()].flatMap(({ data }) => [
        ...Object.keys(data?.sources ?? {}),
        ...(data?.unprobed ?? []),
      ]),
    ),
  ];
}

export interface Runaways {
  paths: string[];
  ids: string[];
}

/** The mutants that have a current result as a runaway, and their source files. */
export function runawaysIn(store: Store, { checker }: ProjectSnapshot): Runaways {
  const keys = [...fileResultShelf(store).all()]
    .filter(([, { data, record }]) => isRunaway(data) && checkStored(checker, record).freshness === 'current')
    .map(([key]) => JSON.parse(key) as [file: string, id: string]);
  return { paths: [...new Set(keys.map(([file]) => file))], ids: [...new Set(keys.map(([, id]) => id))] };
}

function idsByFile(sources: readonly Source[]): Map<string, Set<string>> {
  return new Map(sources.map(({ file, mutants }) => [file, new Set(mutants.map(({ id }) => id))]));
}

function isRunaway(result: MutantFileResult | undefined): boolean {
  return result?.kind === 'error' && result.code === 'runaway';
}

function keyOf({ file, id }: Mutant, { key }: TestFileState): string {
  return JSON.stringify([file, id, key]);
}

function reachShelf(store: Store): Shelf<TestFileReach> {
  return store.shelf('reach');
}

function fileResultShelf(store: Store): Shelf<StoredResult> {
  return store.shelf('encounters');
}
