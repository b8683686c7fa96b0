// One test file of a review, which tries mutants against some of its tests. Nothing here is stored.
import type { Context } from '../experiment/context.ts';
import { hadGlobalSetUp, type Engine, type Target } from '../experiment/engine.ts';
import type { RunLoop } from '../experiment/run-loop.ts';
import type { TestedFile } from '../experiment/tested-file.ts';
import { judgeMutant, type MutantFileResult, type Way } from '../judge/mutant.ts';
import type { RunFacts } from '../model/facts.ts';
import { bareName } from '../model/identity.ts';
import { reachOfMutant } from '../mutants/coverage.ts';
import type { InstrumentedSource } from '../mutants/instrumented-source.ts';
import type { Mutant } from '../mutants/mutant.ts';
import { questionOf } from '../mutants/scheduling/question.ts';
import { learnReach } from '../mutants/scheduling/reach-run.ts';
import type { TestFileReach } from '../mutants/store.ts';

export interface ProbedFileParts {
  context: Context;
  engine: Engine;
  isTestCode: (file: string) => boolean;
}

export class ProbedFile {
  /** An unmutated run, which gives the line of each test. */
  readonly first: RunFacts;
  readonly #parts: ProbedFileParts;
  readonly #tested: TestedFile;
  #sources: ReadonlyMap<string, InstrumentedSource> = new Map();

  static async run(parts: ProbedFileParts, target: Target, loop: RunLoop): Promise<ProbedFile> {
    const tested = { target };
    const facts = await parts.context.slots.take(target.workspace, () =>
      loop.baseline(tested, { tests: { lines: true } }),
    );
    return new ProbedFile(parts, tested, facts);
  }

  private constructor(parts: ProbedFileParts, tested: TestedFile, first: RunFacts) {
    this.#parts = parts;
    this.#tested = tested;
    this.first = first;
  }

  get file(): string {
    return this.first.file.file;
  }

  get hadGlobalSetUp(): boolean {
    return hadGlobalSetUp(this.#tested.target.session, this.first);
  }

  /** Learns which mutants of these sources each test executes. Call this before `judge`. */
  async trace(sources: ReadonlyMap<string, InstrumentedSource>, loop: RunLoop): Promise<TestFileReach> {
    this.#sources = sources;
    const { reach } = await this.#inSlot(() => learnReach(this.#tested, [...sources.values()], loop));
    this.#tested.baseline = reach;
    this.#tested.usesOutsideState ||= reach.leavesTraces;
    return reach;
  }

  /**
   * What the tests at these indexes of `reach.tests` do with a mutant. The other tests run too, since these
   * may build on them, but they kill nothing. A type error is no test's doing, and counts as a pass.
   */
  async judge(
    mutant: Mutant,
    reach: TestFileReach,
    tests: readonly number[],
    loop: RunLoop,
  ): Promise<MutantFileResult> {
    const { context, isTestCode } = this.#parts;
    const coverage = { reach, infected: reachOfMutant(mutant, reach)?.infected ?? [] };
    const red = reach.tests.filter((_, index) => !tests.includes(index)).map(bareName);
    const decide = async (way: Way): Promise<MutantFileResult> => {
      const question = questionOf(
        { mutant, coverage, way },
        {
          instrumented: this.#sources.get(mutant.file) as InstrumentedSource,
          session: this.#tested.target.session,
          assertionErrors: context.settings.assertionErrors,
          isTestCode,
          isolate: context.isolate,
          switchesFailed: false,
        },
      );
      const verdict = await loop.decide(this.#tested, (runs) => judgeMutant({ ...question, red }, runs));
      return verdict.kind === 'unconfirmed' ? decide(verdict.next) : verdict;
    };
    const result = await this.#inSlot(() => decide('switched'));
    return reach.checksTypes && result.kind === 'killed' && result.evidence === 'load'
      ? { kind: 'passed' }
      : result;
  }

  async #inSlot<T>(work: () => Promise<T>): Promise<T> {
    const { target } = this.#tested;
    // The session may have been closed to release a global set-up.
    target.session = await this.#parts.engine.session(target.workspace, target.launch);
    return this.#parts.context.slots.take(target.workspace, work);
  }
}
