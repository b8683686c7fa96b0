// Joins what the preload saw of a run with Bun's report. The report decides each state. The preload knows
// the classes of errors, whether one arose in a hook, and what each test reached.
import type { ErrorFacts, Phase, RunFacts, TestFacts } from '../../model/facts.ts';
import { testKey, withOccurrences } from '../../model/identity.ts';
import { rootRelative } from '../../project/paths.ts';
import { shorten } from '../../runtime/errors.ts';
import type { Failure, ReportedCase } from './report.ts';

/** The title that Bun gives an error outside any test or hook. */
const UNHANDLED = '(unhandled error)';

type Results = Pick<RunFacts, 'tests' | 'errors'>;

/** With `isShared`, each test's name begins with the path of its file. */
export function withReport(
  facts: RunFacts,
  cases: readonly ReportedCase[],
  root: string,
  isShared: boolean,
): Results {
  const named = cases.map((one) => (isShared ? { ...one, name: [one.path, ...one.name] } : one));
  const describe = (failure: Failure, phase: Phase): ErrorFacts => describeFailure(failure, phase, root);
  const reported = withOccurrences(named.filter(({ line }) => line !== undefined));
  const pairs = paired(facts.tests, reported);
  const reachedByAny = [
    ...new Set([facts.reachedOutsideTests ?? [], ...facts.tests.map(({ reached }) => reached)].flat()),
  ];

  const seen = facts.tests.map((test) => joined(test, pairs.get(test), describe));
  // The preload sees no test that is declared through node:test, or with fixtures.
  const unseen = reported
    .filter((one) => ![...pairs.values()].includes(one))
    .map((one): TestFacts => ({
      ...NO_TEST,
      ...one,
      state: stateOf(one),
      errors: one.failures.map((failure) => ({ ...describe(failure, 'body'), kind: 'unknown' })),
      reached: one.isSkipped ? [] : reachedByAny,
    }));
  const tests = [...seen, ...unseen.map(bareFacts)];
  const errors = [...facts.errors];

  for (const [at, { path, name, line, failures }] of named.entries()) {
    if (line !== undefined) continue;
    const isFirst = named[at - 1]?.path !== path;
    const isStray = name.at(-1) === UNHANDLED;
    const found = failures.map((failure) =>
      describe(failure, !isStray ? 'hook' : isFirst ? 'load' : 'unhandled'),
    );
    const below = tests.filter((test) =>
      name.slice(0, -1).every((title, depth) => title === test.name[depth]),
    );
    if (isShared && isStray && isFirst) tests.push({ ...NO_TEST, name: [path, path], errors: found });
    else if (isStray || below.length === 0) errors.push(...found);
    else for (const test of below) test.errors.push(...found);
  }
  return { tests: withOccurrences(tests), errors };
}

const NO_TEST: TestFacts = {
  name: [],
  occurrence: 1,
  state: 'skipped',
  errors: [],
  inverted: false,
  fixtures: [],
  reached: [],
  durationMs: 0,
};

function bareFacts({ name, line, state, errors, reached, durationMs }: TestFacts): TestFacts {
  return { ...NO_TEST, name, line, state, errors, reached, durationMs };
}

/** The preload fills in the titles of a table's rows itself. Where Bun's differ, the order tells which is which. */
function paired<Case extends ReportedCase & { occurrence: number }>(
  tests: readonly TestFacts[],
  reported: readonly Case[],
): Map<TestFacts, Case> {
  const byKey = new Map(reported.map((one) => [testKey(one), one]));
  const pairs = new Map<TestFacts, Case>();
  const others: TestFacts[] = [];
  for (const test of tests) {
    const found = byKey.get(testKey(test));
    byKey.delete(testKey(test));
    if (found) pairs.set(test, found);
    else others.push(test);
  }
  if (others.length === byKey.size)
    for (const one of byKey.values()) pairs.set(others.shift() as TestFacts, one);
  return pairs;
}

function joined(
  test: TestFacts,
  reported: ReportedCase | undefined,
  describe: (failure: Failure, phase: Phase) => ErrorFacts,
): TestFacts {
  const place = reported && { name: reported.name, durationMs: reported.durationMs };
  // The preload has left the test out, or Bun has, as it does behind a failed `beforeAll`.
  if (!reported || test.state === 'skipped') return { ...test, ...place, state: 'skipped', errors: [] };
  const state = stateOf(reported);
  if (state !== 'failed') return { ...test, ...place, state, errors: [] };
  const hasBegun = test.state !== 'not-run';
  const caught = test.errors;
  const others = reported.failures.filter(({ message }) => !caught.some((error) => isSame(error, message)));
  const unexplained = others.slice(0, Math.max(0, reported.failures.length - caught.length));
  const errors = [...caught, ...unexplained.map((failure) => describe(failure, hasBegun ? 'body' : 'hook'))];
  return { ...test, ...place, state, errors };
}

/** Tells which of a test's errors a failure of the report stands for. */
function isSame(error: ErrorFacts, message: string): boolean {
  const start = (text: string): string => shorten(text).trim().slice(0, 100);
  return start(error.message) === start(message);
}

function stateOf({ failures, isSkipped }: ReportedCase): TestFacts['state'] {
  return failures.length > 0 ? 'failed' : isSkipped ? 'skipped' : 'passed';
}

/** The report does not tell a matcher from `node:assert`, so only a count of assertions, which has no stack, is taken for one. */
function describeFailure({ type, message, frames }: Failure, phase: Phase, root: string): ErrorFacts {
  const isOwn = frames.length === 0;
  const kind =
    type === 'AssertionError'
      ? isOwn
        ? 'matcher'
        : 'assert'
      : type === 'TimeoutError' && isOwn
        ? 'timeout'
        : 'thrown';
  return {
    kind,
    phase,
    names: [type],
    message: shorten(message),
    frames: frames.map((frame) => ({ ...frame, file: rootRelative(root, frame.file) })),
  };
}
