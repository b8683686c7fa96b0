import type { Target } from '../experiment/engine.ts';
import type { Doubt, FixFacts, Reading } from '../experiment/judge-fix.ts';
import { firstRunLimit, hangLimit } from '../experiment/limits.ts';
import { outcomeOf, type Outcome } from '../experiment/outcome.ts';
import type { RunFacts, TestFacts } from '../model/facts.ts';
import { sameTest, type TestName } from '../model/identity.ts';
import { Refusal } from '../model/refusal.ts';
import type { Limit } from '../runners/contract.ts';
import { attempt, partOf, type Attempt } from './attempt.ts';
import type { Comparison } from './comparison.ts';
import { liveFileIn } from './identity.ts';
import { isBridgeable, lacksIn, type Lack } from './lacks.ts';
import { OldRuns } from './old-runs.ts';

/** Ways of failing that something missing explains, even where the test's text does not show it. */
const MAY_LACK: readonly Doubt[] = [
  'base-not-loaded',
  'base-not-collected',
  'base-skipped',
  'base-hook-failed',
  'thrown-by-test',
];

/**
 * One test file, as one launch and runner project run it, on the fix and on the old code. Its runs
 * never overlap, so that tests which use a fixed port or file do not meet themselves.
 */
export class Trial {
  readonly target: Target;
  /** The first run on the fix. */
  readonly first: RunFacts;
  /** As the fix declares them. */
  readonly tests: TestFacts[];
  readonly #comparison: Comparison;
  readonly #onFix: { attempt: Attempt; tests: readonly TestFacts[] }[];
  /** The tests that passed there. */
  readonly #green: TestFacts[];
  readonly #withoutStopped = new Map<TestFacts, Outcome>();
  readonly #bridged = new Set<TestFacts>();
  #lacks = new Map<number | undefined, Lack>();
  #base: OldRuns | undefined;
  #bridge: OldRuns | undefined;

  static async onFix(comparison: Comparison, target: Target): Promise<Trial> {
    const limit = firstRunLimit(comparison.context.timeoutMs);
    return new Trial(
      comparison,
      target,
      await attempt(comparison.fix.engine, target, { limit, lines: true }),
    );
  }

  private constructor(comparison: Comparison, target: Target, first: Attempt) {
    this.target = target;
    this.first = first.runs[0].facts;
    this.#comparison = comparison;
    // A test that got its turn only in a later run has its facts there.
    this.tests = this.first.tests.map((test) => ({
      ...test,
      ...this.#outcomeIn(first, test).test,
      line: test.line,
    }));
    this.#onFix = [{ attempt: first, tests: this.tests }];
    this.#green = this.tests.filter((test) => this.#outcomeIn(first, test).kind === 'passed');
  }

