// Decides whether a test that a change added or edited can fail.

/** What is known of one test, after some of the mutants that it executes were tried against it. */
export interface TestTrial {
  /** The test's state without a mutant. */
  unmutated: 'passed' | 'red' | 'skipped';
  /** How the test failed on a mutant. An assertion is noted in preference to anything else. */
  failedBy?: 'assertion' | 'exception';
  /** How many mutants lie in the code that the test executes. */
  reached: number;
  /** How many of them could make the test fail, and were not tried. */
  untried: number;
  /** How many were tried and gave no verdict. */
  undecided: number;
  /** The test may use source that got no mutants. */
  usesUnmutatedCode: boolean;
  /** The test has assertions that only a type checker can fail. */
  checksTypes: boolean;
}

export type ChangedTestVerdict =
  | { state: 'kills'; code: 'assertion' | 'only-exceptions' | 'exceptions-so-far' }
  | { state: 'kills-nothing'; code: 'passes-on-all' | 'reaches-no-mutant' }
  | {
      state: 'unknown';
      code: 'skipped' | 'red' | 'budget' | 'undecided-mutants' | 'unmutated-code' | 'checks-types';
    };

export function judgeChangedTest(trial: TestTrial): ChangedTestVerdict {
  const { unmutated, failedBy, untried, undecided } = trial;
  if (unmutated !== 'passed') return { state: 'unknown', code: unmutated };
  if (failedBy === 'assertion') return { state: 'kills', code: 'assertion' };
  if (failedBy) return { state: 'kills', code: untried > 0 ? 'exceptions-so-far' : 'only-exceptions' };
  if (trial.checksTypes) return { state: 'unknown', code: 'checks-types' };
  if (untried > 0) return { state: 'unknown', code: 'budget' };
  if (undecided > 0) return { state: 'unknown', code: 'undecided-mutants' };
  if (trial.usesUnmutatedCode) return { state: 'unknown', code: 'unmutated-code' };
  return { state: 'kills-nothing', code: trial.reached > 0 ? 'passes-on-all' : 'reaches-no-mutant' };
}
