// Decides after how many steps a mutant is stopped as a runaway.
import { MANY_STEPS, type StepLimits } from '../model/choice.ts';

/** Each limit is its number of steps, or its factor times the unmutated count if that is more. */
const FIRST_TRY = { steps: MANY_STEPS, factor: 100 };
/** A mutant that has run away in one test most likely does so in the others, which are tried only for a quick kill. */
const AFTER_RUNAWAY = { steps: 50_000, factor: 3 };
const CPU_WATCH = { steps: 10_000, factor: 100 };

export function stepLimits(baselineSteps: number, hasRunAway: boolean): StepLimits {
  const limitBy = ({ steps, factor }: typeof FIRST_TRY): number => Math.max(steps, factor * baselineSteps);
  const most = limitBy(hasRunAway ? AFTER_RUNAWAY : FIRST_TRY);
  return { most, watchCpuFrom: Math.min(most, limitBy(CPU_WATCH)) };
}