  /** Runs the file on the base, and on the bridge if a test needs it. */
  async onOldCode(runs: number): Promise<void> {
    if (this.#green.length === 0) return;
    const comparison = this.#comparison;
    const open = async (arm: Comparison['base']): Promise<OldRuns> => {
      const old = await OldRuns.open(comparison, arm, this.target, this.#hangLimit());
      for (let done = 0; done < runs; done++) await old.run(this.#green, 'whole');
      return old;
    };
    const base = (this.#base = await open(comparison.base));
    this.#lacks = lacksIn(
      this.target.file.file,
      this.tests.map(({ line }) => line),
      {
        ...comparison,
        fix: comparison.fix.modules,
        base: comparison.base instanceof Refusal ? undefined : comparison.base.modules,
      },
    );
    if (!isBridgeable(comparison.novelty)) return;
    for (const test of this.#green) {
      if (this.#lacks.get(test.line)?.bridgeable || base.readings(test).some(mayLack))
        this.#bridged.add(test);
    }
    const suspect = this.#failing(base).length > 0 && this.#usedNewFile();
    if (this.#bridged.size > 0 || suspect) this.#bridge = await open(await comparison.bridge());
  }

  /**
   * Repeats what failed on the old code, and then runs the fix again: a test that fails whenever
   * it has run before would otherwise look like a catch. `crowded` says that other files ran beside the first runs.
   */
  async confirm(runs: number, crowded: boolean): Promise<void> {
    const onBase = this.#failing(this.#base).filter((test) => !this.#bridged.has(test));
    const onBridge = this.#failing(this.#bridge).filter((test) => this.#bridged.has(test));
    if (runs === 1 || crowded) {
      await this.#base?.run(onBase, 'as-needed');
      await this.#bridge?.run(onBridge, 'as-needed');
    }
    const failing = this.tests.filter((test) => onBase.includes(test) || onBridge.includes(test));
    const red = crowded ? this.tests.filter(({ state }) => state === 'failed') : [];
    for (let done = 1; done < runs; done++) await this.#repeatOnFix(this.tests);
    if (runs === 1)
      await this.#repeatOnFix(this.tests.filter((test) => failing.includes(test) || red.includes(test)));
    await this.#controlWithoutStopped(failing);
  }

  factsOf(test: TestFacts): FixFacts {
    const green = this.#green.includes(test);
    return {
      fix: this.#onFix
        .filter(({ tests }) => tests.includes(test))
        .map((run) => this.#outcomeIn(run.attempt, test)),
      base: (green && this.#base?.readings(test)) || [],
      bridge: (green && this.#bridge?.readings(test)) || [],
      bridged: this.#bridged.has(test),
      withoutStopped: this.#withoutStopped.get(test),
      unbridgeable: this.#lacks.get(test.line)?.unbridgeable,
    };
  }

  /** What the base lacks of the things that the test at a line names. */
  lackAt(line: number | undefined): string | undefined {
    return this.#lacks.get(line)?.bridgeable;
  }

  /** A file of the user's own tree that one of the runs used. */
  liveFile(): string | undefined {
    const { fix, surroundings } = this.#comparison;
    return (
      this.#base?.liveFile() ?? this.#bridge?.liveFile() ?? liveFileIn(this.first, fix.root, surroundings)
    );
  }

  async #repeatOnFix(tests: readonly TestFacts[]): Promise<void> {
    if (tests.length === 0) return;
    const upTo = tests.length === this.tests.length ? undefined : tests.at(-1);
    const request = {
      limit: this.#hangLimit(),
      upTo,
      skip: this.#stoppedOnFix().filter((name) => !tests.some((test) => sameTest(test, name))),
    };
    this.#onFix.push({ attempt: await attempt(this.#comparison.fix.engine, this.target, request), tests });
  }

  /** A test may fail on the old code only because one that it builds on had to be left out there. */
  async #controlWithoutStopped(failing: readonly TestFacts[]): Promise<void> {
    const skipOf = (test: TestFacts): readonly TestName[] =>
      (this.#bridged.has(test) ? this.#bridge : this.#base)?.stoppedBefore(test) ?? [];
    for (const skip of new Set(failing.map(skipOf).filter(({ length }) => length > 0))) {
      const tests = failing.filter((test) => skipOf(test) === skip);
      const request = { limit: this.#hangLimit(), upTo: tests.at(-1), skip };
      const control = await attempt(this.#comparison.fix.engine, this.target, request);
      for (const test of tests) this.#withoutStopped.set(test, this.#outcomeIn(control, test));
    }
  }

  #stoppedOnFix(): readonly TestName[] {
    return this.#onFix[0]?.attempt.runs.at(-1)?.skip ?? [];
  }

  #hangLimit(): Limit {
    return hangLimit(this.#onFix[0]?.attempt.runs.at(-1)?.facts ?? this.first);
  }

  #failing(old: OldRuns | undefined): TestFacts[] {
    return this.#green.filter((test) => old?.readings(test).every(({ kind }) => kind === 'failed'));
  }

  /** A glob or a computed path reaches a new file without naming it. */
  #usedNewFile(): boolean {
    const { modules, files, elsewhere } = this.first.inputs;
    const used = new Set([...modules, ...files, ...elsewhere]);
    return this.#comparison.novelty.files.some(({ file }) => used.has(file));
  }

  #outcomeIn(run: Attempt, test: TestName): Outcome {
    return outcomeOf(partOf(run, test).facts, test, this.#comparison.rules);
  }
}

function mayLack(reading: Reading): boolean {
  return reading.kind === 'doubt' && MAY_LACK.includes(reading.doubt);
}
