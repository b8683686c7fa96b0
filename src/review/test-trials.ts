// Tries mutants against the changed tests of one file, until each test has failed by an assertion.
import type { RunLoop } from '../experiment/run-loop.ts';
import { judgeChangedTest, type TestTrial } from '../judge/changed-test.ts';
import type { MutantFileResult } from '../judge/mutant.ts';
import type { TestFacts } from '../model/facts.ts';
import { sameTest } from '../model/identity.ts';
import { reachOfMutant } from '../mutants/coverage.ts';
import type { Mutant } from '../mutants/mutant.ts';
import type { TestFileReach } from '../mutants/store.ts';
import type { Script } from '../source/nodes.ts';
import { testSpans, type TestSpan } from '../source/test-spans.ts';
import type { LoadedSources } from './loaded-sources.ts';
import type { ProbedFile } from './probed-file.ts';
import { changedTestReason } from './reasons.ts';
import type { ChangedTest } from './result.ts';
import { usesOuterVariable } from './test-code.ts';

/** A test with such text gets no verdict from passing on every mutant. */
const TYPE_ASSERTION = /\b(?:expectTypeOf|expectType|assertType|satisfies)\b|@ts-expect-error/;

interface OpenTest extends Pick<TestTrial, 'failedBy' | 'reached' | 'undecided'> {
  facts: TestFacts;
  /** The test's place in the run with probes, or -1 if that run lacks it. */
  index: number;
  /** The mutants that could make the test fail, those that few other tests execute first. */
  untried: Set<Mutant>;
  killed?: Mutant;
}

export class TestTrials {
  readonly #file: ProbedFile;
  readonly #script: Script | undefined;
  readonly #spans: ReadonlyMap<number, TestSpan> | undefined;
  readonly #loaded: LoadedSources;
  /** The test whose turn is next comes first. */
  readonly #tests: OpenTest[];
  #reach: TestFileReach | undefined;

  constructor(
    file: ProbedFile,
    script: Script | undefined,
    tests: Iterable<TestFacts>,
    loaded: LoadedSources,
  ) {
    this.#file = file;
    this.#script = script;
    const lines = file.first.tests.flatMap(({ line }) => line ?? []);
    this.#spans = script && testSpans(script, lines);
    this.#loaded = loaded;
    this.#tests = [...tests].map((facts) => ({
      facts,
      index: -1,
      untried: new Set(),
      reached: 0,
      undecided: 0,
    }));
  }

  get isDone(): boolean {
    return this.#tests.length === 0 || (this.#reach !== undefined && !this.#tests.some(isOpen));
  }

  /** Tries up to `most` mutants, with the tests taking turns. */
  async advance(loop: RunLoop, most: number): Promise<void> {
    const reach = (this.#reach ??= this.#planned(await this.#file.trace(this.#loaded.instrumented, loop)));
    for (let tried = 0; tried < most; tried++) {
      const at = this.#tests.findIndex(isOpen);
      const [mutant] = this.#tests[at]?.untried ?? [];
      if (!mutant) return;
      this.#tests.push(...this.#tests.splice(at, 1));
      const asked = this.#tests.filter((test) => isOpen(test) && test.untried.has(mutant));
      const indexes = asked.map(({ index }) => index);
      note(asked, mutant, await this.#file.judge(mutant, reach, indexes, loop));
    }
  }

  results(): ChangedTest[] {
    const { file, first } = this.#file;
    const reach = this.#reach;
    const usesUnmutatedCode =
      !!reach?.unmutated.length ||
      first.inputs.modules.some((module) => this.#loaded.withoutMutants.has(module));
    const inOrder = this.#tests.toSorted(
      (a, b) => first.tests.indexOf(a.facts) - first.tests.indexOf(b.facts),
    );
    return inOrder.map(({ facts, index, untried, killed, ...trial }) => {
      const { name, occurrence, line } = facts;
      const { start = 0, end = 0 } = this.#spans?.get(line ?? 0)?.node ?? {};
      const stateWithProbes = reach?.broken === undefined ? reach?.tests[index]?.state : undefined;
      const { state, code } = judgeChangedTest({
        ...trial,
        unmutated: facts.state === 'skipped' ? 'skipped' : reach ? (stateWithProbes ?? 'red') : 'passed',
        untried: reach ? untried.size : Infinity,
        usesUnmutatedCode,
        checksTypes: TYPE_ASSERTION.test(this.#script?.text.slice(start, end) ?? ''),
      });
      const reason = changedTestReason(code, trial.reached);
      return { file, name, occurrence, line, state, reasonCode: code, reason, mutant: killed?.id };
    });
  }

  #planned(reach: TestFileReach): TestFileReach {
    const reaching = this.#loaded.mutants
      .flatMap((mutant) => {
        const tests = reachOfMutant(mutant, reach);
        return tests ? [{ mutant, reached: new Set(tests.reached), infected: new Set(tests.infected) }] : [];
      })
      .toSorted((a, b) => rankOf(a) - rankOf(b));
    for (const test of this.#tests) {
      const index = reach.tests.findIndex((other) => sameTest(other, test.facts));
      const canKill = reach.broken === undefined && reach.tests[index]?.state === 'passed';
      test.index = index;
      test.reached = reaching.filter(({ reached }) => reached.has(index)).length;
      const own = reaching.filter(({ infected }) => infected.has(index));
      const ofEarlierTests = this.#mayBuildOnOthers(test.facts)
        ? reaching.filter(({ infected }) => [...infected].some((at) => at < index))
        : [];
      test.untried = new Set(canKill ? [...own, ...ofEarlierTests].map(({ mutant }) => mutant) : []);
    }
    return reach;
  }

  #mayBuildOnOthers({ line = 0 }: TestFacts): boolean {
    const span = this.#spans?.get(line);
    return !!this.#script && !!span && usesOuterVariable(this.#script, span.node);
  }
}

/** Mutants in functions come before those that act at load, and among them those that fewer tests execute. */
function rankOf({ mutant, reached }: { mutant: Mutant; reached: ReadonlySet<number> }): number {
  return mutant.functionIndex === undefined ? Number.MAX_SAFE_INTEGER : reached.size;
}

function isOpen({ failedBy, untried }: OpenTest): boolean {
  return failedBy !== 'assertion' && untried.size > 0;
}

/** A run ends with its first failing test, so the others have that mutant still before them. */
function note(asked: readonly OpenTest[], mutant: Mutant, result: MutantFileResult): void {
  const named = result.kind === 'killed' || result.kind === 'timeout' ? result.test : undefined;
  const killer = named && asked.find(({ facts }) => sameTest(facts, named));
  const evidence = result.kind === 'killed' ? result.evidence : undefined;
  for (const test of killer ? [killer] : asked) {
    test.untried.delete(mutant);
    if (killer || evidence === 'load') {
      test.failedBy = evidence === 'assertion' ? evidence : 'exception';
      test.killed = mutant;
    } else if (result.kind !== 'passed') {
      test.undecided++;
    }
  }
}
