// All the runs of one test file on the fix and on the old code, and what they say of each test.
import type { RunFacts, TestFacts } from '../model/facts.ts';
import type { TestName } from '../model/identity.ts';
import { runFor, type Attempt } from './fix-attempt.ts';
import { readOldRun, type Doubt, type FixFacts, type OldCode, type Reading } from './fix.ts';
import { outcomeOf, type Outcome, type Rules } from './outcome.ts';

export type OldArm = 'base' | 'bridge';

/** An attempt, with the tests that it was made for. */
export interface AttemptFor {
  attempt: Attempt;
  tests: readonly TestFacts[];
}

/** The attempts in the base arm or on the bridge, or why the file cannot be run there. */
export type OldRuns = { code: OldCode; attempts: readonly AttemptFor[] } | { doubt: Doubt; detail?: string };

/** The runs so far. Each stage of `verify` returns a new `FixEvidence`, and never changes the one it got. */
export interface FixEvidence {
  rules: Rules;
  /** The first run on the fix. */
  first: RunFacts;
  /** The tests of the file, as the fix declares them. */
  tests: readonly TestFacts[];
  /** The tests that passed in the first attempt on the fix. */
  green: readonly TestFacts[];
  /** The tests that stopped the process on the fix, or never got their turn. Later runs leave them out. */
  stopped: readonly TestFacts[];
  fix: readonly AttemptFor[];
  base?: OldRuns;
  bridge?: OldRuns;
  /** The tests that are judged on the bridge instead of the base. */
  bridged: ReadonlySet<TestFacts>;
  /** Failures that were repeated without the other tests, and must pass on the fix in the same way. */
  alone: readonly AttemptFor[];
  /** By test: its outcome on the fix without the tests before it that stopped the process on the old code. */
  withoutStopped: ReadonlyMap<TestFacts, Outcome>;
}

export function outcomeIn(attempt: Attempt, test: TestName, rules: Rules): Outcome {
  return outcomeOf(runFor(attempt, test).facts, test, rules);
}

export function attemptsIn(old: OldRuns | undefined): readonly AttemptFor[] {
  return old && 'attempts' in old ? old.attempts : [];
}

export function readingsOf(evidence: FixEvidence, arm: OldArm, test: TestFacts): Reading[] {
  const old = evidence[arm];
  if (!old || !evidence.green.includes(test)) return [];
  if ('doubt' in old) return [{ kind: 'doubt', ...old }];
  return old.attempts
    .filter(({ tests }) => tests.includes(test))
    .map(({ attempt }) => readOldRun(runFor(attempt, test).facts, test, evidence.rules, old.code));
}

export function armOf({ bridged }: FixEvidence, test: TestFacts): OldArm {
  return bridged.has(test) ? 'bridge' : 'base';
}

/** The tests that are judged in an arm and have failed in every run there. */
export function failingIn(evidence: FixEvidence, arm: OldArm): TestFacts[] {
  return evidence.green.filter((test) => {
    const readings = armOf(evidence, test) === arm ? readingsOf(evidence, arm, test) : [];
    return readings.length > 0 && readings.every(({ kind }) => kind === 'failed');
  });
}

export function factsOf(evidence: FixEvidence, test: TestFacts): FixFacts {
  return {
    fix: evidence.fix
      .filter(({ tests }) => tests.includes(test))
      .map(({ attempt }) => outcomeIn(attempt, test, evidence.rules)),
    base: readingsOf(evidence, 'base', test),
    bridge: readingsOf(evidence, 'bridge', test),
    bridged: evidence.bridged.has(test),
    withoutStopped: evidence.withoutStopped.get(test),
  };
}
