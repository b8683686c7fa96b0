import type { RunFacts, TestFacts } from '../model/facts.ts';
import { sameName, sameTest, type TestName } from '../model/identity.ts';
import type { RunRequest } from '../runners/contract.ts';

/** One pass through a test file: a run, and one more after each test that stopped the process. */
export interface Attempt {
  runs: [Part, ...Part[]];
}

interface Part {
  facts: RunFacts;
  /** The tests that it left out. */
  skip: readonly TestName[];
}

export type AttemptRequest = Pick<RunRequest, 'limit' | 'upTo' | 'lines' | 'skip'>;

export async function attempt(
  runFile: (request: Omit<RunRequest, 'file'>) => Promise<RunFacts>,
  request: AttemptRequest,
): Promise<Attempt> {
  const run = async (skip: readonly TestName[]): Promise<Part> => ({
    facts: await runFile({ ...request, variant: [], skip }),
    skip,
  });
  let last = await run(request.skip ?? []);
  const runs: Attempt['runs'] = [last];
  for (
    let stopped = stoppers(last, request.upTo);
    stopped.length > 0;
    stopped = stoppers(last, request.upTo)
  ) {
    last = await run([...last.skip, ...stopped]);
    runs.push(last);
  }
  return { runs };
}

/** The run that speaks for a test, the first in which its turn came, with the tests that it left out. */
export function partOf({ runs }: Attempt, test: TestName): Part {
  const ran = runs.filter(({ skip }) => !skip.some((skipped) => sameTest(skipped, test)));
  const hadTurn = ({ facts }: Part): boolean =>
    facts.tests.some((found) => sameTest(found, test) && found.state !== 'not-run');
  return ran.find(hadTurn) ?? ran.at(-1) ?? runs[0];
}

/** The tests to leave out so that the rest get their turn. None if no test is still waiting. */
function stoppers({ facts, skip }: Part, upTo: TestName | undefined): TestName[] {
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
