import type { Target } from '../experiment/engine.ts';
import type { Doubt, FixFacts, Reading } from '../experiment/judge-fix.ts';
import { firstRunLimit, hangLimit } from '../experiment/limits.ts';
import { outcomeOf, type Outcome } from '../experiment/outcome.ts';
import type { RunFacts, TestFacts } from '../model/facts.ts';
import { bareName, type TestName } from '../model/identity.ts';
import { Refusal } from '../model/refusal.ts';
import { attempt, partOf, type Attempt, type AttemptRequest } from './attempt.ts';
import { counterpartIn, type Comparison, type MaybeArm } from './comparison.ts';
import { liveFileIn } from './identity.ts';
import { isBridgeable, lacksIn, type Lack } from './lacks.ts';
import { OldRuns } from './old-runs.ts';

type Old = 'base' | 'bridge';

/** Ways of failing that something missing explains, even where the test's text does not show it. */
const MAY_LACK: readonly Doubt[] = [
  'base-not-loaded',
  'base-not-collected',
  'base-skipped',
  'base-hook-failed',
  'thrown-by-test',
];

/** Leaving tests out may cost further runs, so it must save more than this. */
const WORTH_SKIPPING_MS = 250;

/** One test file, as one launch and runner project run it, on the fix and on the old code. */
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
  /** For every run after the first. */
  readonly #repeating: AttemptRequest;
  readonly #withoutStopped = new Map<TestFacts, Outcome>();
  readonly #bridged = new Set<TestFacts>();
  /** Failures that were repeated without the other tests, and must pass on the fix in the same way. */
  readonly #alone: { tests: TestFacts[]; skip: TestName[] }[] = [];
  #lacks = new Map<number | undefined, Lack>();
  #base: OldRuns | undefined;
  #bridge: OldRuns | undefined;

  /** With `keep`, the process stays for the last run on the fix, which then costs little. */
  static async onFix(comparison: Comparison, target: Target, keep: boolean): Promise<Trial> {
    const { context, turns, fix, base } = comparison;
    const request = { limit: firstRunLimit(context.timeoutMs), lines: true };
    // One file leaves a core idle, on which the processes for the base and its confirming run can start.
    if (keep) spareIn(base, target, 1);
    const first = await attempt((part) => turns.run(fix, target, part, keep), request);
    if (keep) spareIn(base, target, 2);
    return new Trial(comparison, target, first);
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
    // What stopped the process on the fix would stop it again, and the wait for it is no measure of the file.
    const skip = this.tests.filter(({ state }) => state === 'interrupted' || state === 'not-run');
    const durationMs = this.tests.reduce((sum, test) => sum + test.durationMs, 0);
    this.#repeating = {
      limit: hangLimit(skip.length > 0 ? { ...this.first, durationMs } : this.first),
      skip,
    };
  }

  /** Runs the file on the base, and settles which tests are to be judged on the bridge instead. */
  async onBase(runs: number): Promise<void> {
    if (this.#green.length === 0) return;
    const { base: arm, fix, novelty, isHelper } = this.#comparison;
    const base = (this.#base = await this.#runIn(arm, runs));
    const search = {
      novelty,
      isHelper,
      fix: fix.modules,
      base: arm instanceof Refusal ? undefined : arm.modules,
    };
    this.#lacks = lacksIn(
      this.target.file.file,
      this.tests.map(({ line }) => line),
      search,
    );
    if (!isBridgeable(novelty)) return;
    for (const test of this.#green) {
      if (this.lackAt(test.line) || base.readings(test).some(mayLack)) this.#bridged.add(test);
    }
  }

  /** Runs the file on the bridge, if a test is judged there or its failure on the base needs checking. */
  async onBridge(runs: number): Promise<void> {
    if (this.#bridged.size > 0 || (this.#failing('base').length > 0 && this.#mayHaveUsedNewCode()))
      this.#bridge = await this.#runIn(await this.#comparison.bridge(), runs);
  }

  /** Repeats what failed in one arm, without the tests before it if those are slow. */
  async confirm(arm: Old): Promise<void> {
    const tests = this.#failing(arm);
    const others = this.tests.filter((test) => !tests.includes(test));
    const saved = this.tests
      .slice(0, this.tests.indexOf(tests.at(-1) as TestFacts) + 1)
      .reduce((sum, test) => sum + (tests.includes(test) ? 0 : test.durationMs), 0);
    if (saved > WORTH_SKIPPING_MS) {
      const skip = others.map(bareName);
      if (await this.#runsIn(arm)?.repeatAlone(tests, skip)) return void this.#alone.push({ tests, skip });
      // The run that was set aside may have been a flaky test's one pass.
      await this.#confirmInPlace(arm);
    }
    await this.#confirmInPlace(arm);
  }

  /**
   * Runs the fix again, since a test that fails whenever it has run before would look like a catch.
   * `crowded` says that other files ran beside the first run, and may have made a test red.
   */
  async backOnFix(runs: number, crowded: boolean): Promise<void> {
    const old = new Set([...this.#failing('base'), ...this.#failing('bridge')]);
    const doubted = this.tests.filter((test) => old.has(test) || (crowded && test.state === 'failed'));
    const cleared = await this.#passAlone();
    const open = doubted.filter((test) => !cleared.includes(test));
    if (runs === 1 && !(await this.#passWarm(open))) await this.#repeatOnFix(open);
    for (let done = 1; done < runs; done++)
      await this.#repeatOnFix(this.tests.filter((test) => !this.#repeating.skip?.includes(test)));
    await this.#controlWithoutStopped(this.tests.filter((test) => old.has(test)));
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

  async #runIn(arm: MaybeArm, runs: number): Promise<OldRuns> {
    const old = await OldRuns.open(this.#comparison, arm, this.target, this.#repeating);
    for (let done = 0; done < runs; done++) await old.run(this.#green, 'whole');
    return old;
  }

  /** A warm process inherits state, so only a pass counts. */
  async #passWarm(tests: readonly TestFacts[]): Promise<boolean> {
    if (tests.length === 0) return true;
    const { turns, fix, rules } = this.#comparison;
    const run = await turns.runWarm(fix, this.target, {
      ...this.#repeating,
      variant: [],
      upTo: tests.at(-1),
    });
    if (!run) return false;
    if (tests.every((test) => outcomeOf(run, test, rules).kind === 'passed')) return true;
    // The process may have held something, such as a port, for want of which the old code failed.
    await this.#confirmInPlace('base', 'bridge');
    return false;
  }

  /** The tests that were repeated alone and so pass on the fix. If one does not, being alone may have failed it. */
  async #passAlone(): Promise<TestFacts[]> {
    const { turns, fix, rules } = this.#comparison;
    for (const { tests, skip } of this.#alone) {
      const request = { ...this.#repeating, variant: [], upTo: tests.at(-1), skip };
      const run =
        (await turns.runWarm(fix, this.target, request)) ?? (await turns.run(fix, this.target, request));
      if (tests.every((test) => outcomeOf(run, test, rules).kind === 'passed')) continue;
      await this.#confirmInPlace('base', 'bridge');
      await this.#repeatOnFix(tests);
      return [];
    }
    return this.#alone.flatMap(({ tests }) => tests);
  }

  async #confirmInPlace(...arms: Old[]): Promise<void> {
    for (const arm of arms) await this.#runsIn(arm)?.run(this.#failing(arm), 'as-needed');
  }

  #runsIn(arm: Old): OldRuns | undefined {
    return arm === 'base' ? this.#base : this.#bridge;
  }

  async #repeatOnFix(tests: readonly TestFacts[]): Promise<void> {
    if (tests.length === 0) return;
    this.#onFix.push({
      attempt: await this.#attemptOnFix({ ...this.#repeating, upTo: tests.at(-1) }),
      tests,
    });
  }

  #attemptOnFix(request: AttemptRequest): Promise<Attempt> {
    const { turns, fix } = this.#comparison;
    return attempt((part) => turns.run(fix, this.target, part), request);
  }

  /** A test may fail on the old code only because one that it builds on had to be left out there. */
  async #controlWithoutStopped(failing: readonly TestFacts[]): Promise<void> {
    const skipOf = (test: TestFacts): readonly TestName[] =>
      (this.#bridged.has(test) ? this.#bridge : this.#base)?.stoppedBefore(test) ?? [];
    for (const skip of new Set(failing.map(skipOf).filter(({ length }) => length > 0))) {
      const tests = failing.filter((test) => skipOf(test) === skip);
      const request = { ...this.#repeating, upTo: tests.at(-1), skip };
      const control = await this.#attemptOnFix(request);
      for (const test of tests) this.#withoutStopped.set(test, this.#outcomeIn(control, test));
    }
  }

  /** The tests that are judged in an arm and have failed in every run there. */
  #failing(arm: Old): TestFacts[] {
    const old = this.#runsIn(arm);
    return this.#green
      .filter((test) => this.#bridged.has(test) === (arm === 'bridge'))
      .filter((test) => old?.readings(test).every(({ kind }) => kind === 'failed'));
  }

  /** A computed name, a glob or a spawned program reaches new code without the test's text showing it. */
  #mayHaveUsedNewCode(): boolean {
    const { modules, files, elsewhere, commands } = this.first.inputs;
    const { novelty } = this.#comparison;
    const used = new Set([...modules, ...files, ...elsewhere]);
    // What `prepare` built, or another program read, cannot be traced back to its source.
    if (commands.length > 0 || this.#comparison.context.settings.prepare !== undefined)
      return isBridgeable(novelty);
    return [...novelty.files, ...novelty.modules].some(({ file }) => used.has(file));
  }

  #outcomeIn(run: Attempt, test: TestName): Outcome {
    return outcomeOf(partOf(run, test).facts, test, this.#comparison.rules);
  }
}

function spareIn(arm: MaybeArm, onFix: Target, count: number): void {
  if (arm instanceof Refusal) return;
  // The run in that arm meets the same error.
  counterpartIn(arm, onFix).then(
    (target) => target?.session.spare?.(target.file, count),
    () => undefined,
  );
}

function mayLack(reading: Reading): boolean {
  return reading.kind === 'doubt' && MAY_LACK.includes(reading.doubt);
}
