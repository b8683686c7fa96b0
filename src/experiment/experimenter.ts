import type { RunFacts } from '../model/facts.ts';
import { bareName, sameTest, type TestName } from '../model/identity.ts';

import type { Variant } from '../model/variant.ts';
import type { RunRequest } from '../runners/contract.ts';
import { runFresh, type Target } from './engine.ts';
import { Hand } from './hand.ts';
import { judge, type Experiment, type NextRun, type Verdict } from './judge.ts';
import { firstRunLimit, hangLimit, suspicionLimit } from './limits.ts';
import type { Mutation } from './mutation.ts';
import { outcomeOf } from './outcome.ts';

export interface ExperimenterOptions {
  assertionErrors: readonly string[];
  /** A fresh process for every run. */
  isolate: boolean;
  timeoutMs: number;
}

/** Whether one test rejects one mutation. */
export interface Question {
  test: TestName;
  mutation: Mutation;
}

export interface Answered<Asked> {
  question: Asked;
  verdict: Verdict;
  /** All that the verdict rests on. */
  runs: RunFacts[];
}

/** An experiment as far as the warm worker has taken it. */
interface Begun<Asked> {
  question: Asked;
  experiment: Experiment;
  /** The process of its first mutated run. */
  process?: number;
}

/** How much work may wait for one control, and be lost if the command is interrupted. */
const MOST_WAITING_MS = 2_000;

/**
 * Carries out experiments on one test file, one after another. The caller holds a slot.
 *
 * A warm worker may conclude only a detection, and only with its control in the same process
 * or a failure in a fresh one.
 * Whatever else it shows could be the work of leaked state, so fresh processes decide that.
 */
export class Experimenter {
  readonly #target: Target;
  readonly #options: ExperimenterOptions;
  readonly #hand = new Hand(false);

  constructor(target: Target, options: ExperimenterOptions) {
    this.#target = target;
    this.#options = options;
  }

  /** The whole file without a mutation. As the first call, it gets a fresh process and leaves it warm. */
  baseline(): Promise<RunFacts> {
    const request = {
      variant: [],
      limit: firstRunLimit(this.#options.timeoutMs),
      guard: 'baseline' as const,
    };
    return this.#options.isolate ? runFresh(this.#target, request) : this.#hand.run(this.#target, request);
  }

  /** Gives each verdict as it is reached. Failures that can leave nothing to a later run share their control. */
  async *answer<Asked extends Question>(
    questions: Iterable<Asked>,
    baseline: RunFacts,
  ): AsyncGenerator<Answered<Asked>> {
    const waiting: Begun<Asked>[] = [];
    this.#hand.tracesOf(this.#target.file.file).take(baseline.inputs);
    for (const question of questions) {
      const begun = await this.#begin(question, baseline);
      const needsControl = needOf(begun.experiment) === 'after';
      if (needsControl) waiting.push(begun);
      if (needsControl && this.#leavesNothing() && mayWait(waiting, baseline)) continue;
      yield* this.#control(waiting.splice(0), baseline, begun);
      if (!needsControl) yield answered(question, await this.#afresh(begun, baseline), baseline);
    }
    yield* this.#control(waiting, baseline, waiting.at(-1));
  }

  close(): void {
    this.#hand.close();
  }

  async #begin<Asked extends Question>(question: Asked, baseline: RunFacts): Promise<Begun<Asked>> {
    const { test, mutation } = question;
    const { assertionErrors, isolate, timeoutMs } = this.#options;
    const rules = { assertionErrors, underTest: mutation.variant.map(({ file }) => file) };
    const { kind } = outcomeOf(baseline, test, rules);
    // A later test that leaks an error or never ends says nothing of this one, whose runs stop short of it.
    const spoiled = kind === 'unhandled' || (kind === 'passed' && baseline.ending.kind !== 'finished');
    const before = spoiled
      ? await runFresh(this.#target, { variant: [], upTo: test, limit: firstRunLimit(timeoutMs) })
      : baseline;
    const experiment: Experiment = { test, rules, changes: mutation.changes, before };
    if (isolate || !needOf(experiment)) return { question, experiment };

    const request = { upTo: test, limit: suspicionLimit(before) };
    experiment.mutated = await this.#hand.run(this.#target, { ...request, variant: mutation.probed });
    const { process } = this.#hand;
    if (needOf(experiment) === 'confirming') {
      const again = { ...request, variant: mutation.variant };
      // A package that kept a value from an unmutated run would fail the mutated ones and pass the control.
      experiment.confirming = await (experiment.mutated.inheritedPackages
        ? runFresh(this.#target, again)
        : this.#hand.run(this.#target, again));
    }
    return { question, experiment, process };
  }

  /** One unmutated run, as far as the last of their tests. `latest` is the experiment that ran last. */
  async *#control<Asked extends Question>(
    waiting: readonly Begun<Asked>[],
    baseline: RunFacts,
    latest: Begun<Asked> | undefined,
  ): AsyncGenerator<Answered<Asked>> {
    const placeOf = ({ question }: Begun<Asked>): number =>
      baseline.tests.findIndex((test) => sameTest(test, question.test));
    const last = waiting.toSorted((a, b) => placeOf(a) - placeOf(b)).at(-1)?.experiment;
    if (!last) return;
    const request = { variant: [], upTo: last.test, limit: suspicionLimit(last.before) };
    const after = await this.#hand.run(this.#target, request);
    const { process } = this.#hand;
    for (const begun of waiting) {
      const experiment = { ...begun.experiment, after };
      const mayCount = begun === latest || this.#leavesNothing();
      if (mayCount && isEarned(experiment, begun.process === process))
        yield answered(begun.question, experiment, baseline);
      // What spoiled its control may have been the work of a later experiment.
      else if (begun !== latest) yield* this.answer([begun.question], baseline);
      else yield answered(begun.question, await this.#afresh({ ...begun, experiment }, baseline), baseline);
    }
  }

  /** What one run leaves may fail the next, and be cleared by a third before their control. */
  #leavesNothing(): boolean {
    return !this.#hand.tracesOf(this.#target.file.file).any;
  }

  /** Has fresh processes decide what the warm worker may not. */
  async #afresh({ question, experiment: warm }: Begun<Question>, baseline: RunFacts): Promise<Experiment> {
    const { test, mutation } = question;
    const { rules, changes, before, mutated: tried } = warm;
    // A pass leaves nothing behind that an unmutated run does not.
    if (tried && !/^(?:passed|not-reached|not-loaded)$/.test(verdictOf(warm).reason)) this.close();
    const start = { test, rules, changes, before };
    const wasFresh = tried?.runInProcess === 1 && tried.ending.kind !== 'hung';

    const inPlace = await this.#fresh(wasFresh ? { ...start, mutated: tried } : start, mutation, {
      upTo: test,
    });
    const { reason } = verdictOf(inPlace);
    // An `afterAll` may count on the later tests having run.
    if (reason === 'hook-failed' || reason === 'red-after') return this.#fresh(start, mutation, {});
    if (reason !== 'ran-unmutated') return inPlace;

    // It may have been another test that used the file on disk. This one is cleared if it does the same alone.
    const skip = baseline.tests.filter((other) => !sameTest(other, test)).map(bareName);
    if (skip.length === 0) return inPlace;
    const alone = await this.#fresh(start, mutation, { skip });
    const { mutated } = inPlace;
    return mutated && verdictOf(alone).reason === outcomeOf(mutated, test, rules).kind ? alone : inPlace;
  }

  /** Makes the runs that the judge asks for until it has a verdict. */
  async #fresh(
    start: Experiment,
    mutation: Mutation,
    tests: Pick<RunRequest, 'upTo' | 'skip'>,
  ): Promise<Experiment> {
    const variants: Record<NextRun, Variant> = {
      mutated: mutation.probed,
      confirming: mutation.variant,
      after: [],
    };
    const [experiment, limit] = [{ ...start }, hangLimit(start.before)];
    for (let next = needOf(experiment); next; next = needOf(experiment))
      experiment[next] = await runFresh(this.#target, {
        ...tests,
        variant: variants[next],
        limit,
        guard: 'changed',
      });
    return experiment;
  }
}

