// Made-up facts of a run, for the pure judges.
import type { Rules } from '../../src/judge/outcome.ts';
import type { ErrorFacts, RunFacts, TestFacts } from '../../src/model/facts.ts';
import type { TestName } from '../../src/model/identity.ts';
import { emptyInputs } from '../../src/model/inputs.ts';

export const [SOURCE, TEST_FILE] = ['src/fee.js', 'test/fee.test.js'];
export const NAME: TestName = { name: ['charges'], occurrence: 1 };
export const RULES: Rules = {
  assertionErrors: ['Violation'],
  underTest: [SOURCE],
  isTestCode: (file) => file.startsWith('test/'),
};

/** A finished run whose one test reached probe 1 and passed. */
export function runOf(test: Partial<TestFacts> = {}, run: Partial<RunFacts> = {}): RunFacts {
  return {
    file: { workspace: '.', project: '', file: TEST_FILE },
    ending: { kind: 'finished' },
    tests: [
      {
        ...NAME,
        state: 'passed',
        errors: [],
        inverted: false,
        fixtures: [],
        reached: [1],
        durationMs: 10,
        ...test,
      },
    ],
    errors: [],
    applied: [SOURCE],
    setupFiles: [],
    inputs: emptyInputs(),
    runInProcess: 1,
    durationMs: 20,
    ...run,
  };
}

export function failing(...errors: ErrorFacts[]): RunFacts {
  return runOf({ state: 'failed', errors });
}

/** A failed matcher in a test's body. */
export function errorIn(file: string, error: Partial<ErrorFacts> = {}): ErrorFacts {
  const frames = [{ owner: 'project' as const, file, line: 1, column: 1 }];
  return { kind: 'matcher', phase: 'body', names: ['Error'], message: '', frames, ...error };
}
