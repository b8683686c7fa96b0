import { expect, test } from 'vitest';
import { controlFailure, passCounts } from '../../src/judge/controls.ts';
import { judgeBy } from '../../src/judge/procedure.ts';
import { BASELINE, type Run } from '../../src/model/experiment.ts';
import type { RunFacts } from '../../src/model/facts.ts';
import { errorIn, failing, NAME, runOf, TEST_FILE } from '../support/runs.ts';
import { play, STATEFUL, warm } from './play.ts';

const [PASS, FAIL] = [runOf(), failing(errorIn(TEST_FILE))];
const HOOK = failing(errorIn(TEST_FILE), errorIn(TEST_FILE, { phase: 'hook' }));
const made = (facts: RunFacts, more: Partial<Run> = {}): Run => ({
  plan: BASELINE,
  facts,
  process: 0,
  followsUnmutated: false,
  ...more,
});
const WITH_STATE = { ...FAIL, ...STATEFUL };

function judged(failures: Run[], script: RunFacts[], { isRepeat = false, upTo = true } = {}) {
  const passes = (facts: RunFacts): boolean => facts.tests[0]?.state === 'passed';
  const judge = judgeBy(() =>
    controlFailure(
      failures,
      { variant: [], tests: upTo ? { upTo: NAME } : {}, passes },
      isRepeat || undefined,
    ),
  );
  const { verdict, plans, runs } = play(judge, undefined, script);
  expect(verdict.control).toBe(runs.at(-1));
  return [verdict.finding, ...plans];
}
const [SAME, FRESH] = ['control same to charges', 'control fresh to charges'];

test.each<[string, Run[], RunFacts[], string[]]>([
  [
    'a failure in a used process whose control passes there counts',
    [made(warm(FAIL))],
    [warm(PASS)],
    ['counts', SAME],
  ],
  [
    'a failure in a used process whose control passes in another is repeated',
    [made(warm(FAIL))],
    [PASS],
    ['repeat', SAME],
  ],
  [
    'failures in two used processes are repeated',
    [made(warm(FAIL), { process: 7 }), made(warm(FAIL))],
    [warm(PASS)],
    ['repeat', SAME],
  ],
  [
    'a failure in a used process whose control fails is repeated',
    [made(warm(FAIL))],
    [warm(FAIL)],
    ['repeat', SAME],
  ],
  [
    'a failure in a new process counts with a control in any',
    [made(warm(FAIL)), made(FAIL)],
    [PASS],
    ['counts', SAME],
  ],
  [
    'a failure in a new process that spoils its process counts by a new control',
    [made(FAIL)],
    [warm(FAIL), PASS],
    ['counts', SAME, FRESH],
  ],
  ['a failure in a new process whose control fails in a new one is red', [made(FAIL)], [FAIL], ['red', SAME]],
  ['a failure whose control fails twice is red', [made(FAIL)], [warm(FAIL), FAIL], ['red', SAME, FRESH]],
  ['a failure that a database may explain is repeated', [made(WITH_STATE)], [PASS], ['repeat', SAME]],
  [
    'a failure with a database counts right after an unmutated run',
    [made(WITH_STATE, { followsUnmutated: true }), made(WITH_STATE)],
    [PASS],
    ['counts', SAME],
  ],
  [
    'a control that fails a hook by stopping early runs the whole file',
    [made(FAIL)],
    [{ ...HOOK, tests: [...HOOK.tests, ...PASS.tests] }, PASS],
    ['counts', SAME, 'control same'],
  ],
  [
    'a control that passes is enough, though a hook of another test failed',
    [made(FAIL)],
    [{ ...PASS, tests: [...PASS.tests, ...HOOK.tests] }],
    ['counts', SAME],
  ],
])('%s', (_, failures, script, expected) => {
  expect(judged(failures, script)).toEqual(expected);
});

test('a repeated failure with a database counts', () => {
  expect(judged([made(WITH_STATE)], [PASS], { isRepeat: true })).toEqual(['counts', SAME]);
});

test('a control that runs the whole file still leaves out the tests that it was told to', () => {
  const tests = { upTo: NAME, skip: [{ name: ['cleans'], occurrence: 1 }] };
  const judge = judgeBy(() =>
    controlFailure([made(FAIL)], { variant: [], tests, passes: (facts) => facts === PASS }),
  );
  expect(play(judge, undefined, [HOOK, PASS]).plans.at(-1)).toBe('control same without cleans');
});

test('a control of the whole file that fails a hook is red', () => {
  expect(judged([made(FAIL)], [HOOK], { upTo: false })).toEqual(['red', 'control same']);
});

test('a pass counts only in a new process', () => {
  expect([PASS, warm(PASS)].map((facts) => passCounts(made(facts)))).toEqual([true, false]);
});

test('a pass of code that was seen to execute counts in a clean process too', () => {
  const runs = (['clean', 'same'] as const).map((process) =>
    made(warm(PASS), { plan: { ...BASELINE, process } }),
  );
  expect(runs.map((run) => passCounts(run, true))).toEqual([true, false]);
});
