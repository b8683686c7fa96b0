// One pass through a test file for `verify`, which goes on past a test that hangs or ends the process.
import type { Run, RunPlan } from '../model/experiment.ts';
import type { TestFacts } from '../model/facts.ts';
import { sameName, sameTest, type TestName } from '../model/identity.ts';
import type { Procedure } from './procedure.ts';

/** A run, and one more after each test that stopped the process. */
export type Attempt = [Run, ...Run[]];

/** Runs a test file in new processes until each wanted test has had its turn. */
export function* attempt(plan: Pick<RunPlan, 'purpose' | 'arm' | 'tests'>): Procedure<Attempt> {
  const run = (skip: readonly TestName[]): RunPlan => ({
    ...plan,
    variant: [],
    tests: { ...plan.tests, skip },
    process: 'fresh',
  });
  let last = yield run(plan.tests.skip ?? []);
  const runs: Attempt = [last];
  for (
    let stopped = testsThatStoppedTheProcess(last);
    stopped.length > 0;
    stopped = testsThatStoppedTheProcess(last)
  ) {
    last = yield run([...skippedIn(last), ...stopped]);
    runs.push(last);
  }
  return runs;
}

/** The tests that a run left out. */
export function skippedIn({ plan }: Run): readonly TestName[] {
  return plan.tests.skip ?? [];
}

/** The run that decides a test's outcome: the first in which its turn came. */
export function runFor(runs: Attempt, test: TestName): Run {
  const ran = runs.filter((run) => !skippedIn(run).some((skipped) => sameTest(skipped, test)));
  const hadTurn = ({ facts }: Run): boolean =>
    facts.tests.some((found) => sameTest(found, test) && found.state !== 'not-run');
  return ran.find(hadTurn) ?? ran.at(-1) ?? runs[0];
}

/** The tests to leave out so that the rest get their turn. None if no test is still waiting. */
function testsThatStoppedTheProcess({ facts, plan }: Run): TestName[] {
  const { upTo, skip = [] } = plan.tests;
  if (facts.ending.kind === 'finished') return [];
  const end = upTo ? facts.tests.findIndex((test) => sameTest(test, upTo)) : -1;
  const wanted = facts.tests
    .slice(0, end === -1 ? undefined : end + 1)
    .filter((test) => !skip.some((skipped) => sameTest(skipped, test)));
  const waiting = wanted.filter(({ state }) => state === 'not-run');
  const interrupted = wanted.filter(({ state }) => state === 'interrupted');
  const [first] = [...interrupted, ...waiting];
  if (!first) return [];
  // A hook that never ends would stop each test of its suite in turn.
  const stopped =
    facts.ending.step === 'body' && interrupted.length > 0
      ? interrupted
      : [...interrupted, ...waiting].filter((test) => inSuiteOf(first, test));
  if (waiting.every((test) => stopped.includes(test))) return [];
  return stopped.map(({ name, occurrence }) => ({ name, occurrence }));
}

function inSuiteOf(first: TestFacts, test: TestFacts): boolean {
  const suite = first.name.slice(0, -1);
  return sameName(suite, test.name.slice(0, suite.length));
}
