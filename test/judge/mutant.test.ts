import { expect, test } from 'vitest';
import { judgeMutant, type MutantQuestion } from '../../src/judge/mutant.ts';
import type { RunFacts } from '../../src/model/facts.ts';
import { emptyInputs } from '../../src/model/inputs.ts';
import { errorIn, failing, NAME, RULES, runOf, SOURCE, TEST_FILE } from '../support/runs.ts';
import { BLOCKED, blockedBy, play, REFUSED, STATEFUL, warm } from './play.ts';

const QUESTION: MutantQuestion = {
  file: SOURCE,
  rules: RULES,
  red: [],
  exact: () => [{ file: SOURCE, text: 'exact' }],
  switched: {
    variant: [{ file: SOURCE, text: 'switched' }],
    active: 3,
    baselineSteps: 50,
    passIsFinal: true,
  },
  start: 'switched',
};
const [PASS, FAIL] = [runOf(), failing(errorIn(TEST_FILE, { message: 'x'.repeat(400) }))];
const HANG = runOf({ state: 'interrupted' }, { ending: { kind: 'hung', step: 'body' } });
const CRASH = runOf({}, { ending: { kind: 'crashed', step: 'hook', detail: '' } });
const EMPTY = runOf({ state: 'skipped' });
const named = (title: string) => ({ name: [title], occurrence: 1 });
/** The guard refused something in one test of a file of twenty. */
const blockedIn = (title: string): RunFacts => ({
  ...FAIL,
  tests: [title, ...Array.from({ length: 19 }, (_, at) => `other ${at}`)].map((one) => ({
    ...FAIL.tests[0]!,
    ...named(one),
  })),
  ...blockedBy({ ...REFUSED, test: named(title) }),
});

const runawayIn = (title: string): RunFacts => ({
  ...blockedIn(title),
  effects: undefined,
  runaway: { steps: 9, test: named(title) },
});
const EXECUTED = runOf({ reached: [3] });
const TIMED_OUT = failing(errorIn(TEST_FILE, { kind: 'timeout' }));

const [WARM, FRESH] = ['changed clean switched', 'changed fresh exact'];
const [WARM_CONTROL, CONTROL] = ['control same switched to charges', 'control same to charges'];
const KILLED = { kind: 'killed', evidence: 'assertion', test: NAME, failure: { message: 'x'.repeat(300) } };
const error = (code: string, more = {}) => ({ kind: 'error', code, ...more });

test.each<[string, RunFacts[], object, string[]]>([
  ['a failure with a passing control', [warm(FAIL), warm(PASS)], KILLED, [WARM, WARM_CONTROL]],
  ['a pass in a used process', [warm(PASS)], { kind: 'unconfirmed', next: 'fresh' }, [WARM]],
  ['a pass in a clean process that executed the mutant', [warm(EXECUTED)], { kind: 'passed' }, [WARM]],
  [
    'a pass in a clean process whose last hook executed the mutant',
    [warm({ ...PASS, reachedOutsideTests: [3] })],
    { kind: 'passed' },
    [WARM],
  ],
  [
    'a test that the runner timed out',
    [warm(TIMED_OUT), warm(PASS)],
    { kind: 'timeout', test: NAME },
    [WARM, WARM_CONTROL],
  ],
  ['a runaway at load', [{ ...FAIL, runaway: { steps: 9 } }], error('runaway', { steps: 9 }), [WARM]],
  [
    'a runaway that the test caught',
    [{ ...PASS, runaway: { steps: 9, test: NAME } }],
    error('runaway', { steps: 9 }),
    [WARM],
  ],
  [
    'a kill without the test that ran away',
    [runawayIn('loops'), FAIL, PASS],
    KILLED,
    [WARM, `${WARM} without loops`, `${WARM_CONTROL} without loops`],
  ],
  [
    'a pass without the test that ran away',
    [runawayIn('loops'), PASS],
    error('runaway', { steps: 9 }),
    [WARM, `${WARM} without loops`],
  ],
  ['a pass in a new process', [PASS], { kind: 'passed' }, [WARM]],
  [
    'a pass beside the file on disk',
    [runOf({}, { inputs: { ...emptyInputs(), elsewhere: [SOURCE] } })],
    error('ran-unmutated'),
    [WARM],
  ],
  [
    'a failure that the used process explains',
    [warm(FAIL), warm(FAIL), PASS],
    { kind: 'passed' },
    [WARM, WARM_CONTROL, FRESH],
  ],
  [
    'a failure that the switches explain',
    [FAIL, FAIL, PASS],
    { kind: 'passed' },
    [WARM, WARM_CONTROL, FRESH],
  ],
  [
    'a test that fails without the mutant too',
    [FAIL, FAIL, FAIL, FAIL],
    error('flaky'),
    [WARM, WARM_CONTROL, FRESH, CONTROL],
  ],
  ['a hang that ends in a new process', [warm(HANG), PASS], { kind: 'passed' }, [WARM, FRESH]],
  [
    'a hang in a new process too',
    [warm(HANG), HANG, PASS],
    { kind: 'timeout', test: NAME },
    [WARM, FRESH, CONTROL],
  ],
  [
    'a crash',
    [warm(CRASH), CRASH, PASS],
    { kind: 'killed', evidence: 'exception' },
    [WARM, FRESH, 'control same'],
  ],
  ['runs without a test', [EMPTY, EMPTY], error('no-test-ran'), [WARM, FRESH]],
  [
    'a failure that a database explains',
    [{ ...FAIL, ...STATEFUL }, PASS, PASS],
    { kind: 'passed' },
    [WARM, WARM_CONTROL, FRESH],
  ],
  [
    'a failure with a database after a control',
    [warm(HANG), { ...FAIL, ...STATEFUL }, PASS, { ...FAIL, ...STATEFUL }, PASS],
    KILLED,
    [WARM, FRESH, CONTROL, FRESH, CONTROL],
  ],
  ['a refusal outside any test', [{ ...FAIL, ...BLOCKED }], error('blocked', { refused: REFUSED }), [WARM]],
  [
    'a refusal that the test caught',
    [{ ...PASS, ...BLOCKED }],
    error('blocked', { refused: REFUSED }),
    [WARM],
  ],
  [
    'a refusal in the only test',
    [{ ...FAIL, ...blockedBy({ ...REFUSED, test: NAME }) }],
    error('blocked', { refused: { ...REFUSED, test: NAME } }),
    [WARM],
  ],
  [
    'a kill without the blocked test',
    [blockedIn('cleans'), FAIL, PASS],
    KILLED,
    [WARM, `${WARM} without cleans`, `${WARM_CONTROL} without cleans`],
  ],
  [
    'a pass without the blocked test',
    [blockedIn('cleans'), PASS],
    error('blocked', { refused: { ...REFUSED, test: named('cleans') } }),
    [WARM, `${WARM} without cleans`],
  ],
  [
    'a blocked control',
    [warm(HANG), FAIL, { ...PASS, ...BLOCKED }],
    error('blocked', { refused: REFUSED }),
    [WARM, FRESH, CONTROL],
  ],
])('judges %s', (_, script, verdict, plans) => {
  expect(play(judgeMutant, QUESTION, script)).toEqual({ verdict, plans, runs: expect.anything() });
});

