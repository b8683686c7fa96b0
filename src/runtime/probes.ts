// The functions that probes and switches in the project's code call.
import type { Choice } from '../model/choice.ts';
import { infectionOf, PROBE_GLOBAL, textReadOf } from '../model/variant.ts';
import type { FunctionHits } from './trace/function-hits.ts';
import { holdEvents } from './events.ts';
import { intercept } from './intercept.ts';
import { StepCounter } from './step-counter.ts';

const REACH_PROBE = new RegExp(`${PROBE_GLOBAL}\\?\\.(?:reach|compare)\\((\\d[\\de]*)`, 'g');

// Taken before any test can replace it.
const { is } = Object;

export class Probes {
  readonly reach: (probe: number) => void;
  readonly #hits: FunctionHits;
  /** The mutant that is turned on. */
  active: number | undefined;
  #counter: StepCounter | undefined;

  constructor(hits: FunctionHits, reach: (probe: number) => void) {
    this.#hits = hits;
    this.reach = reach;
  }

  /** Sets the switches for a run. */
  begin({ active, steps }: Choice): void {
    this.active = active;
    // A hang or a crash behind a switch is always run again with the mutant's exact text.
    holdEvents(steps !== undefined);
    this.#counter = steps === undefined ? undefined : new StepCounter(steps);
  }

  /** Makes the probe functions available to the code of a realm. */
  offerTo(global: Pick<typeof globalThis, 'Function'>): void {
    Object.defineProperty(global, PROBE_GLOBAL, { value: this });
    // A function's text may run in `vm` or in a thread, where its probes report nothing.
    intercept(global.Function.prototype, 'toString', (args, call) => {
      const text = call(args) as string;
      if (!text.includes(PROBE_GLOBAL)) return text;
      for (const [, probe] of text.matchAll(REACH_PROBE)) {
        this.reach(Number(probe));
        this.reach(textReadOf(Number(probe)));
      }
      return text;
    });
  }

  functions(digest: string): number[] {
    return this.#hits.of(digest);
  }

  on(mutant: number): boolean {
    this.#counter?.step();
    if (mutant !== this.active) return false;
    this.reach(mutant);
    return true;
  }

  /**
   * Reports whether a mutant would give another value here. An operand that is not a primitive
   * could run code, so it is not compared and counts as differing.
   */
  compare(mutant: number, operands: () => unknown[], values: () => [unknown, unknown]): void {
    this.reach(mutant);
    try {
      if (operands().every((operand) => Object(operand) !== operand) && is(...values())) return;
    } catch {
      // An operand that the original never evaluates may not be ready.
    }
    this.reach(infectionOf(mutant));
  }
}
