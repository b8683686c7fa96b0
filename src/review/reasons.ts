// Puts into words why a changed test has its state.
import type { ChangedTestVerdict } from '../judge/changed-test.ts';

/** `reached` is how many mutants lie in the code that the test executes. */
export function changedTestReason(code: ChangedTestVerdict['code'], reached: number): string {
  const words: Record<ChangedTestVerdict['code'], string> = {
    assertion: 'The test fails on a mutant by an assertion.',
    'only-exceptions':
      'The test fails on mutants only when they throw, never end or fail a hook, and on none by an assertion in its body.',
    'exceptions-so-far':
      'The test fails on a mutant that throws. The time ran out before it failed on one by an assertion.',
    'passes-on-all': `The test passes on ${reached === 1 ? 'the one mutant' : `all ${reached} mutants`} of the code that it executes.`,
    'reaches-no-mutant': 'The test executes no source that has a mutant.',
    skipped: 'The runner skips the test.',
    red: 'The test failed without any mutant, or changed its name from run to run.',
    budget: 'The time ran out before the test had been tried on every mutant of the code that it executes.',
    'undecided-mutants': 'The test fails on no mutant, but some of them gave no verdict.',
    'unmutated-code': 'The test fails on no mutant, but it may use source that could not be mutated.',
    'checks-types': 'The test checks types, which no mutant changes.',
  };
  return words[code];
}
