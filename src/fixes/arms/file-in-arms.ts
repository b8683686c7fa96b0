// Hands the run loop one test file as it lies in the arms of a change.
import type { Target } from '../../experiment/engine.ts';
import { RunLoop, type NextStep } from '../../experiment/run-loop.ts';
import type { FileInArms, TestedFile } from '../../experiment/tested-file.ts';
import type { ArmName, RunPlan } from '../../model/experiment.ts';
import type { RunFacts } from '../../model/facts.ts';
import type { Arm } from './arms.ts';
import type { Comparison } from '../comparison.ts';

export interface ArmFileOptions extends Pick<FileInArms, 'guarded' | 'effects'> {
  /** Keep the first process on the fix for the control, which then costs little. */
  keepsFirstProcess?: boolean;
}

/** Each call takes a slot for as long as it runs. */
export class ArmFile {
  readonly tested: TestedFile;
  readonly #comparison: Comparison;
  readonly #places = new Map<ArmName, { arm: Arm; target: Target }>();
  readonly #loop: RunLoop;
  #mayKeep: boolean;

  /** `target` is the file in the fix arm. */
  constructor(
    comparison: Comparison,
    target: Target,
    { keepsFirstProcess = false, ...guard }: ArmFileOptions,
  ) {
    const { armLock, context, fix } = comparison;
    this.#mayKeep = keepsFirstProcess;
    this.#comparison = comparison;
    this.#loop = new RunLoop(context);
    this.place('fix', fix, target);
    const arms: FileInArms = {
      ...guard,
      targetIn: (name) => armLock.enter(this.#placeOf(name).arm, this.#placeOf(name).target),
      ran: (name, ranAs, facts) => {
        armLock.ran(this.#placeOf(name).arm, ranAs, facts);
        const keeps = this.#mayKeep && !armLock.exclusive;
        this.#mayKeep = false;
        return keeps;
      },
    };
    this.tested = { target, arms };
  }

  /** Says where the plans that name an arm are to run. */
  place(name: ArmName, arm: Arm, target: Target): void {
    this.#places.set(name, { arm, target });
  }

  decide<Verdict>(nextStep: NextStep<Verdict>): Promise<Verdict> {
    const marked: NextStep<Verdict> = (runs) => {
      const step = nextStep(runs);
      return 'run' in step ? { run: this.#marked(step.run) } : step;
    };
    return this.#inSlot(() => this.#loop.decide(this.tested, marked));
  }

  async run(plan: RunPlan): Promise<RunFacts> {
    return (await this.#inSlot(() => this.#loop.run(this.tested, this.#marked(plan)))).facts;
  }

  /** Ends the process that was kept, if there is one. */
  close(): void {
    this.#loop.close();
  }

  /** Tells a worker that its process ends with this run, which saves a fifth of a new process. */
  #marked(plan: RunPlan): RunPlan {
    return { ...plan, tests: { ...plan.tests, isLast: !this.#mayKeep } };
  }

  #inSlot<T>(work: () => Promise<T>): Promise<T> {
    return this.#comparison.context.slots.take(this.tested.target.workspace, work);
  }

  #placeOf(name: ArmName): { arm: Arm; target: Target } {
    const place = this.#places.get(name);
    if (!place) throw new Error(`The test file has no place in the arm ${name}.`);
    return place;
  }
}
