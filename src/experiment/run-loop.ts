// The one loop that makes the runs which a judge asks for. It owns the worker, the time limits
// and the controls that experiments share, and it decides no verdict.
import { BASELINE, type Run, type RunPlan, type Step } from '../model/experiment.ts';
import type { RunFacts } from '../model/facts.ts';
import { sameTest } from '../model/identity.ts';
import { Refusal } from '../model/refusal.ts';
import type { Limit } from '../runners/contract.ts';
import { firstRunLimit, hangLimit, suspicionLimit, type Timed } from './limits.ts';
import { ReuseRecord } from './reuse-record.ts';
import { ReusableWorker } from './reusable-worker.ts';
import type { Slots } from './slots.ts';
import type { TestedFile } from './tested-file.ts';

export interface LoopOptions {
  slots: Slots;
  /** A new process for every run. */
  isolate: boolean;
  timeoutMs: number;
  /** How much finished work may wait for a shared control. An interrupt loses that work. */
  mostWaitingMs?: number;
}

/** A judge with its question. */
export type NextStep<Verdict> = (runs: readonly Run[]) => Step<Verdict>;

export interface Decided<Verdict> {
  verdict: Verdict;
  /** All that the verdict rests on. */
  runs: Run[];
}

/** An experiment under way. */
interface Begun {
  file: TestedFile;
  runs: Run[];
  /** The next run that its judge asks for. Nothing once it has handed over its verdict. */
  next(): RunPlan | undefined;
  fail(refusal: Refusal): void;
  mayWait: boolean;
}

/** How many experiments, and how much of their work, may wait for one control. An interrupt loses them. */
const MOST_WAITING = 32;
const MOST_WAITING_MS = 2_000;

/** Makes one run at a time. The caller holds a slot while it works. */
export class RunLoop {
  readonly #options: LoopOptions;
  /** By arm. */
  readonly #workers = new Map<RunPlan['arm'], ReusableWorker>();
  #waiting: { experiment: Begun; plan: RunPlan }[] = [];

  constructor(options: LoopOptions) {
    this.#options = options;
  }

  /** Carries one experiment through to its verdict. */
  async decide<Verdict>(file: TestedFile, nextStep: NextStep<Verdict>): Promise<Verdict> {
    const results: (Decided<Verdict> | Refusal)[] = [];
    await this.start(file, nextStep, (result) => results.push(result));
    await this.finish();
    const [result] = results as [Decided<Verdict> | Refusal];
    if (result instanceof Refusal) throw result;
    return result.verdict;
  }

  /**
   * Carries an experiment on until it has a verdict, or needs a control that later experiments may share.
   * `onEnd` gets the verdict, or the reason why a run could not be made, by the end of `finish` at the latest.
   */
  start<Verdict>(
    file: TestedFile,
    nextStep: NextStep<Verdict>,
    onEnd: (result: Decided<Verdict> | Refusal) => void,
  ): Promise<void> {
    const runs: Run[] = [];
    const next = (): RunPlan | undefined => {
      const step = nextStep(runs);
      if ('run' in step) return step.run;
      onEnd({ verdict: step.verdict, runs });
      return undefined;
    };
    const experiment = {
      file,
      runs,
      next,
      fail: onEnd,
      mayWait: !file.usesOutsideState && !this.#options.isolate,
    };
    // Another experiment's runs in between could leave a state that fails this one's, or clear one that did.
    if (file.usesOutsideState) return this.#options.slots.statefulTurn(() => this.#advance(experiment));
    return this.#advance(experiment);
  }

