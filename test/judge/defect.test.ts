import { expect, test } from 'vitest';
import { judgeDefect, type Mutation } from '../../src/judge/defect.ts';
import type { ErrorFacts, ErrorKind, Frame, RunFacts } from '../../src/model/facts.ts';
import { emptyInputs } from '../../src/model/inputs.ts';
import { BLOCKED, play, STATEFUL, warm, type Script } from './play.ts';
import { errorIn, failing, NAME, RULES, runOf, SOURCE, TEST_FILE } from '../support/runs.ts';

const MATCHER = errorIn(TEST_FILE);

/** What each kind of run gives, however often it is made. */
interface Experiment {
  changes: Mutation['changes'];
  before: RunFacts;
  mutated: RunFacts;
  confirming: RunFacts;
  after: RunFacts;
}

function judge(
  { changes, before }: Pick<Experiment, 'changes' | 'before'>,
  script: Script,
  startsFresh = false,
) {
  const mutation = {
    variant: [{ file: SOURCE, text: 'exact' }],
    probed: [{ file: SOURCE, text: 'probed' }],
    changes,
  };
  return play(judgeDefect, { test: NAME, rules: RULES, mutation, baseline: before, startsFresh }, script);
}

const DETECTION: Experiment = {
  changes: [{ file: SOURCE, probe: 1 }],
  before: runOf(),
  mutated: failing(MATCHER),
  confirming: failing(MATCHER),
  after: runOf(),
};
const ON_DISK = { inputs: { ...emptyInputs(), elsewhere: [SOURCE] } };
/** A shell line, after which a Node child with this command line may have reported. */
const started = (line: string, names: string[] = []): object => {
  const words = ['sh', '-c', line];
  const observations = [
    { kind: 'command', words },
    { kind: 'reporter', names },
  ];
  return { inputs: { ...emptyInputs(), commands: [words], observations } };
};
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
  [
    'a folder above the file was copied',
    'invalid-experiment ran-unmutated',
    { mutated: runOf({}, started('cp -r src /tmp/a')) },
  ],
  ['a shell script ran', 'invalid-experiment ran-unmutated', { mutated: runOf({}, started('sh run.sh')) }],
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
  [
    'an error that a declared package made',
    'detected assertion',
    failedBy(errorIn(TEST_FILE, { kind: 'thrown', names: ['Error', 'TypeErrors'], madeIn: 'Violation' })),
  ],
  [
    'a crash of a declared package',
    'unclear exception',
    failedBy(errorIn(TEST_FILE, { kind: 'thrown', names: ['TypeError', 'Error'], madeIn: 'Violation' })),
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
  [
    'an unknown program ran a script',
    'invalid-experiment ran-unmutated',
    { mutated: runOf({}, started('llrt main.js')) },
  ],
  [
    'a wrapper handed its script to Node',
    'survived passed',
    { mutated: runOf({}, started('./go main.js', ['node', 'main.js'])) },
  ],
  [
    'Node reported, and the next program did not',
    'invalid-experiment ran-unmutated',
    { mutated: runOf({}, started('node main.js && bun main.js', ['node', 'main.js'])) },
  ],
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
  ['a blocked run that fails', 'unclear blocked', { mutated: { ...failing(MATCHER), ...BLOCKED } }],
  ['a blocked run that passes', 'unclear blocked', { mutated: runOf({}, BLOCKED) }],
  ['a blocked confirmation', 'unclear blocked', { confirming: { ...failing(MATCHER), ...BLOCKED } }],
  ['a blocked control', 'unclear blocked', { after: runOf({}, BLOCKED) }],
  [
    'a stalled hook',
    'unclear endless',
    { mutated: runOf({ state: 'not-run' }, { ending: { kind: 'hung', step: 'hook' } }) },
  ],
  ['a dropped test', 'invalid-experiment missing', { mutated: runOf({}, { tests: [] }) }],
])('judges %s', (_, expected, facts) => {
  const [state, reason] = expected.split(' ');
  const experiment = { ...DETECTION, ...facts };
  const { before: baseline, mutated: changed, confirming: confirm, after: control } = experiment;
  const { verdict } = judge(experiment, ({ purpose }) => ({ baseline, changed, confirm, control })[purpose]);
  expect(verdict).toMatchObject({ state, reason });
});

const [PASS, FAIL] = [runOf(), failing(MATCHER)];
const HANG = runOf({}, { ending: { kind: 'hung', step: 'body' } });
const HOOK = failing(errorIn(TEST_FILE, { phase: 'hook' }));
const OTHER = { ...PASS.tests[0]!, name: ['other'] };
const TWO = { ...PASS, tests: [...PASS.tests, OTHER] };

