import type { RunFacts } from '../model/facts.ts';
import type { TestName } from '../model/identity.ts';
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
 * A warm worker may conclude only a detection, and only with its control in the same process.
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

  async #conclude(test: TestName, mutation: Mutation, baseline: RunFacts): Promise<Concluded> {
    const rules = {
      assertionErrors: this.#options.assertionErrors,
      underTest: mutation.variant.map(({ file }) => file),
    };
    let start: Experiment = { test, rules, changes: mutation.changes, before: baseline };
    // A later test that leaks an error or never ends says nothing of this one, whose runs stop short of it.
    const { kind } = outcomeOf(baseline, test, rules);
    if (kind === 'unhandled' || (kind === 'passed' && baseline.ending.kind !== 'finished')) {
      const limit = firstRunLimit(this.#options.timeoutMs);
      start = { ...start, before: await runFresh(this.#target, { variant: [], upTo: test, limit }) };
    }
    const settled = judge(start);
    if (!('needs' in settled)) return { verdict: settled, experiment: start };

    if (!this.#options.isolate) {
      const warm = await this.#carryOut(start, mutation, (request) => this.#runWarm(request), test, true);
      if (isEarned(warm)) return warm;
      // A pass leaves nothing behind that an unmutated run does not.
      if (!/^(?:passed|not-reached|not-loaded)$/.test(warm.verdict.reason)) this.close();
      const { mutated } = warm.experiment;
      if (mutated?.runInProcess === 1 && mutated.ending.kind !== 'hung') start = { ...start, mutated };
    }

    const fresh = (request: Request): Promise<RunFacts> => runFresh(this.#target, request);
    const concluded = await this.#carryOut(start, mutation, fresh, test, false);
    const { reason } = concluded.verdict;
    if (reason !== 'hook-failed' && reason !== 'red-after') return concluded;
    // An `afterAll` may count on the later tests having run.
    return this.#carryOut({ ...start, mutated: undefined }, mutation, fresh, undefined, false);
  }

  close(): void {
    this.#worker?.close();
    this.#worker = undefined;
  }

  async #carryOut(
    start: Experiment,
    mutation: Mutation,
    run: (request: Request) => Promise<RunFacts>,
    upTo: TestName | undefined,
    warm: boolean,
  ): Promise<Concluded> {
    const variants: Record<NextRun, Variant> = {
      mutated: mutation.probed,
      confirming: mutation.variant,
      after: [],
    };
    const limit = warm ? suspicionLimit(start.before) : hangLimit(start.before);
    for (let experiment = start; ;) {
      const verdict = judge(experiment);
      if (!('needs' in verdict)) return { verdict, experiment };
      experiment = {
        ...experiment,
        [verdict.needs]: await run({ variant: variants[verdict.needs], upTo, limit }),
      };
    }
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

function isEarned({ verdict, experiment: { mutated, confirming, after } }: Concluded): boolean {
  if (!mutated || !confirming || !after || confirming.ending.kind === 'hung') return false;
  const controlled = after.runInProcess === mutated.runInProcess + 2;
  const failedFresh = mutated.runInProcess === 1 || confirming.runInProcess === 1;
  // A failure that came once, between controls that pass, is flaky, and more runs could only hide that.
  if (verdict.reason === 'not-repeated') return controlled;
  return verdict.state === 'detected' && (controlled || failedFresh);
}
