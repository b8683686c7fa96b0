import { expect, test } from 'vitest';
import { judge, type Experiment } from '../../src/judge/defect.ts';
import { readMutantRun } from '../../src/judge/mutant-reading.ts';
import type { Ending, ErrorFacts, ErrorKind, Frame, RunFacts } from '../../src/model/facts.ts';
import { emptyInputs } from '../../src/model/inputs.ts';
import { errorIn, failing, NAME, RULES, runOf, SOURCE, TEST_FILE } from '../support/runs.ts';

const MATCHER = errorIn(TEST_FILE);
const DETECTION: Experiment = {
  test: NAME,
  rules: RULES,
  changes: [{ file: SOURCE, probe: 1 }],
  before: runOf(),
  mutated: failing(MATCHER),
  confirming: failing(MATCHER),
  after: runOf(),
};
const ON_DISK = { inputs: { ...emptyInputs(), elsewhere: [SOURCE] } };
const started = (line: string): object => ({ inputs: { ...emptyInputs(), commands: [['sh', '-c', line]] } });
const failedBy = (...errors: Parameters<typeof failing>): Partial<Experiment> => ({
  mutated: failing(...errors),
});

const thrownThrough = (kind: ErrorKind, ...frames: [Frame['owner'], string][]): ErrorFacts =>
  errorIn(TEST_FILE, { kind, frames: frames.map(([owner, file]) => ({ owner, file, line: 1, column: 1 })) });

