import type { RunFacts } from '../model/facts.ts';
import { sameTest, type TestName } from '../model/identity.ts';
import type { Variant } from '../model/variant.ts';
import type { RunRequest, Worker } from '../runners/contract.ts';
import { runFresh, type Target } from './engine.ts';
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

type Request = Omit<RunRequest, 'file'>;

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
  #worker: Worker | undefined;

  constructor(target: Target, options: ExperimenterOptions) {
    this.#target = target;
    this.#options = options;
  }

  /** The whole file without a mutation. As the first call, it gets a fresh process and leaves it warm. */
  baseline(): Promise<RunFacts> {
    const request = { variant: [], limit: firstRunLimit(this.#options.timeoutMs) };
    return this.#options.isolate ? runFresh(this.#target, request) : this.#runWarm(request);
  }

  async test(
    test: TestName,
    mutation: Mutation,
    baseline: RunFacts,
  ): Promise<Verdict & { runs: RunFacts[] }> {
    const { verdict, experiment } = await this.#conclude(test, mutation, baseline);
    const { before, mutated, confirming, after } = experiment;
    // Only the baseline is sure to have had a fresh process, which loads every package anew.
    return {
      ...verdict,
      runs: [...new Set([baseline, before, mutated, confirming, after])].filter((run) => !!run),
    };
  }

  close(): void {
    this.#worker?.close();
    this.#worker = undefined;
  }

  async #conclude(test: TestName, mutation: Mutation, baseline: RunFacts): Promise<Concluded> {
    let start = await this.#begin(test, mutation, baseline);
    const settled = judge(start);
    if (!('needs' in settled)) return { verdict: settled, experiment: start };

    if (!this.#options.isolate) {
      const warm = await this.#warm(start, mutation);
      if (isEarned(warm)) return warm;
      // A pass leaves nothing behind that an unmutated run does not.
      if (!/^(?:passed|not-reached|not-loaded)$/.test(warm.verdict.reason)) this.close();
      const { mutated } = warm.experiment;
      if (mutated?.runInProcess === 1 && mutated.ending.kind !== 'hung') start = { ...start, mutated };
    }

    const inPlace = await this.#fresh(start, mutation, { upTo: test });
    const { reason } = inPlace.verdict;
    const again = { ...start, mutated: undefined };
    // An `afterAll` may count on the later tests having run.
    if (reason === 'hook-failed' || reason === 'red-after') return this.#fresh(again, mutation, {});
    if (reason !== 'ran-unmutated') return inPlace;

    // It may have been another test that used the file on disk. This one is cleared if it does the same alone.
    const others = baseline.tests.filter((other) => !sameTest(other, test));
    if (others.length === 0) return inPlace;
    const skip = others.map(({ name, occurrence }) => ({ name, occurrence }));
    const alone = await this.#fresh(again, mutation, { skip });
    const { mutated } = inPlace.experiment;
    return mutated && alone.verdict.reason === outcomeOf(mutated, test, start.rules).kind ? alone : inPlace;
  }

  async #begin(test: TestName, { variant, changes }: Mutation, baseline: RunFacts): Promise<Experiment> {
    const rules = {
      assertionErrors: this.#options.assertionErrors,
      underTest: variant.map(({ file }) => file),
    };
    const { kind } = outcomeOf(baseline, test, rules);
    // A later test that leaks an error or never ends says nothing of this one, whose runs stop short of it.
    const spoiled = kind === 'unhandled' || (kind === 'passed' && baseline.ending.kind !== 'finished');
    const limit = firstRunLimit(this.#options.timeoutMs);
    const before = spoiled ? await runFresh(this.#target, { variant: [], upTo: test, limit }) : baseline;
    return { test, rules, changes, before };
  }

  #warm(start: Experiment, mutation: Mutation): Promise<Concluded> {
    const request = { upTo: start.test, limit: suspicionLimit(start.before) };
    return carryOut(start, mutation, (variant, step, { mutated }) =>
      // A package that kept a value from an unmutated run would fail the mutated ones and pass the control.
      step === 'confirming' && mutated?.inheritedPackages
        ? runFresh(this.#target, { ...request, variant })
        : this.#runWarm({ ...request, variant }),
    );
  }

  #fresh(start: Experiment, mutation: Mutation, tests: Pick<Request, 'upTo' | 'skip'>): Promise<Concluded> {
    const limit = hangLimit(start.before);
    return carryOut(start, mutation, (variant) => runFresh(this.#target, { ...tests, variant, limit }));
  }

  #runWarm(request: Request): Promise<RunFacts> {
    this.#worker ??= this.#target.session.worker();
    return this.#worker.run({ ...request, file: this.#target.file });
  }
}

interface Concluded {
  verdict: Verdict;
  experiment: Experiment;
}

/** Makes the runs that the judge asks for until it has a verdict. */
async function carryOut(
  start: Experiment,
  mutation: Mutation,
  run: (variant: Variant, step: NextRun, soFar: Experiment) => Promise<RunFacts>,
): Promise<Concluded> {
  const variants: Record<NextRun, Variant> = {
    mutated: mutation.probed,
    confirming: mutation.variant,
    after: [],
  };
  for (let experiment = start; ;) {
    const verdict = judge(experiment);
    if (!('needs' in verdict)) return { verdict, experiment };
    experiment = {
      ...experiment,
      [verdict.needs]: await run(variants[verdict.needs], verdict.needs, experiment),
    };
  }
}

function isEarned({ verdict, experiment: { mutated, confirming, after } }: Concluded): boolean {
  if (!mutated || !confirming || !after || confirming.ending.kind === 'hung') return false;
  const controlled = after.runInProcess === mutated.runInProcess + 2;
  const failedFresh = mutated.runInProcess === 1 || confirming.runInProcess === 1;
  // A failure that came once, between controls that pass, is flaky, and more runs could only hide that.
  if (verdict.reason === 'not-repeated') return controlled;
  return verdict.state === 'detected' && (controlled || failedFresh);
}
