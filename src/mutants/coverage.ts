import type { TestFileState, ProjectSnapshot } from '../freshness/results/project-snapshot.ts';
import type { Input } from '../model/record.ts';
import { isUnder } from '../project/paths.ts';
import type { MutantStore, Reach } from './store.ts';
import type { Mutant, Source } from './mutant.ts';
import { isCompared } from './instrumented-source.ts';

/** How one test file meets one mutant. Tests go by their index in `reach`. */
export interface MutantCoverage {
  fileState: TestFileState;
  reach: Reach;
  reached: number[];
  /** Those in which it would give another value. */
  infected: number[];
  /** Its source file had no probes in this test file, so `reached` holds every test, without evidence. */
  isAssumed?: true;
}

/** Says which test files meet a mutant, from their runs with probes or else from what `run` recorded. */
export class CoverageIndex {
  readonly #mutantStore: MutantStore;
  readonly #snapshot: ProjectSnapshot;
  readonly #digests: Map<string, string>;
  readonly #indexes = new WeakMap<object, Map<string, Input[]>>();

  constructor(mutantStore: MutantStore, snapshot: ProjectSnapshot, sources: readonly Source[]) {
    this.#mutantStore = mutantStore;
    this.#snapshot = snapshot;
    this.#digests = new Map(sources.map(({ file, digest }) => [file, digest]));
  }

  /** `unknown` are the test files that must be run with probes before it can be said. */
  of(mutant: Mutant): { coverages: MutantCoverage[]; unknown: TestFileState[] } {
    const [coverages, typed, unknown]: [MutantCoverage[], MutantCoverage[], TestFileState[]] = [[], [], []];
    for (const fileState of this.#mutantStore.fileStates) {
      const { reach, record } = this.#mutantStore.reachOf(fileState) ?? {};
      const coverage = reach && coverageOf(mutant, fileState, reach);
      if (coverage) coverages.push(coverage);
      else if (reach?.sources[mutant.file]) {
        if (reach.checksTypes) typed.push({ fileState, reach, reached: [], infected: [] });
      } else if (
        record ? this.#mayRun(mutant, record, record.inputs) : this.#mayRunByResult(mutant, fileState)
      )
        unknown.push(fileState);
    }
    // One that no test executes is not tried for its types alone.
    const isExecuted = coverages.some(({ reached }) => reached.length > 0);
    return { coverages: isExecuted ? [...coverages, ...typed] : coverages, unknown };
  }

  #mayRunByResult(mutant: Mutant, fileState: TestFileState): boolean {
    const { record, result } = fileState;
    if (
      !record ||
      !result ||
      result.faults.length > 0 ||
      this.#snapshot.check(fileState).freshness !== 'current'
    )
      return true;
    return this.#mayRun(mutant, record, this.#indexes.has(record) ? [] : record.groups.flat());
  }

  #mayRun({ file, functionIndex }: Mutant, record: object, inputs: readonly Input[]): boolean {
    let index = this.#indexes.get(record);
    if (!index) {
      this.#indexes.set(record, (index = new Map<string, Input[]>()));
      for (const input of inputs) {
        const key = input.kind === 'tree' ? '' : input.key;
        if (/^(?:module|file|tree)$/.test(input.kind)) index.set(key, [...(index.get(key) ?? []), input]);
      }
    }
    // Functions are numbered within one text.
    const runs = ({ digest, functions }: Input): boolean =>
      functionIndex === undefined ||
      digest !== this.#digests.get(file) ||
      (functions?.includes(functionIndex) ?? true);
    return (
      !!index.get(file)?.some(runs) ||
      !!index.get('')?.some(({ key, widened }) => widened !== 'unrecorded-process' && isUnder(key, file))
    );
  }
}

function coverageOf(mutant: Mutant, fileState: TestFileState, reach: Reach): MutantCoverage | undefined {
  const { file, id } = mutant;
  if (reach.unprobed.includes(file)) {
    const all = reach.tests.flatMap(({ state }, index) => (state === 'skipped' ? [] : [index]));
    return { fileState, reach, reached: all, infected: all, isAssumed: true };
  }
  const { reached = [], infected = [] } = reach.sources[file]?.[id] ?? {};
  const mayMiss = reach.unmutated.includes(file) || (reach.broken !== undefined && file in reach.sources);
  return reached.length > 0 || mayMiss
    ? { fileState, reach, reached, infected: isCompared(mutant) ? infected : reached }
    : undefined;
}
