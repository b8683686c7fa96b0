import { expect, test } from 'vitest';
import { judgeChangedTest, type TestTrial } from '../../src/judge/changed-test.ts';

const PASSED_ON_ALL: TestTrial = {
  unmutated: 'passed',
  reached: 3,
  untried: 0,
  undecided: 0,
  usesUnmutatedCode: false,
  checksTypes: false,
};

test.each<[string, Partial<TestTrial>, string]>([
  ['passes on every mutant', {}, 'kills-nothing passes-on-all'],
  ['reaches no mutant', { reached: 0 }, 'kills-nothing reaches-no-mutant'],
  ['fails by an assertion', { failedBy: 'assertion', untried: 2, undecided: 1 }, 'kills assertion'],
  ['fails only by exceptions', { failedBy: 'exception' }, 'kills only-exceptions'],
  [
    'fails by an exception with mutants left',
    { failedBy: 'exception', untried: 1 },
    'kills exceptions-so-far',
  ],
  ['has a mutant left', { untried: 1 }, 'unknown budget'],
  ['has a mutant without a verdict', { undecided: 1 }, 'unknown undecided-mutants'],
  ['may use unmutated code', { usesUnmutatedCode: true }, 'unknown unmutated-code'],
  ['checks types', { checksTypes: true }, 'unknown checks-types'],
  ['is skipped', { unmutated: 'skipped' }, 'unknown skipped'],
  ['is red', { unmutated: 'red', failedBy: 'assertion' }, 'unknown red'],
])('judges a test that %s', (_, trial, expected) => {
  const { state, code } = judgeChangedTest({ ...PASSED_ON_ALL, ...trial });
  expect(`${state} ${code}`).toBe(expected);
});
