// Works out how long a run may take before it counts as hung.
import { testKey, type TestName } from '../model/identity.ts';
import type { Limit } from '../runners/contract.ts';

export const DEFAULT_TIMEOUT_MS = 180_000;

const SLOWDOWN = 10;
const LEAST_FOR_HANG_MS = 5_000;
const LEAST_FOR_SUSPICION_MS = 500;

/** How long a run and each of its tests took. */
export interface Timed {
  durationMs: number;
  tests: readonly (TestName & { state: string; durationMs: number })[];
}

/** The limit for a test file that has no earlier run to compare with. */
export function firstRunLimit(timeoutMs: number): Limit {
  return { stepMs: timeoutMs, honourTimeouts: true };
}

/** The limit past which a run has hung, given a run of the same file that ended. */
export function hangLimit(control: Timed): Limit {
  return { ...scaled(control, LEAST_FOR_HANG_MS), honourTimeouts: true };
}

/** A shorter limit that frees a reused worker early. Reaching it does not count as a hang. */
export function suspicionLimit(control: Timed): Limit {
  return { ...scaled(control, LEAST_FOR_SUSPICION_MS), honourTimeouts: false };
}

function scaled(control: Timed, leastMs: number): Pick<Limit, 'stepMs' | 'bodyMs'> {
  const stepMs = SLOWDOWN * longestStep(control);
  if (stepMs <= 2 * leastMs) return { stepMs: Math.max(leastMs, stepMs) };
  const bodies = control.tests
    .filter(({ state }) => state === 'passed')
    .map((test) => [testKey(test), Math.max(leastMs, SLOWDOWN * test.durationMs)] as const);
  return { stepMs, bodyMs: Object.fromEntries(bodies) };
}

/** The watchdog times each step anew, so a long file of quick tests need not be waited for. */
function longestStep({ tests, durationMs }: Timed): number {
  const inTests = tests.reduce((sum, test) => sum + test.durationMs, 0);
  // Tests that overlap, or hold one another, hide how long the loading and the hooks took.
  if (inTests > durationMs) return durationMs;
  return tests.reduce((longest, test) => Math.max(longest, test.durationMs), durationMs - inTests);
}
