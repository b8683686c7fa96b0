// Decides after how many steps a mutant is stopped as a runaway.
import type { StepLimits } from '../model/choice.ts';

/** So many steps take a few hundredths of a second. */
export const STEP_BUDGET = 1_000_000;
/** A mutant that has run away in one test most likely does so in the others, which are tried only for a quick kill. */
const BUDGET_AFTER_RUNAWAY = 50_000;
const LEAST_STEPS_BEFORE_WATCHING = 10_000;
const BASELINE_FACTOR = 100;

export function stepLimits(baselineSteps: number, hasRunAway: boolean): StepLimits {
  const farMore = BASELINE_FACTOR * baselineSteps;
  return {
    most: Math.max(hasRunAway ? BUDGET_AFTER_RUNAWAY : STEP_BUDGET, farMore),
    watchCpuFrom: Math.max(LEAST_STEPS_BEFORE_WATCHING, farMore),
  };
}
