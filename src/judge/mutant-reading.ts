// Reads one run with a mutant as a pass, a failure, a hang or no evidence. `mutant.ts` decides whether that
// counts.
import type { ErrorFacts, RunFacts, TestFacts } from '../model/facts.ts';
import { among, type TestName } from '../model/identity.ts';
import { outcomeOf, PLAIN_RULES, type OutcomeKind, type Rules } from './outcome.ts';

/** What one run with a mutant says. */
export type MutantReading =
  | { kind: 'passed' }
  /** `plain` is false for a failure that may have harmed the process, or have come from an earlier run in it. */
  | {
      kind: 'failed';
      evidence: 'assertion' | 'exception' | 'load';
      plain: boolean;
      test?: TestName;
      error?: ErrorFacts;
    }
  | { kind: 'endless'; test?: TestName }
  /** No test ran, or none loaded the mutant. */
  | { kind: 'no-evidence' };

const PLAIN: readonly OutcomeKind[] = ['assertion', 'exception', 'hook-failed', 'fixture-failed', 'inverted'];

/** Reads a run. The tests that are `red` without the mutant kill nothing. Pure. */
export function readMutantRun(run: RunFacts, red: readonly TestName[], rules: Rules): MutantReading {
  const { ending, errors, tests } = run;
  const [isRed, isApplied] = [among(red), rules.underTest.every((file) => run.applied.includes(file))];
  const loadError = errors.find(({ phase }) => phase === 'load');
  if (loadError) return { kind: 'failed', evidence: 'load', plain: isApplied, error: loadError };

  const isSuspect = (test: TestFacts): boolean =>
    test.state === 'failed' || test.state === 'interrupted' || test.errors.length > 0;
  const suspect = tests.find((test) => isSuspect(test) && !isRed(test));
  if (suspect) {
    const { kind, error } = outcomeOf(run, suspect, rules);
    const test = { name: suspect.name, occurrence: suspect.occurrence };
    if (kind === 'timeout' || kind === 'stalled') return { kind: 'endless', test };
    return {
      kind: 'failed',
      evidence: kind === 'assertion' ? kind : 'exception',
      plain: PLAIN.includes(kind),
      test,
      error,
    };
  }
  if (ending.kind === 'hung' || tests.some(({ lingered }) => lingered)) return { kind: 'endless' };
  if (ending.kind === 'crashed')
    return { kind: 'failed', evidence: ending.step === 'load' ? 'load' : 'exception', plain: false };
  if (errors.length > 0) return { kind: 'failed', evidence: 'exception', plain: false, error: errors[0] };
  return isApplied && tests.some(({ state }) => state === 'passed')
    ? { kind: 'passed' }
    : { kind: 'no-evidence' };
}

/** Whether an unmutated run passed, apart from the tests that are known to be `red`. */
export function isGreen(run: RunFacts, red: readonly TestName[]): boolean {
  return !run.effects?.refused && readMutantRun(run, red, PLAIN_RULES).kind === 'passed';
}