test('gives up on a mutant that is blocked in test after test', () => {
  const { verdict, plans } = play(judgeMutant, QUESTION, ({ tests }) =>
    blockedIn(`test ${tests.skip?.length}`),
  );
  expect([verdict, plans.length]).toMatchObject([error('blocked'), 11]);
});

test('gives up on a mutant that runs away in test after test', () => {
  const { verdict, plans } = play(judgeMutant, QUESTION, ({ tests }) =>
    runawayIn(`test ${tests.skip?.length}`),
  );
  expect([verdict, plans.length]).toMatchObject([error('runaway'), 4]);
});

test.each([
  [50, [1_000_000, 10_000], [50_000, 10_000]],
  [20_000, [2_000_000, 2_000_000], [60_000, 60_000]],
])(
  'with %i unmutated steps, limits a mutant to %j, and to %j once it has run away',
  (baselineSteps, ...limits) => {
    const question = { ...QUESTION, switched: { ...QUESTION.switched!, baselineSteps } };
    const { runs } = play(judgeMutant, question, [runawayIn('loops'), PASS]);
    expect(runs.map(({ plan: { tests } }) => [tests.steps?.most, tests.steps?.watchCpuFrom])).toEqual(limits);
  },
);

test('a pass behind a switch needs the exact text where the transforms may treat that differently', () => {
  const question = { ...QUESTION, switched: { ...QUESTION.switched!, passIsFinal: false } };
  expect(play(judgeMutant, question, [warm(EXECUTED)]).verdict).toEqual({
    kind: 'unconfirmed',
    next: 'exact',
  });
  expect(play(judgeMutant, { ...question, start: 'exact' }, [warm(PASS)]).verdict).toEqual({
    kind: 'passed',
  });
});

test('a pass without a switch needs a new process, as nothing shows that the mutant executed', () => {
  const { verdict } = play(judgeMutant, { ...QUESTION, switched: undefined }, [warm(EXECUTED)]);
  expect(verdict).toEqual({ kind: 'unconfirmed', next: 'fresh' });
});

test('a timeout that the cost of many switches may explain is repeated with the exact text', () => {
  const question = { ...QUESTION, switched: { ...QUESTION.switched!, baselineSteps: 10_001 } };
  const slowed = { ...warm(TIMED_OUT), tookManySteps: true };
  expect(play(judgeMutant, question, [slowed, PASS]).plans).toEqual([WARM, FRESH]);
  expect(play(judgeMutant, question, [warm(TIMED_OUT), warm(PASS)]).plans).toEqual([WARM, WARM_CONTROL]);
});

test('gives up once every test is blocked', () => {
  const blocked = (title: string): RunFacts => ({
    ...blockedIn(title),
    tests: ['a', 'b'].map((one) => ({ ...FAIL.tests[0]!, ...named(one) })),
  });
  expect(play(judgeMutant, QUESTION, [blocked('a'), blocked('b')]).verdict).toMatchObject(error('blocked'));
});

test('turns the mutant on only in its own run, and stops there at the first test that was green', () => {
  const red = [named('red')];
  const { runs } = play(judgeMutant, { ...QUESTION, red }, [FAIL, PASS]);
  expect(runs.map(({ plan }) => plan.tests)).toEqual([
    { active: 3, steps: { most: 1_000_000, watchCpuFrom: 10_000 }, skip: [], bail: { except: red } },
    { upTo: NAME, skip: [] },
  ]);
});

test.each([
  [{ start: 'fresh' as const }, FRESH],
  [{ start: 'exact' as const }, 'changed clean exact'],
  [{ switched: undefined }, 'changed clean exact'],
])('with %o begins with the run "%s"', (more, plan) => {
  expect(play(judgeMutant, { ...QUESTION, ...more }, [FAIL, PASS]).plans).toEqual([plan, CONTROL]);
});
