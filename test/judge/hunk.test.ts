import { expect, test } from 'vitest';
import { judgeHunk } from '../../src/judge/hunk.ts';
import type { RunFacts } from '../../src/model/facts.ts';
import { errorIn, failing, NAME, RULES, runOf, SOURCE, TEST_FILE } from '../support/runs.ts';
import { BLOCKED, play, REFUSED, STATEFUL } from './play.ts';

const [PASS, FAIL] = [runOf(), failing(errorIn(TEST_FILE))];
const WITH_STATE = { ...FAIL, ...STATEFUL };
const [UNDONE, AGAIN, CONTROL] = [
  'changed hunk fresh undone',
  'confirm hunk fresh undone to charges',
  'control fix same to charges',
];
const HELD = { state: 'held', reason: 'failed', test: NAME };
const LOOSE = { state: 'loose', reason: 'passed' };
const FLAKY = { state: 'unknown', reason: 'flaky' };
const STOPPED = { state: 'unknown', reason: 'blocked', refused: REFUSED };

test.each<[string, RunFacts[], object, string[], RunFacts?]>([
  ['two failures and a passing control', [FAIL, FAIL, PASS], HELD, [UNDONE, AGAIN, CONTROL]],
  ['a pass', [PASS], LOOSE, [UNDONE]],
  ['a test that is skipped without the hunk', [runOf({ state: 'skipped' })], LOOSE, [UNDONE]],
  ['a test that is renamed without the hunk', [runOf({ name: ['other'] })], LOOSE, [UNDONE]],
  ['a test that was red on the fix', [FAIL], LOOSE, [UNDONE], FAIL],
  [
    'a file that does not load',
    [runOf({}, { tests: [] })],
    { state: 'unknown', reason: 'not-loaded' },
    [UNDONE],
  ],
  ['a failure that does not repeat', [FAIL, PASS, PASS], FLAKY, [UNDONE, AGAIN]],
  [
    'a confirmation that does not load',
    [FAIL, runOf({}, { errors: [errorIn(SOURCE, { phase: 'load' })] })],
    FLAKY,
    [UNDONE, AGAIN],
  ],
  ['a test that also fails on the fix afterwards', [FAIL, FAIL, FAIL], FLAKY, [UNDONE, AGAIN, CONTROL]],
  ['a blocked run', [{ ...FAIL, ...BLOCKED }], STOPPED, [UNDONE]],
  ['a blocked confirmation', [FAIL, { ...FAIL, ...BLOCKED }], STOPPED, [UNDONE, AGAIN]],
  ['a blocked control', [FAIL, FAIL, { ...PASS, ...BLOCKED }], STOPPED, [UNDONE, AGAIN, CONTROL]],
  [
    'failures that a database explains',
    [WITH_STATE, WITH_STATE, PASS, PASS],
    FLAKY,
    [UNDONE, AGAIN, CONTROL, AGAIN],
  ],
  [
    'a failure with a database after a control',
    [WITH_STATE, WITH_STATE, PASS, WITH_STATE, PASS],
    HELD,
    [UNDONE, AGAIN, CONTROL, AGAIN, CONTROL],
  ],
])('judges %s', (_, script, verdict, plans, baseline = PASS) => {
  const undone = { arm: 'hunk' as const, variant: [{ file: SOURCE, text: 'undone' }] };
  expect(play(judgeHunk, { baseline, rules: RULES, undone }, script)).toEqual({
    verdict,
    plans,
    runs: expect.anything(),
  });
});
