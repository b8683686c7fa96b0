import { outcomeOf } from '../../src/judge/outcome.ts';
import type { RunFacts, TestFacts } from '../../src/model/facts.ts';
import type { TestName } from '../../src/model/identity.ts';
import { isTestSide } from '../../src/model/test-side.ts';
import type { Limit } from '../../src/runners/contract.ts';
import type { PlainRow } from './project.ts';

/** Long enough that a busy machine never reaches it. */
export const PATIENT: Limit = { stepMs: 60_000, honourTimeouts: true };

/** A test by its label, such as `suite > title` or `title #2`. */
export function named(label: string): TestName {
  const [name = '', occurrence = '1'] = label.split(' #');
  return { name: name.split(' > '), occurrence: Number(occurrence) };
}

/** One value for each test of a run, by its label. */
export function byTest<T>({ tests }: RunFacts, read: (test: TestFacts) => T): Record<string, T> {
  const label = ({ name, occurrence }: TestName): string =>
    name.join(' > ') + (occurrence > 1 ? ` #${occurrence}` : '');
  return Object.fromEntries(tests.map((test) => [label(test), read(test)]));
}

export function statesOf(run: RunFacts): Record<string, string> {
  return byTest(run, ({ state }) => state);
}

/** What the judge reads of each test, where `src/value.js` is the code under test. */
export function outcomesOf(run: RunFacts): Record<string, string> {
  return byTest(run, (test) => outcomeIn(run, test));
}

export function outcomeIn(run: RunFacts, test: TestName, control?: TestFacts): string {
  return outcomeOf(
    run,
    test,
    { assertionErrors: [], underTest: ['src/value.js'], isTestCode: isTestSide },
    control,
  ).kind;
}

/** The tests of a run or of a plain run, in a form that compares. */
export function rowsOf(tests: readonly (TestFacts | PlainRow)[]): string[] {
  return tests.map(({ name, state }) => `${name.join(' > ')}: ${state}`).toSorted();
}

/**
 * Runs a file that hangs in a known step. On a busy machine a short limit can pass in an earlier
 * step, such as loading, so the limit grows until the run gets as far as `hasArrived` wants.
 */
export async function runUntilHung(
  run: (stepMs: number) => Promise<RunFacts>,
  hasArrived: (facts: RunFacts) => boolean,
): Promise<RunFacts> {
  for (let stepMs = 2_000; ; stepMs *= 3) {
    const facts = await run(stepMs);
    if (hasArrived(facts) || stepMs >= PATIENT.stepMs) return facts;
  }
}