test.each<[string, string, Partial<Experiment>]>([
  ['all five conditions hold', 'detected assertion', {}],
  ['the test passes', 'survived passed', { mutated: runOf() }],
  ['red before', 'invalid-experiment red-before', { before: failing(MATCHER) }],
  ['skipped before', 'invalid-experiment skipped-before', { before: runOf({ state: 'skipped' }) }],
  ['red after', 'invalid-experiment red-after', { after: failing(MATCHER) }],
  ['not repeated', 'unclear not-repeated', { confirming: runOf() }],
  ['not loaded', 'invalid-experiment not-loaded', { mutated: runOf({}, { applied: [] }) }],
  ['not reached', 'invalid-experiment not-reached', { mutated: runOf({ reached: [] }) }],
  ['a child loaded the file', 'invalid-experiment ran-unmutated', { mutated: runOf({}, ON_DISK) }],
  [
    'a command named the file',
    'invalid-experiment ran-unmutated',
    { mutated: runOf({}, started(`cat ${SOURCE}|wc`)) },
  ],
  ['a bundler ran', 'invalid-experiment ran-unmutated', { mutated: runOf({}, started('bin/esbuild .')) }],
  ['another program ran', 'survived passed', { mutated: runOf({}, started('git status')) }],
  [
    'a load error',
    'invalid-experiment load-failed',
    { mutated: runOf({}, { errors: [errorIn(SOURCE, { phase: 'load' })] }) },
  ],
  ['a hook error', 'invalid-experiment hook-failed', failedBy(errorIn(TEST_FILE, { phase: 'hook' }))],
  ['a lost fixture', 'invalid-experiment fixture-failed', { before: runOf({ fixtures: ['db'] }) }],
  [
    'an unhandled error',
    'unclear unhandled',
    { mutated: { ...failing(MATCHER), errors: [errorIn(SOURCE, { phase: 'unhandled' })] } },
  ],
  [
    'a thrown error beside the assertion',
    'unclear exception',
    failedBy(MATCHER, errorIn(TEST_FILE, { kind: 'thrown' })),
  ],
  ['an assert of the test', 'detected assertion', failedBy(errorIn(TEST_FILE, { kind: 'assert' }))],
  ['an assert of the source', 'unclear exception', failedBy(errorIn(SOURCE, { kind: 'assert' }))],
  ['an expect of the source', 'unclear exception', failedBy(errorIn(SOURCE))],
  [
    'a declared error of the test',
    'detected assertion',
    failedBy(errorIn(TEST_FILE, { kind: 'thrown', names: ['Violation'] })),
  ],
  [
    'a declared error of the source',
    'unclear exception',
    failedBy(errorIn(SOURCE, { kind: 'thrown', names: ['Violation'] })),
  ],
  ['a timeout', 'unclear timeout', failedBy(errorIn(TEST_FILE, { kind: 'timeout', names: ['Violation'] }))],
  [
    'an inverted test',
    'unclear inverted',
    { mutated: runOf({ state: 'failed', inverted: true, errors: [MATCHER] }) },
  ],
  [
    'an exit',
    'unclear crashed',
    { mutated: { ...failing(MATCHER), ending: { kind: 'crashed', step: 'hook', detail: '' } } },
  ],
  ['an endless run', 'unclear endless', { mutated: runOf({}, { ending: { kind: 'hung', step: 'hook' } }) }],
  ['a lingering process', 'unclear unknown', { mutated: runOf({ lingered: true }) }],
  ['a skipped test', 'invalid-experiment skipped', { mutated: runOf({ state: 'skipped' }) }],
  ['a test that never got its turn', 'unclear unknown', { mutated: runOf({ state: 'not-run' }) }],
  [
    'a pass beside an unhandled error',
    'unclear unhandled',
    { mutated: runOf({}, { errors: [errorIn(SOURCE, { phase: 'unhandled' })] }) },
  ],
  [
    'one reached edit of two',
    'detected assertion',
    {
      changes: [
        { file: SOURCE, probe: 1 },
        { file: SOURCE, probe: 2 },
      ],
    },
  ],
  [
    'an edit that acts at load',
    'survived passed',
    { changes: [{ file: SOURCE }], mutated: runOf({ reached: [] }) },
  ],
  [
    'one of two files that a child loaded',
    'invalid-experiment ran-unmutated',
    { changes: [{ file: 'src/other.js' }, { file: SOURCE, probe: 1 }], mutated: runOf({}, ON_DISK) },
  ],
  ['bun', 'invalid-experiment ran-unmutated', { mutated: runOf({}, started('bun main.js')) }],
  ['a program named like a bundler', 'survived passed', { mutated: runOf({}, started('denote nonswc')) }],
  [
    'an assert inside the runner',
    'detected assertion',
    failedBy(thrownThrough('assert', ['runner', 'r.js'], ['project', TEST_FILE])),
  ],
  [
    'an assert of a package',
    'unclear exception',
    failedBy(thrownThrough('assert', ['package', 'test/p.js'], ['project', TEST_FILE])),
  ],
  [
    'an expect that the source called through a helper',
    'unclear exception',
    failedBy(thrownThrough('matcher', ['project', 'lib/check.js'], ['project', SOURCE])),
  ],
  ['a dropped test', 'invalid-experiment missing', { mutated: runOf({}, { tests: [] }) }],
])('judges %s', (_, expected, facts) => {
  const [state, reason] = expected.split(' ');
  expect(judge({ ...DETECTION, ...facts })).toMatchObject({ state, reason });
});

test.each(['mutated', 'confirming', 'after'] as const)('gives no detection without the run %s', (run) => {
  expect(judge({ ...DETECTION, [run]: undefined })).toEqual({ needs: run });
});

test('a mutant is killed only by a test that was green, and survives only where it was loaded', () => {
  const kindOf = (...given: [ReturnType<typeof runOf>, (typeof NAME)[]?]): string =>
    readMutantRun(given[0], given[1] ?? [], RULES).kind;
  expect({
    green: kindOf(failing(MATCHER)),
    red: kindOf(failing(MATCHER), [NAME]),
    passed: kindOf(runOf()),
    unloaded: kindOf(runOf({}, { applied: [] })),
    skipped: kindOf(runOf({ state: 'skipped' })),
  }).toEqual({ green: 'failed', red: 'void', passed: 'passed', unloaded: 'void', skipped: 'void' });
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
