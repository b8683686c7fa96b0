// Follows a test whose title differs in each run, such as one with the time in it, by its place in the file.
import type { RunFacts } from '../model/facts.ts';
import { bareName, sameTest } from '../model/identity.ts';

/** The places at which a run has another title than the first. None unless both declare as many tests. */
export function retitledIn(run: RunFacts, first: RunFacts): number[] {
  if (run.tests.length !== first.tests.length) return [];
  return run.tests.flatMap((test, place) =>
    first.tests.some((known) => sameTest(known, test)) ? [] : [place],
  );
}

/** Gives the tests at those places the titles that they had in the first run. */
export function restoreTitles(run: RunFacts, first: RunFacts, places: readonly number[]): void {
  for (const place of retitledIn(run, first).filter((one) => places.includes(one))) {
    const [test, known] = [run.tests[place], first.tests[place]];
    if (test && known) Object.assign(test, bareName(known));
  }
}
