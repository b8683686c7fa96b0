import { expect, test } from 'vitest';
import { readMutantRun } from '../../src/judge/mutant-reading.ts';
import type { Ending, RunFacts } from '../../src/model/facts.ts';
import { errorIn, failing, NAME, RULES, runOf, SOURCE, TEST_FILE } from '../support/runs.ts';

const MATCHER = errorIn(TEST_FILE);

test('a mutant is killed only by a test that was green, and survives only where it was loaded', () => {
  const kindOf = (...given: [ReturnType<typeof runOf>, (typeof NAME)[]?]): string =>
    readMutantRun(given[0], given[1] ?? [], RULES).kind;
  expect({
    green: kindOf(failing(MATCHER)),
    red: kindOf(failing(MATCHER), [NAME]),
    passed: kindOf(runOf()),
    unloaded: kindOf(runOf({}, { applied: [] })),
    skipped: kindOf(runOf({ state: 'skipped' })),
  }).toEqual({
    green: 'failed',
    red: 'no-evidence',
    passed: 'passed',
    unloaded: 'no-evidence',
    skipped: 'no-evidence',
  });
});

const ended = (ending: Ending, state: 'interrupted' | 'passed' = 'passed'): RunFacts =>
  runOf({ state }, { ending });
const LOAD = { errors: [errorIn(SOURCE, { phase: 'load' })] };

test.each<[string, RunFacts, object]>([
  ['an assertion', failing(MATCHER), { kind: 'failed', evidence: 'assertion', plain: true, test: NAME }],
  ['an exception', failing(errorIn(SOURCE, { kind: 'thrown' })), { evidence: 'exception', plain: true }],
  [
    'a hook above a skipped test',
    runOf({ state: 'skipped', errors: [errorIn(TEST_FILE, { phase: 'hook' })] }),
    { kind: 'failed', plain: true },
  ],
  [
    'an inverted test',
    runOf({ state: 'failed', inverted: true }),
    { kind: 'failed', evidence: 'exception', plain: true },
  ],
  ['a failure without an error', failing(), { kind: 'failed', plain: false }],
  ['a load error', runOf({}, LOAD), { kind: 'failed', evidence: 'load', plain: true }],
  ['a load error before the mutant', runOf({}, { ...LOAD, applied: [] }), { evidence: 'load', plain: false }],
  [
    'an unhandled error',
    runOf({}, { errors: [errorIn(SOURCE, { phase: 'unhandled' })] }),
    { kind: 'failed', evidence: 'exception', plain: false },
  ],
  ['an endless body', ended({ kind: 'hung', step: 'body' }, 'interrupted'), { kind: 'endless', test: NAME }],
  ['an endless hook', ended({ kind: 'hung', step: 'hook' }, 'interrupted'), { kind: 'endless', test: NAME }],
  ['a hang after the tests', ended({ kind: 'hung', step: 'hook' }), { kind: 'endless' }],
  ['a process that stays', runOf({ lingered: true }), { kind: 'endless' }],
  [
    'an exit at load',
    ended({ kind: 'crashed', step: 'load', detail: '' }),
    { kind: 'failed', evidence: 'load', plain: false },
  ],
  [
    'an exit after the tests',
    ended({ kind: 'crashed', step: 'hook', detail: '' }),
    { kind: 'failed', evidence: 'exception', plain: false },
  ],
  [
    'a pass beside a skipped test',
    runOf({}, { tests: [...runOf().tests, ...runOf({ state: 'skipped' }).tests] }),
    { kind: 'passed' },
  ],
])('reads %s under a mutant', (_, run, reading) => {
  expect(readMutantRun(run, [], RULES)).toMatchObject(reading);
});
