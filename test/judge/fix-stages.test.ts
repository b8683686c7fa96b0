import { expect, test } from 'vitest';
import { factsOf, type FixEvidence, type OldArm } from '../../src/judge/fix-evidence.ts';
import { confirmFailures, controlOnFix, runOnFix, runOnOldCode } from '../../src/judge/fix-stages.ts';
import { judgeFix } from '../../src/judge/fix.ts';
import type { Judge } from '../../src/model/experiment.ts';
import type { RunFacts, TestFacts } from '../../src/model/facts.ts';
import { errorIn, RULES, runOf, SOURCE, TEST_FILE } from '../support/runs.ts';
import { play, warm } from './play.ts';

const STATES: Record<string, Partial<TestFacts>> = {
  '.': {},
  S: { durationMs: 1_000 },
  F: { state: 'failed', errors: [errorIn(TEST_FILE)] },
  T: { state: 'failed', errors: [errorIn(SOURCE, { kind: 'thrown' })] },
  H: { state: 'interrupted' },
  '-': { state: 'skipped' },
  _: { state: 'not-run' },
};

/** A letter for each of the tests a, b and c: passed, slow, failed, thrown, hung, skipped or not run. `~` marks a used process. */
function facts(letters: string): RunFacts {
  const tests = letters
    .replace('~', '')
    .split('')
    .map((letter, at) => runOf({ name: ['abc'[at]!], ...STATES[letter] }).tests[0]!);
  const ending = letters.includes('H')
    ? { kind: 'hung' as const, step: 'body' as const }
    : { kind: 'finished' as const };
  const run = runOf({}, { tests, ending });
  return letters.includes('~') ? warm(run) : run;
}

interface Options {
  times?: number;
  crowded?: boolean;
  arm?: OldArm;
  /** The file cannot be run on the old code. */
  unloadable?: boolean;
}

/** Takes a file through all stages, as `verify` does. */
function verify(
  script: string,
  { times = 1, crowded = false, arm = 'base', unloadable = false }: Options = {},
) {
  const [left, plans] = [script.split(' ').map(facts), [] as string[]];
  const stage = <Question>(judge: Judge<Question, FixEvidence>, question: Question): FixEvidence => {
    const played = play(judge, question, left.slice(plans.length));
    plans.push(...played.plans);
    return played.verdict;
  };
  let evidence = stage(runOnFix, RULES);
  const old = { code: { isAdded: () => false, alteredFunction: () => undefined }, attempts: [] };
  evidence = {
    ...evidence,
    [arm]: unloadable ? { doubt: 'base-not-loaded' } : old,
    bridged: new Set(arm === 'bridge' ? evidence.green : []),
  };
  evidence = stage(runOnOldCode, { evidence, arm, times });
  if (times === 1) evidence = stage(confirmFailures, { evidence, arm });
  evidence = stage(controlOnFix, { evidence, times, crowded });
  expect(evidence.fix[0]?.attempt[0].plan.tests.lines).toBe(true);
  const verdicts = evidence.tests.map((one) => judgeFix(factsOf(evidence, one), false).code);
  return { verdicts, plans: plans.slice(1).map((plan) => plan.replace(' fresh', '')) };
}

const BOTH = 'passes-on-both';

