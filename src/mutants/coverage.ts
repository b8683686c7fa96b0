// Finds the tests that could notice a mutant: those that execute its code, and get another value from it.
import { Builds } from '../experiment/builds/builds.ts';
import type { TestFileState, ProjectSnapshot } from '../freshness/results/project-snapshot.ts';
import type { Input, InputKind } from '../model/record.ts';
import { isUnder } from '../project/paths.ts';
import type { MutantStore, TestFileReach } from './store.ts';
import type { Mutant, Source, Traced } from './mutant.ts';
import type { Statement } from './statements.ts';
import { probeComparesValues } from './instrumented-source.ts';

/** The kinds of input through which a run can use a source file. */
const SOURCE_INPUTS = new Set<InputKind>(['module', 'file', 'tree']);

/** The key under which a record's index lists the built files that were loaded. No path has it. */
const BUILT = '\0';

/** Which tests of one test file execute one mutant or statement. Each number is an index into `reach.tests`. */
export interface Reaching {
  /** The tests that execute the mutated code. */
  reached: number[];
  /** The tests of `reached` in which the mutated code may give another value than the original. */
  infected: number[];
  /**
   * The mutant's source file had no probes in this test file, so `reached` holds every test, without
   * evidence.
   */
  isReachUnknown?: true;
}

export interface MutantCoverage extends Reaching {
  fileState: TestFileState;
  reach: TestFileReach;
}

interface Coverages {
  coverages: MutantCoverage[];
  /** The test files that may execute the code, and need a run with probes to tell. */
  needProbeRun: TestFileState[];
}

const NO_TESTS: Reaching = { reached: [], infected: [] };

/** Says which test files execute a mutant or a statement, from their runs with probes or else from what `run` recorded. */
export class CoverageIndex {
  readonly #mutantStore: MutantStore;
  readonly #snapshot: ProjectSnapshot;
  readonly #digests: Map<string, string>;
  readonly #builds: Builds;
  readonly #inputsByPath = new WeakMap<object, Map<string, Input[]>>();

  constructor(mutantStore: MutantStore, snapshot: ProjectSnapshot, sources: readonly Source[]) {
    this.#mutantStore = mutantStore;
    this.#snapshot = snapshot;
    this.#builds = new Builds(snapshot.checker.disk.root);
    this.#digests = new Map(sources.map(({ file, digest }) => [file, digest]));
  }

  of(mutant: Mutant): Coverages {
    return this.#coveragesOf(mutant, (reach) => reachingMutant(mutant, reach));
  }

  ofStatement(statement: Statement): Coverages {
    return this.#coveragesOf(statement, ({ statements }) => {
      const inFile = statements?.[statement.file];
      return inFile && { reached: inFile[statement.id] ?? [], infected: [] };
    });
  }

  #coveragesOf(traced: Traced, probesIn: (reach: TestFileReach) => Reaching | undefined): Coverages {
    const [coverages, typeCheckedOnly, needProbeRun]: [MutantCoverage[], MutantCoverage[], TestFileState[]] =
      [[], [], []];
    for (const fileState of this.#mutantStore.fileStates) {
      const { reach, record } = this.#mutantStore.reachOf(fileState) ?? {};
      const probes = reach && probesIn(reach);
      const coverage = reach && coverageOf(traced, reach, probes);
      if (coverage) coverages.push({ fileState, reach, ...coverage });
      else if (probes) {
        if (reach.checksTypes) typeCheckedOnly.push({ fileState, reach, reached: [], infected: [] });
      } else if (
        reach?.unmutatedAmong?.includes(traced.file) === false ||
        (record
          ? this.#mayExecute(traced, record, record.inputs)
          : this.#mayExecuteByLastResult(traced, fileState))
      )
        needProbeRun.push(fileState);
    }
    // A type checker may reject a mutant that its test file never executes. Such a file is tried only if some
    // test executes the mutant, so that untested code still reads `not-reached`.
    const isExecuted = coverages.some(({ reached }) => reached.length > 0);
    return { coverages: isExecuted ? [...coverages, ...typeCheckedOnly] : coverages, needProbeRun };
  }

  /** Asks the test file's last result of `run`. Without a sound and current result, the answer is yes. */
  #mayExecuteByLastResult(traced: Traced, fileState: TestFileState): boolean {
    const { record, result } = fileState;
    if (
      !record ||
      !result ||
      result.faults.length > 0 ||
      this.#snapshot.check(fileState).freshness !== 'current'
    )
      return true;
    const mayExecute = this.#mayExecute(
      traced,
      record,
      this.#inputsByPath.has(record) ? [] : record.groups.flat(),
    );
    // A Node child with exact variables reports nothing in `run`, and does in a run with probes.
    const trees = this.#inputsByPath.get(record)?.get('') ?? [];
    return mayExecute || trees.some(({ widened }) => widened === 'unrecorded-process');
  }

  /** Whether a run with these inputs may have executed the code's function. Each record is indexed once. */
  #mayExecute({ file, functionIndex }: Traced, record: object, inputs: readonly Input[]): boolean {
    let index = this.#inputsByPath.get(record);
    if (!index) {
      this.#inputsByPath.set(record, (index = new Map<string, Input[]>()));
      for (const input of inputs) {
        if (input.kind === 'module' && this.#builds.isOutput(input.key))
          index.set(BUILT, [...(index.get(BUILT) ?? []), input]);
        const key = input.kind === 'tree' ? '' : input.key;
        if (SOURCE_INPUTS.has(input.kind)) index.set(key, [...(index.get(key) ?? []), input]);
      }
    }
    // A recorded function index holds only for the text that was recorded, so any other text counts as
    // executed.
    const runs = ({ digest, functions }: Input): boolean =>
      functionIndex === undefined ||
      digest !== this.#digests.get(file) ||
      (functions?.includes(functionIndex) ?? true);
    return (
      !!index.get(file)?.some(runs) ||
      !!index.get(BUILT)?.some(({ key }) => this.#builds.holds(key, file)) ||
      !!index.get('')?.some(({ key, widened }) => widened !== 'unrecorded-process' && isUnder(key, file))
    );
  }
}

/** Which tests of one run with probes could notice a mutant. Undefined if none executes it. */
export function reachOfMutant(mutant: Mutant, reach: TestFileReach): Reaching | undefined {
  return coverageOf(mutant, reach, reachingMutant(mutant, reach));
}

/** What the mutant's probe reported. Undefined if its file had no probes. */
function reachingMutant(mutant: Mutant, { sources }: TestFileReach): Reaching | undefined {
  const inFile = sources[mutant.file];
  const { reached = [], infected = [] } = inFile?.[mutant.id] ?? {};
  return inFile && { reached, infected: probeComparesValues(mutant) ? infected : reached };
}

function coverageOf(
  { file, start, end }: Traced,
  reach: TestFileReach,
  probes: Reaching = NO_TESTS,
): Reaching | undefined {
  if (reach.idleInBuilds?.[file]?.some(([from, to]) => from <= start && end <= to)) return NO_TESTS;
  if (reach.unprobed.includes(file)) {
    const all = reach.tests.flatMap(({ state }, index) => (state === 'skipped' ? [] : [index]));
    return { reached: all, infected: all, isReachUnknown: true };
  }
  const mayReachUnseen =
    reach.unmutated.includes(file) || (reach.broken !== undefined && file in reach.sources);
  return probes.reached.length > 0 || mayReachUnseen ? probes : undefined;
}