test.each<[string, RunFacts[], string, string[], RunFacts?]>([
  [
    'a detection in a used process',
    [warm(FAIL), warm(FAIL), warm(PASS)],
    'assertion',
    ['changed clean probed to charges', 'confirm clean exact to charges', 'control same to charges'],
  ],
  [
    'a pass in a used process again in a new one',
    [warm(PASS), PASS],
    'passed',
    ['changed clean probed to charges', 'changed fresh probed to charges'],
  ],
  ['a pass in a new process only once', [PASS], 'passed', ['changed clean probed to charges']],
  [
    'a hang under the short limit again in a new process',
    [HANG, PASS],
    'passed',
    ['changed clean probed to charges', 'changed fresh probed to charges'],
  ],
  [
    'a hang of the confirmation again in a new process',
    [FAIL, HANG, PASS],
    'passed',
    ['changed clean probed to charges', 'confirm clean exact to charges', 'changed fresh probed to charges'],
  ],
  [
    'a hang of a confirmation in a new process as not repeated',
    [warm(PASS), FAIL, HANG, PASS],
    'not-repeated',
    [
      'changed clean probed to charges',
      'changed fresh probed to charges',
      'confirm fresh exact to charges',
      'control same to charges',
    ],
  ],
  [
    'a failure that a used process did not repeat again in a new one',
    [FAIL, warm(PASS), warm(PASS), PASS],
    'not-repeated',
    [
      'changed clean probed to charges',
      'confirm clean exact to charges',
      'control same to charges',
      'changed fresh probed to charges',
    ],
  ],
  [
    'a failure that only new processes repeat as a detection',
    [FAIL, warm(PASS), warm(PASS), FAIL, FAIL, PASS],
    'assertion',
    [
      'changed clean probed to charges',
      'confirm clean exact to charges',
      'control same to charges',
      'changed fresh probed to charges',
      'confirm fresh exact to charges',
      'control same to charges',
    ],
  ],
  [
    'a failure whose control failed in a used process again in a new one',
    [warm(FAIL), warm(FAIL), warm(FAIL), PASS],
    'passed',
    [
      'changed clean probed to charges',
      'confirm clean exact to charges',
      'control same to charges',
      'changed fresh probed to charges',
    ],
  ],
  [
    'a failure that a database may explain again after its control',
    [
      { ...FAIL, ...STATEFUL },
      { ...FAIL, ...STATEFUL },
      PASS,
      { ...FAIL, ...STATEFUL },
      { ...FAIL, ...STATEFUL },
      PASS,
    ],
    'assertion',
    [
      'changed clean probed to charges',
      'confirm clean exact to charges',
      'control same to charges',
      'changed fresh probed to charges',
      'confirm fresh exact to charges',
      'control same to charges',
    ],
  ],
  [
    'the whole file after a hook failed',
    [HOOK, PASS],
    'passed',
    ['changed clean probed to charges', 'changed fresh probed'],
  ],
  [
    'the whole file after a red control',
    [FAIL, FAIL, FAIL, PASS],
    'passed',
    [
      'changed clean probed to charges',
      'confirm clean exact to charges',
      'control same to charges',
      'changed fresh probed',
    ],
  ],
  [
    'a test alone if another may have used the file on disk',
    [runOf({}, ON_DISK), PASS],
    'passed',
    ['changed clean probed to charges', 'changed fresh probed without other'],
    TWO,
  ],
  [
    'a test as in doubt if it does otherwise alone',
    [runOf({}, ON_DISK), FAIL, FAIL, PASS],
    'ran-unmutated',
    [
      'changed clean probed to charges',
      'changed fresh probed without other',
      'confirm fresh exact without other',
      'control same without other',
    ],
    TWO,
  ],
  [
    'an only test once though the file was used on disk',
    [runOf({}, ON_DISK)],
    'ran-unmutated',
    ['changed clean probed to charges'],
  ],
  [
    'a baseline of its own if a later test hung',
    [PASS, PASS],
    'passed',
    ['baseline fresh to charges', 'changed clean probed to charges'],
    HANG,
  ],
  [
    'a baseline of its own after an unhandled error',
    [PASS, PASS],
    'passed',
    ['baseline fresh to charges', 'changed clean probed to charges'],
    runOf({}, { errors: [errorIn(SOURCE, { phase: 'unhandled' })] }),
  ],
  ['nothing for a red test, though a later one hung', [], 'red-before', [], { ...FAIL, ending: HANG.ending }],
])('tries %s', (_, script, reason, plans, before = PASS) => {
  expect(judge({ ...DETECTION, before }, script)).toMatchObject({ verdict: { reason }, plans });
});

test('tries no test alone that has a verdict in its place, and asks nothing of the reach of one that threw', () => {
  expect(judge({ ...DETECTION, before: TWO }, [PASS]).verdict.reason).toBe('passed');
  const threw = { ...failing(errorIn(SOURCE, { kind: 'thrown' })), applied: [] };
  expect(judge(DETECTION, [threw]).verdict.reason).toBe('exception');
  expect(judge(DETECTION, [{ ...FAIL, applied: [] }]).verdict.reason).toBe('not-loaded');
});

test('uses only new processes when it is told to', () => {
  expect(judge(DETECTION, [PASS], true).plans).toEqual(['changed fresh probed to charges']);
});
