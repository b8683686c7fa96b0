import { expect, test } from 'vitest';
import { attempt, runFor } from '../../src/judge/fix-attempt.ts';
import { judgeBy } from '../../src/judge/procedure.ts';
import type { Choice } from '../../src/model/choice.ts';
import type { RunFacts, Step, TestFacts } from '../../src/model/facts.ts';
import { runOf } from '../support/runs.ts';
import { play } from './play.ts';

const NAMES = [['cart', 'a'], ['cart', 'b'], ['c'], ['d']];
const STATES: Record<string, TestFacts['state']> = {
  '.': 'passed',
  H: 'interrupted',
  '-': 'skipped',
  _: 'not-run',
};
const named = (at: number) => ({ name: NAMES[at]!, occurrence: 1 });

/** A letter for each test: passed, hung, skipped or not run. With `step`, the run hung there. */
function facts(letters: string, step?: Step): RunFacts {
  const tests = letters
    .split('')
    .map((letter, at) => runOf({ ...named(at), state: STATES[letter] }).tests[0]!);
  return runOf({}, { tests, ending: step ? { kind: 'hung', step } : { kind: 'finished' } });
}
const attempted = (script: RunFacts[], tests: Choice = {}) =>
  play(judgeBy(attempt), { purpose: 'changed', tests }, script);

test.each<[string, RunFacts[], string[], Choice?]>([
  ['a run that ended, though a test got no turn', [facts('H_..')], ['']],
  ['a hang after the last test', [facts('....', 'hook')], ['']],
  ['a hang in the last test', [facts('...H', 'body')], ['']],
  ['a hang in a body without that test', [facts('H___', 'body'), facts('-...')], ['', ' without cart a']],
  [
    'two hangs without both',
    [facts('H___', 'body'), facts('-.H_', 'body'), facts('-.-.')],
    ['', ' without cart a', ' without cart a and c'],
  ],
  [
    'a hang in a hook without its suite',
    [facts('H___', 'hook'), facts('--..')],
    ['', ' without cart a and cart b'],
  ],
  [
    'a hang before any body without the next suite',
    [facts('____', 'body'), facts('--..')],
    ['', ' without cart a and cart b'],
  ],
  ['a hang in the last test that is wanted', [facts('.H__', 'body')], [' to cart b'], { upTo: named(1) }],
  ['a hang before a test that is left out', [facts('..H_', 'body')], [' without d'], { skip: [named(3)] }],
])('goes on after %s', (_, script, plans, tests) => {
  const played = attempted(script, tests);
  expect(played.plans).toEqual(plans.map((plan) => `changed fresh${plan}`));
  expect(played.runs.flatMap(({ plan }) => plan.variant)).toEqual([]);
});

test('a test is judged by the first run in which its turn came, or else by the last that wanted it', () => {
  const { verdict: runs } = attempted([facts('H___', 'body'), facts('-.H_', 'body'), facts('-.-_', 'load')]);
  expect(NAMES.map((_, at) => runs.indexOf(runFor(runs, named(at))))).toEqual([0, 1, 1, 2]);
  const { verdict: inHook } = attempted([facts('H___', 'hook'), facts('--..')]);
  expect(inHook.indexOf(runFor(inHook, named(1)))).toBe(0);
});