function needOf(experiment: Experiment): NextRun | undefined {
  const judged = judge(experiment);
  return 'needs' in judged ? judged.needs : undefined;
}

function verdictOf(experiment: Experiment): Verdict {
  const judged = judge(experiment);
  if ('needs' in judged) throw new Error(`The experiment lacks its ${judged.needs} run.`);
  return judged;
}

function answered<Asked>(question: Asked, experiment: Experiment, baseline: RunFacts): Answered<Asked> {
  const { before, mutated, confirming, after } = experiment;
  // Only the baseline is sure to have had a fresh process, which loads every package anew.
  const runs = [...new Set([baseline, before, mutated, confirming, after])].filter((run) => !!run);
  return { question, verdict: verdictOf(experiment), runs };
}

/** Whether the last of these failed twice, in runs that keep no package loaded, and little time has gone by. */
function mayWait(waiting: readonly Begun<Question>[], baseline: RunFacts): boolean {
  const runs = waiting
    .flatMap(({ experiment }) => [experiment.mutated, experiment.confirming])
    .filter((run) => !!run);
  const { test, rules, before, confirming } = (waiting.at(-1) as Begun<Question>).experiment;
  return (
    before === baseline &&
    confirming !== undefined &&
    outcomeOf(confirming, test, rules).kind === 'assertion' &&
    [baseline, ...runs.slice(-2)].every(({ keptPackages }) => !keptPackages) &&
    runs.reduce((sum, { durationMs }) => sum + durationMs, 0) < MOST_WAITING_MS
  );
}

function isEarned(experiment: Experiment, controlInSameProcess: boolean): boolean {
  const { mutated, confirming } = experiment;
  if (!mutated || !confirming || confirming.ending.kind === 'hung') return false;
  const controlled = controlInSameProcess && confirming.runInProcess > 1;
  const failedFresh = mutated.runInProcess === 1 || confirming.runInProcess === 1;
  const { state, reason } = verdictOf(experiment);
  // A failure that came once, between controls that pass, is flaky, and more runs could only hide that.
  if (reason === 'not-repeated') return controlled;
  return state === 'detected' && (controlled || failedFresh);
}