  /** Runs the controls that experiments are waiting for, and carries those experiments to their ends. */
  async finish(): Promise<void> {
    for (let [first] = this.#waiting; first; [first] = this.#waiting) {
      const { experiment: leader, plan: wanted } = first;
      const group = this.#waiting.filter(
        ({ experiment, plan }) => experiment.file === leader.file && isSameControl(plan, wanted),
      );
      this.#waiting = this.#waiting.filter((one) => !group.includes(one));
      const control = await this.#runFor(
        group.map(({ experiment }) => experiment),
        longestOf(
          group.map(({ plan }) => plan),
          leader.file.baseline,
        ),
      );
      if (!control) continue;
      for (const { experiment } of group) {
        // A later experiment ended the process that it failed in. Starting again is cheaper than a new process for it alone.
        const last = experiment.runs.at(-1);
        const lostItsProcess = last?.facts.leftClean && last.process !== control.process;
        if (experiment.mayWait && needsItsProcess(experiment) && lostItsProcess)
          Object.assign(experiment, { mayWait: false }).runs.length = 0;
        else experiment.runs.push(control);
        await this.#advance(experiment);
      }
    }
  }

  /** Makes one run that belongs to no judge, such as a baseline. Rejects with a `Refusal` if it cannot be made. */
  async run(file: TestedFile, plan: RunPlan, baseline = file.coldBaseline ?? file.baseline): Promise<Run> {
    const { isolate } = this.#options;
    const { purpose, arm = 'fix', variant, tests } = plan;
    const { guarded = true, effects } = file.arms ?? {};
    const target = (await file.arms?.targetIn(arm)) ?? file.target;
    const guard = !guarded
      ? undefined
      : purpose === 'baseline'
        ? ('baseline' as const)
        : ('changed' as const);
    const request = { ...tests, variant, guard, effects, limit: this.#limitOf(plan, baseline) };
    let followsUnmutated = !file.ranChanged;
    file.ranChanged = purpose === 'changed' || purpose === 'confirm';
    const worker = this.#workerFor(plan);
    const reuse = (file.reuse ??= new ReuseRecord());
    let made = await worker.run(target, request, isolate || reuse.needsNewProcesses ? 'fresh' : plan.process);
    reuse.note(plan, made.facts, baseline);
    if (made.facts.abandoned) {
      followsUnmutated &&= !file.ranChanged;
      made = await worker.run(target, request, 'fresh');
    }
    const { facts, process } = made;
    if (file.arms?.ran(arm, target, facts) === false || isolate) worker.close();
    file.usesOutsideState ||= facts.effects?.usesOutsideState;

    const { ending, runInProcess } = facts;
    const hungAtStart = ending.kind === 'hung' && ending.step === 'load' && runInProcess === 1;
    if (!hungAtStart || purpose === 'baseline' || file.coldBaseline || file.arms)
      return { plan, facts, process, followsUnmutated };
    // The baseline may have been timed in a warm process, and a new one has more to load.
    file.coldBaseline = (await this.run(file, BASELINE)).facts;
    return this.run(file, plan);
  }

  /** Makes a baseline in a clean process. One that fails there is repeated in a new one, since an earlier file may be the cause. */
  async baseline(
    file: TestedFile,
    plan: Partial<Pick<RunPlan, 'variant' | 'tests'>> = {},
  ): Promise<RunFacts> {
    const { facts } = await this.run(file, { ...BASELINE, ...plan, process: 'clean' });
    const hasFailed =
      facts.ending.kind !== 'finished' || [facts, ...facts.tests].some(({ errors }) => errors.length > 0);
    const isSound = !hasFailed && facts.tests.every(({ state }) => state === 'passed' || state === 'skipped');
    return isSound || facts.runInProcess === 1
      ? facts
      : (await this.run(file, { ...BASELINE, ...plan })).facts;
  }

  close(): void {
    for (const worker of this.#workers.values()) worker.close();
  }

  async #advance(experiment: Begun): Promise<void> {
    for (let plan = experiment.next(); plan; plan = experiment.next()) {
      if (plan.purpose === 'control' && experiment.mayWait && !experiment.file.usesOutsideState) {
        this.#waiting.push({ experiment, plan });
        return this.#isWaitingFull() ? this.finish() : undefined;
      }
      const endsProcess = this.#workerFor(plan).wouldReplace(plan.process);
      if (endsProcess && this.#waiting.some((one) => needsItsProcess(one.experiment))) await this.finish();
      const run = await this.#runFor([experiment], plan);
      if (!run) return;
      experiment.runs.push(run);
    }
  }

  /** Nothing if the run could not be made, which ends the experiments. */
  async #runFor(experiments: readonly Begun[], plan: RunPlan): Promise<Run | undefined> {
    const [{ file, runs }] = experiments as [Begun];
    const ownBaseline = runs.findLast((run) => run.plan.purpose === 'baseline' && !file.arms)?.facts;
    try {
      return await this.run(file, plan, ownBaseline);
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      for (const experiment of experiments) experiment.fail(error);
      return undefined;
    }
  }

  #isWaitingFull(): boolean {
    const runs = this.#waiting.flatMap(({ experiment }) => experiment.runs);
    const workMs = runs.reduce((sum, { facts }) => sum + facts.durationMs, 0);
    return this.#waiting.length >= MOST_WAITING || workMs >= (this.#options.mostWaitingMs ?? MOST_WAITING_MS);
  }

  #limitOf({ purpose, process, tests }: RunPlan, baseline: Timed | undefined): Limit {
    if (purpose === 'baseline' || !baseline) return firstRunLimit(this.#options.timeoutMs);
    const mayLoopUnseen = process === 'clean' && !tests.steps;
    return mayLoopUnseen ? suspicionLimit(baseline) : hangLimit(baseline);
  }

  #workerFor({ arm }: RunPlan): ReusableWorker {
    const worker = this.#workers.get(arm) ?? new ReusableWorker();
    this.#workers.set(arm, worker);
    return worker;
  }
}

/** An experiment that has run only in a used process needs its control in that process. */
function needsItsProcess({ runs }: Begun): boolean {
  return runs.length > 0 && runs.every(({ facts }) => facts.runInProcess > 1);
}

/** Whether two controls differ at most in how far they run the file. */
function isSameControl(a: RunPlan, b: RunPlan): boolean {
  return (
    a.process === b.process &&
    a.variant.length === b.variant.length &&
    a.variant.every((replacement, index) => replacement === b.variant[index]) &&
    JSON.stringify(a.tests.skip) === JSON.stringify(b.tests.skip)
  );
}

/** The control that runs the file furthest. */
function longestOf(plans: readonly RunPlan[], baseline: Timed | undefined): RunPlan {
  const lengthOf = ({ tests: { upTo } }: RunPlan): number =>
    (upTo && baseline && baseline.tests.findIndex((test) => sameTest(test, upTo)) + 1) || Infinity;
  return plans.reduce((longest, plan) => (lengthOf(plan) > lengthOf(longest) ? plan : longest));
}
