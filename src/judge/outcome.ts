// Classifies what happened to one test in one run, such as a failed assertion, an exception or a timeout.
import type { ErrorFacts, Frame, RunFacts, TestFacts } from '../model/facts.ts';
import { sameTest, type TestName } from '../model/identity.ts';

/** What happened to one test in one run. Every verdict is built from these. */
export type OutcomeKind =
  | 'passed'
  | 'skipped'
  /** The test failed in its own body, by assertions of test code and nothing else. */
  | 'assertion'
  /** The test's body ran, and threw something other than its own assertion. */
  | 'exception'
  /** The test's body outlasted its timeout, or the watchdog had to end it. */
  | 'timeout'
  /** The test is declared as expected to fail, and did not fail. */
  | 'inverted'
  /** An error that no test caught arose while the test ran. */
  | 'unhandled'
  /** The process died. */
  | 'crashed'
  /** Something before the test's body never ended. */
  | 'stalled'
  | 'hook-failed'
  | 'fixture-failed'
  | 'load-failed'
  /** The file loaded and has no such test. */
  | 'missing'
  | 'unknown';

export interface Outcome {
  kind: OutcomeKind;
  /** The error that decided the outcome. */
  error?: ErrorFacts;
  test?: TestFacts;
}

export interface Rules {
  /** Error names, classes or packages that the project declares to be assertions. */
  assertionErrors: readonly string[];
  /** The files that the variant changes. They are the code under test wherever they lie. */
  underTest: readonly string[];
  /** Whether a file's role is test code, so that an assertion in it is a test's own. */
  isTestCode: (file: string) => boolean;
}

const CRASH = /^(?:Type|Reference|Range|Syntax)Error$/;

/** For a run in which only the test file's own assertions matter, or only whether tests passed. */
export const PLAIN_RULES: Rules = { assertionErrors: [], underTest: [], isTestCode: () => false };

/**
 * Reads one test's outcome from a run. `control` is the same test in a run where it passed:
 * a fixture that it had there and lacks here has failed.
 */
export function outcomeOf(run: RunFacts, name: TestName, rules: Rules, control?: TestFacts): Outcome {
  const loadError = run.errors.find((error) => error.phase === 'load');
  if (loadError) return { kind: 'load-failed', error: loadError };

  const test = run.tests.find((candidate) => sameTest(candidate, name));
  if (!test || test.state === 'interrupted' || test.state === 'not-run') return unfinished(run, test);

  const errors = [...test.errors, ...run.errors];
  const hookError = errors.find((error) => error.phase === 'hook');
  if (hookError) return { kind: 'hook-failed', error: hookError, test };
  if (test.state === 'skipped') return { kind: 'skipped', test };

  const own = test.state === 'passed' ? { kind: 'passed' as const } : failure(run, test, rules, control);
  const unhandled = errors.find((error) => error.phase === 'unhandled');
  if (unhandled && (own.kind === 'passed' || own.kind === 'assertion')) {
    return { kind: 'unhandled', error: unhandled, test };
  }
  // This is not a pass: a plain run ends without the change, and would never end with it.
  if (own.kind === 'passed' && test.lingered && control && !control.lingered)
    return { kind: 'unknown', test };
  return { ...own, test };
}

function unfinished({ ending }: RunFacts, test: TestFacts | undefined): Outcome {
  if (ending.kind === 'finished') return { kind: test ? 'unknown' : 'missing', test };
  if (ending.kind === 'crashed') return { kind: 'crashed', test };
  return { kind: test?.state === 'interrupted' && ending.step === 'body' ? 'timeout' : 'stalled', test };
}

function failure(run: RunFacts, test: TestFacts, rules: Rules, control: TestFacts | undefined): Outcome {
  const [first] = test.errors;
  if (control?.fixtures.some((fixture) => !test.fixtures.includes(fixture))) {
    return { kind: 'fixture-failed', error: first };
  }
  if (test.inverted) return { kind: 'inverted', error: first };
  const other = test.errors.find((error) => !isOwnAssertion(error, run, rules));
  if (!other) return { kind: first ? 'assertion' : 'unknown', error: first };
  if (other.kind === 'timeout' || other.kind === 'unknown') return { kind: other.kind, error: other };
  return { kind: 'exception', error: other };
}

function isOwnAssertion(error: ErrorFacts, run: RunFacts, rules: Rules): boolean {
  const origin = error.frames.find((frame) => frame.owner === 'project');
  const declared = isDeclared(error, rules);
  if (error.kind === 'timeout') return false;
  // A type test asserts that each of its lines type-checks.
  if (error.kind === 'type') return true;
  // The runner's `expect` counts in a helper wherever that lies, unless the code under test called it.
  if (error.kind === 'matcher') {
    const byTest = !origin || origin.file === run.file.file || isTestCode(origin, run, rules);
    return byTest || !error.frames.some((frame) => isUnderTest(frame, rules));
  }
  if (declared || error.byLibrary || error.kind === 'query') return !origin || isTestCode(origin, run, rules);
  if (error.kind !== 'assert') return false;
  // An installed package that asserts is checking an invariant of its own.
  const caller = error.frames.find((frame) => frame.owner !== 'runner');
  return caller?.owner === 'project' && isTestCode(caller, run, rules);
}

/** A declared package's own crash is no assertion. */
function isDeclared({ names, madeIn }: ErrorFacts, { assertionErrors }: Rules): boolean {
  const byPackage = madeIn === undefined || names.some((name) => CRASH.test(name)) ? [] : [madeIn];
  return [...names, ...byPackage].some((name) => assertionErrors.includes(name));
}

function isUnderTest(frame: Frame, rules: Rules): boolean {
  return rules.underTest.includes(frame.file);
}

/** Whether a project frame lies in a test, a set-up file or a helper. */
export function isTestCode(frame: Frame, run: RunFacts, rules: Rules): boolean {
  if (isUnderTest(frame, rules)) return false;
  return frame.file === run.file.file || rules.isTestCode(frame.file);
}
