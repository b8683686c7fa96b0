// Counts the steps of mutated code, and stops the code once it has taken far more than without the mutant.
import { MANY_STEPS, type StepLimits } from '../model/choice.ts';
import { emit } from './events.ts';

const MOST_CPU_MICROSECONDS = 500_000;
const STEPS_BETWEEN_CHECKS = 1_000;

// Taken before any test can replace them.
const cpuUsage = process.cpuUsage.bind(process);

/** A step is one execution of a switch. Every function body, loop body and loop condition holds a switch. */
export class StepCounter {
  readonly #budget: number;
  #steps = 0;
  #nextCheck: number;
  #cpuAtFirstCheck: number | undefined;
  /** Made once, since a loop may catch it very often. */
  #stop: Error | undefined;

  constructor({ most, watchCpuFrom }: StepLimits) {
    this.#budget = most;
    this.#nextCheck = watchCpuFrom;
  }

  /** Past the budget this throws at every step, so that code which catches the error still comes to an end. */
  step(): void {
    // From here on the switches may have caused a timeout, which is then repeated without them.
    if (++this.#steps === MANY_STEPS) emit({ type: 'many-steps' });
    if (this.#steps >= this.#nextCheck) this.#check();
  }

  #check(): void {
    if (this.#stop) throw this.#stop;
    const cpu = cpuUsage().user;
    this.#cpuAtFirstCheck ??= cpu;
    if (this.#steps < this.#budget && cpu - this.#cpuAtFirstCheck < MOST_CPU_MICROSECONDS) {
      this.#nextCheck += STEPS_BETWEEN_CHECKS;
      return;
    }
    emit({ type: 'runaway', steps: this.#steps });
    this.#stop = new Error('Redproof stopped a mutant that took too many steps.');
    throw this.#stop;
  }
}