test.each<[string, string, string[], string[], Options?]>([
  [
    'a catch',
    '... .F. .F- ..-',
    [BOTH, 'assertion', BOTH],
    ['changed base', 'confirm base to b', 'control fix same to b'],
  ],
  [
    'a catch on the bridge',
    '. F F .',
    ['assertion'],
    ['changed bridge', 'confirm bridge to a', 'control fix same to a'],
    { arm: 'bridge' },
  ],
  ['passes', '.. ..', [BOTH, BOTH], ['changed base']],
  ['a file that the old code cannot run', '.', ['base-not-loaded'], [], { unloadable: true }],
  [
    'one of two catches that fails on the fix afterwards',
    '.. FF FF .F',
    ['assertion', 'flaky-on-fix'],
    ['changed base', 'confirm base to b', 'control fix same to b'],
  ],
  [
    'a slow failure',
    '.S .F .F .S',
    [BOTH, 'assertion'],
    ['changed base', 'confirm base to b', 'control fix same to b'],
  ],
  [
    'one of two failures that is of another kind alone',
    'S.. SFF -FT SFF SFF S..',
    [BOTH, 'assertion', 'assertion'],
    [
      'changed base',
      'confirm base to c without a',
      'confirm base to c',
      'confirm base to c',
      'control fix same to c',
    ],
  ],
  [
    'a test that was red beside other files, and a failure behind a slow test',
    'SF. SFF --F --. S.-',
    [BOTH, 'flaky-on-fix', 'assertion'],
    [
      'changed base',
      'confirm base to c without a and b',
      'control fix same to c without a and b',
      'control fix same to b',
    ],
    { crowded: true },
  ],
  [
    'whole runs without a test that hangs on the fix',
    '.H F- F- .- .-',
    ['assertion', 'red-on-fix'],
    [
      'changed base without b',
      'confirm base without b',
      'control fix without b',
      'control fix to a without b',
    ],
    { times: 2 },
  ],
  ['a test that is red on the fix', 'F', ['red-on-fix'], []],
  [
    'a test that was red only beside other files',
    'F. F. .-',
    ['flaky-on-fix', BOTH],
    ['changed base', 'control fix same to a'],
    { crowded: true },
  ],
  ['a failure that does not repeat', '. F .', ['flaky-on-base'], ['changed base', 'confirm base to a']],
  [
    'a test that fails on the fix afterwards',
    '. F F F',
    ['flaky-on-fix'],
    ['changed base', 'confirm base to a', 'control fix same to a'],
  ],
  [
    'a control in the kept process',
    '. F F .~',
    ['assertion'],
    ['changed base', 'confirm base to a', 'control fix same to a'],
  ],
  [
    'a failure that the kept process caused',
    '. F F F~ . . .',
    ['flaky-on-base'],
    [
      'changed base',
      'confirm base to a',
      'control fix same to a',
      'control fix to a',
      'confirm base to a',
      'control fix same to a',
    ],
  ],
  [
    'a failure behind a slow test',
    'S. SF -F -.',
    [BOTH, 'assertion'],
    ['changed base', 'confirm base to b without a', 'control fix same to b without a'],
  ],
  [
    'a failure before a slow test',
    '.S FS F- .-',
    ['assertion', BOTH],
    ['changed base', 'confirm base to a', 'control fix same to a'],
  ],
  [
    'a failure that is of another kind alone',
    'S. SF -T SF SF S.',
    [BOTH, 'assertion'],
    [
      'changed base',
      'confirm base to b without a',
      'confirm base to b',
      'confirm base to b',
      'control fix same to b',
    ],
  ],
  [
    'a test that fails alone on the fix too',
    'S. SF -F -F S. S.',
    [BOTH, 'flaky-on-base'],
    [
      'changed base',
      'confirm base to b without a',
      'control fix same to b without a',
      'confirm base to b',
      'control fix same to b',
    ],
  ],
  [
    'a test behind one that hangs on the base',
    '.. H_ -F H_ -F .. -.',
    ['hang', 'assertion'],
    [
      'changed base',
      'changed base without a',
      'confirm base to b',
      'confirm base to b without a',
      'control fix same to b',
      'control fix to b without a',
    ],
  ],
  [
    'a test that builds on one that hangs',
    '.. H_ -F H_ -F .. -F',
    ['hang', 'needs-stopped-test'],
    [
      'changed base',
      'changed base without a',
      'confirm base to b',
      'confirm base to b without a',
      'control fix same to b',
      'control fix to b without a',
    ],
  ],
  [
    'a test behind one that hangs on the fix',
    'H_ -. -.',
    ['red-on-fix', BOTH],
    ['baseline fix without a', 'changed base without a'],
  ],
  [
    'whole runs in each arm',
    '.. F. F. .F',
    ['assertion', 'flaky-on-fix'],
    ['changed base', 'confirm base', 'control fix'],
    { times: 2 },
  ],
])('judges %s', (_, script, verdicts, plans, options) => {
  expect(verify(script, options)).toEqual({ verdicts, plans });
});
