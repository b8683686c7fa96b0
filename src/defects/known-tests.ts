import type { Definition, DefinitionEntry } from '../definitions/definition.ts';
import { checkStored } from '../freshness/check/checker.ts';
import type { ProjectSnapshot } from '../freshness/results/project-snapshot.ts';
import type { RunFacts } from '../model/facts.ts';
import { sameName, type TestName } from '../model/identity.ts';
import type { SealedRecord } from '../model/record.ts';
import type { Shelf, Store } from '../store/store.ts';

type Listed = TestName & { state: string };

/** The tests of a file, as its latest run declared them. */
interface DeclaredTests {
  tests: Listed[];
  current: boolean;
}

/**
 * The tests that each test file is known to have, from `run` and from the unmutated runs of
 * `prove`.
 */
export class KnownTests {
  readonly #byFile = new Map<string, DeclaredTests>();

  constructor(store: Store, snapshot: ProjectSnapshot) {
    for (const fileState of snapshot.fileStates()) {
      if (fileState.result)
        this.#add(fileState.file, fileState.result.tests, snapshot.check(fileState).freshness === 'current');
    }
    const present = new Set(snapshot.checker.files());
    for (const [file, { data, record }] of shelfOf(store).all()) {
      if (data && present.has(file))
        this.#add(file, data, checkStored(snapshot.checker, record).freshness === 'current');
    }
  }

  /** Whether a test is known to pass on the files as they are. */
  passes(test: Definition['test']): boolean {
    const declaredTests = this.#byFile.get(test.file);
    return (
      !!declaredTests?.current &&
      declaredTests.tests.some((one) => one.state === 'passed' && isNamed(test, one))
    );
  }

  /** The tests that no definition names, by file in order. Only files that have run are known. */
  unnamed(
    all: readonly DefinitionEntry[],
    isInScope: (file: string) => boolean,
  ): [file: string, tests: TestName[]][] {
    const named = new Map<string, Definition['test'][]>();
    for (const { definition } of all) {
      if (!definition) continue;
      const { test } = definition;
      if (named.has(test.file)) named.get(test.file)?.push(test);
      else named.set(test.file, [test]);
    }
    return [...this.#byFile]
      .map(([file, { tests }]): [string, TestName[]] => [
        file,
        tests.filter((one) => one.name.length > 0 && !named.get(file)?.some((test) => isNamed(test, one))),
      ])
      .filter(([file, tests]) => tests.length > 0 && isInScope(file))
      .toSorted(([a], [b]) => (a < b ? -1 : 1));
  }

  #add(file: string, tests: Listed[], current: boolean): void {
    const known = this.#byFile.get(file);
    if (!known || (current && !known.current)) this.#byFile.set(file, { tests, current });
  }
}

export function storeKnownTests(store: Store, { file, tests }: RunFacts, record: SealedRecord): void {
  const listed = tests.map(({ name, occurrence, state }) => ({ name, occurrence, state }));
  shelfOf(store).put(file.file, listed, record);
}

export function dropOtherKnownTests(store: Store, all: readonly DefinitionEntry[]): void {
  const files = new Set(all.map(({ definition }) => definition?.test.file));
  shelfOf(store).keepOnly((file) => files.has(file));
}

function shelfOf(store: Store): Shelf<Listed[]> {
  return store.shelf('rosters');
}

export function isNamed({ name, occurrence }: Definition['test'], test: TestName): boolean {
  return sameName(name, test.name) && (occurrence ?? test.occurrence) === test.occurrence;
}
