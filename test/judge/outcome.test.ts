import { expect, test } from 'vitest';
import { outcomeOf, type OutcomeKind, type Rules } from '../../src/judge/outcome.ts';
import type { ErrorFacts, Frame, RunFacts } from '../../src/model/facts.ts';
import { errorIn, failing, NAME, RULES, runOf, SOURCE, TEST_FILE } from '../support/runs.ts';

const HELPER = 'test/helper.js';
const thrown = (error: Partial<ErrorFacts>, ...files: string[]): RunFacts => {
  const frames = files.map((file): Frame => ({
    owner: file.startsWith('node_modules') ? 'package' : 'project',
    file,
    line: 1,
    column: 1,
  }));
  return failing(errorIn(TEST_FILE, { ...error, frames }));
};
const UNHANDLED = { errors: [errorIn(SOURCE, { phase: 'unhandled' })] };

test.each<[string, OutcomeKind, RunFacts, Partial<Rules>?]>([
  ['a matcher without a frame', 'assertion', thrown({})],
  ['a matcher of the test in a callback of the source', 'assertion', thrown({}, TEST_FILE, SOURCE)],
  ['a matcher of a helper in a callback of the source', 'assertion', thrown({}, HELPER, SOURCE)],
  [
    'a matcher of a package that the test called back',
    'assertion',
    thrown({}, 'node_modules/a.js', TEST_FILE, SOURCE),
  ],
  ['a matcher in any file that the source did not call', 'assertion', thrown({}, 'lib/check.js', TEST_FILE)],
  ['a failed query', 'assertion', thrown({ kind: 'query' }, TEST_FILE)],
  [
    'a declared class among others',
    'assertion',
    thrown({ kind: 'thrown', names: ['Late', 'Violation'] }, TEST_FILE),
  ],
  [
    'an assert of a test file that lies beside the source',
    'assertion',
    thrown({ kind: 'assert' }, TEST_FILE),
    { isTestCode: () => false },
  ],
  [
    'an assert of a helper that is itself mutated',
    'exception',
    thrown({ kind: 'assert' }, HELPER),
    { underTest: [HELPER] },
  ],
  ['an assert without a frame', 'exception', thrown({ kind: 'assert' })],
  ['an error of an unknown shape', 'unknown', thrown({ kind: 'unknown' }, TEST_FILE)],
  ['a failure without an error', 'unknown', failing()],
  [
    'an exception beside an unhandled error',
    'exception',
    { ...thrown({ kind: 'thrown' }, SOURCE), ...UNHANDLED },
  ],
  [
    'a failure in a process that stays',
    'assertion',
    runOf({ state: 'failed', errors: [errorIn(TEST_FILE)], lingered: true }),
  ],
  [
    'a hang in its hook',
    'stalled',
    runOf({ state: 'interrupted' }, { ending: { kind: 'hung', step: 'hook' } }),
  ],
  [
    'a hang in an earlier body',
    'stalled',
    runOf({ state: 'not-run' }, { ending: { kind: 'hung', step: 'body' } }),
  ],
])('reads %s as %s', (_, kind, run, rules) => {
  expect(outcomeOf(run, NAME, { ...RULES, ...rules }, runOf().tests[0]).kind).toBe(kind);
});
