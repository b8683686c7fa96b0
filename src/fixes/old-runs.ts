import { readOldRun, type Doubt, type Reading } from '../experiment/judge-fix.ts';
import type { Target } from '../experiment/engine.ts';
import type { RunFacts, TestFacts } from '../model/facts.ts';
import type { TestName } from '../model/identity.ts';
import { orRefusal, Refusal } from '../model/refusal.ts';
import type { Arm } from './arms.ts';
import { attempt, partOf, type Attempt, type AttemptRequest } from './attempt.ts';
import { counterpartIn, type Comparison, type MaybeArm } from './comparison.ts';
import { liveFileIn } from './identity.ts';
import { oldCodeOf } from './old-code.ts';

/** The runs of one target in the base arm or on the bridge, and what they say of each test. */
export class OldRuns {
  readonly #comparison: Comparison;
  readonly #request: AttemptRequest;
  readonly #place: { arm: Arm; target: Target } | { doubt: Doubt; detail?: string };
  readonly #attempts: { attempt: Attempt; tests: readonly TestFacts[] }[] = [];

  static async open(
    comparison: Comparison,
    arm: MaybeArm,
    onFix: Target,
    request: AttemptRequest,
  ): Promise<OldRuns> {
    const target = arm instanceof Refusal ? arm : await orRefusal(counterpartIn(arm, onFix));
    comparison.context.signal.throwIfAborted();
    if (target instanceof Refusal)
      return new OldRuns(comparison, request, { doubt: 'base-not-loaded', detail: target.message });
    return new OldRuns(
      comparison,
      request,
      target && !(arm instanceof Refusal) ? { arm, target } : { doubt: 'base-not-collected' },
    );
  }

  private constructor(
    comparison: Comparison,
    request: AttemptRequest,
    place: { arm: Arm; target: Target } | { doubt: Doubt; detail?: string },
  ) {
    this.#comparison = comparison;
    this.#request = request;
    this.#place = place;
  }

  /** Runs the file for these tests of the fix: all of it, or as far as the last of them. */
  async run(tests: readonly TestFacts[], extent: 'whole' | 'as-needed'): Promise<void> {
    await this.#run(tests, { upTo: extent === 'whole' ? undefined : tests.at(-1) });
  }

  /** Repeats tests that failed, without the others. It counts only if each fails as it did in its place. */
  async repeatAlone(tests: readonly TestFacts[], skip: readonly TestName[]): Promise<boolean> {
    await this.#run(tests, { upTo: tests.at(-1), skip });
    const waysOf = (test: TestFacts): unknown[] =>
      this.readings(test).map((reading) => reading.kind === 'failed' && reading.evidence);
    const agrees = tests.every((test) => new Set(waysOf(test)).size === 1);
    if (!agrees) this.#attempts.pop();
    return agrees;
  }

  readings(test: TestFacts): Reading[] {
    if ('doubt' in this.#place) return [{ kind: 'doubt', ...this.#place }];
    const { files, fix, rules } = this.#comparison;
    const code = oldCodeOf(files, this.#place.arm.modules, fix.modules);
    return this.#attempts
      .filter(({ tests }) => tests.includes(test))
      .map((entry) => readOldRun(partOf(entry.attempt, test).facts, test, rules, code));
  }

  /** The tests that had to be left out for a test to get its turn. */
  stoppedBefore(test: TestName): readonly TestName[] {
    const [first] = this.#attempts;
    return first ? partOf(first.attempt, test).skip : [];
  }

  get facts(): RunFacts[] {
    return this.#attempts.flatMap((entry) => entry.attempt.runs.map(({ facts }) => facts));
  }

  /** A file of the user's own tree that one of the runs used. */
  liveFile(): string | undefined {
    if ('doubt' in this.#place) return undefined;
    const { root } = this.#place.arm;
    return this.facts.map((facts) => liveFileIn(facts, root, this.#comparison.surroundings)).find(Boolean);
  }

  async #run(tests: readonly TestFacts[], choice: Pick<AttemptRequest, 'upTo' | 'skip'>): Promise<void> {
    if ('doubt' in this.#place || tests.length === 0) return;
    const { arm, target } = this.#place;
    const runFile: Parameters<typeof attempt>[0] = (request) =>
      this.#comparison.turns.run(arm, target, request);
    this.#attempts.push({ attempt: await attempt(runFile, { ...this.#request, ...choice }), tests });
  }
}
