// Decides whether one test catches a fix: it must pass on the fix, and fail on the old code for a reason that
// counts.
import type { ErrorFacts, Frame, RunFacts, TestFacts } from '../model/facts.ts';
import { isTestCode, outcomeOf, type Outcome, type OutcomeKind, type Rules } from './outcome.ts';

export const TEST_VERDICTS = ['caught', 'flaky', 'inconclusive', 'non-discriminating', 'skipped'] as const;

export type TestVerdict = (typeof TEST_VERDICTS)[number];

/** The ways in which a test can fail on the old code, the strongest evidence first. */
export const EVIDENCE = ['assertion', 'type', 'exception', 'hang'] as const;

export type Evidence = (typeof EVIDENCE)[number];

/** Why a run on the old code says nothing. */
export type Doubt =
  | 'base-not-loaded'
  | 'base-not-collected'
  | 'base-skipped'
  | 'base-hook-failed'
  | 'base-crashed'
  | 'base-unhandled'
  | 'base-unclear'
  | 'thrown-by-test'
  | 'thrown-by-new-code'
  | 'parameters-altered'
  | 'not-quick';

export type TestReasonCode =
  | Doubt
  | Evidence
  | 'passes-on-both'
  | 'skipped'
  | 'red-on-fix'
  | 'flaky-on-fix'
  | 'flaky-on-base'
  | 'needs-stopped-test'
  | 'passes-on-bridge'
  | 'not-bridgeable'
  | 'not-strict'
  | 'not-fetched'
  | 'identity-unproven';

/** What one run on the old code says of one test. */
export type Reading =
  | { kind: 'passed' }
  | { kind: 'failed'; evidence: Evidence; error?: ErrorFacts }
  | { kind: 'doubt'; doubt: Doubt; error?: ErrorFacts; detail?: string };

/** What the judge needs to know of the code that a run used. */
export interface OldCode {
  /** Whether a frame lies in what the bridge added. */
  isAdded(frame: Frame): boolean;
  /** The name of the function at a frame, if the change altered its parameters. */
  alteredFunction(frame: Frame): string | undefined;
}

/** All that is known of one test, as one launch runs it. */
export interface FixFacts {
  fix: readonly Outcome[];
  base: readonly Reading[];
  /** Empty if the bridge was not needed. */
  bridge: readonly Reading[];
  /** The test is to be judged on the bridge. */
  bridged: boolean;
  /**
   * The test's outcome on the fix when the earlier tests that stopped the process on the base are left
   * out.
   */
  withoutStopped?: Outcome;
  /** A method that the test calls, that the base lacks and that no bridge can add. */
  unbridgeable?: string;
  /** Why it is not certain that the run used the intended code. */
  identityDoubt?: string;
  /** A file that a run wanted and the clone lacks. `alike` if the fix and the old code wanted the same content. */
  unfetched?: { file: string; alike: boolean };
}

export interface TestJudgement {
  verdict: TestVerdict;
  code: TestReasonCode;
  evidence?: Evidence;
  bridged: boolean;
  error?: ErrorFacts;
  detail?: string;
}

/** A test that needs more than this part of its timeout on the fix may time out by chance. */
const QUICK_FACTOR = 3;

const DOUBTS: Record<Exclude<OutcomeKind, 'passed' | 'assertion' | 'exception' | 'timeout'>, Doubt> = {
  'load-failed': 'base-not-loaded',
  missing: 'base-not-collected',
  skipped: 'base-skipped',
  'hook-failed': 'base-hook-failed',
  'fixture-failed': 'base-hook-failed',
  stalled: 'base-hook-failed',
  crashed: 'base-crashed',
  unhandled: 'base-unhandled',
  inverted: 'base-unclear',
  unknown: 'base-unclear',
};

/** Reads a run on the old code. `onFix` is the same test where it passed. */
export function readOldRun(run: RunFacts, onFix: TestFacts, rules: Rules, code: OldCode): Reading {
  const { kind, error, test } = outcomeOf(run, onFix, rules, onFix);
  switch (kind) {
    case 'passed':
      return { kind };
    case 'assertion':
      return { kind: 'failed', evidence: error?.kind === 'type' ? 'type' : 'assertion', error };
    case 'exception':
      return readException(run, error, rules, code);
    case 'timeout': {
      const quick =
        test?.state === 'interrupted' || (test?.durationMs ?? 0) >= QUICK_FACTOR * onFix.durationMs;
      return quick
        ? { kind: 'failed', evidence: 'hang', error }
        : { kind: 'doubt', doubt: 'not-quick', error };
    }
    default: {
      const unloaded = run.ending.kind !== 'finished' && run.ending.step === 'load';
      return { kind: 'doubt', doubt: unloaded ? 'base-not-loaded' : DOUBTS[kind], error };
    }
  }
}

function readException(run: RunFacts, error: ErrorFacts | undefined, rules: Rules, code: OldCode): Reading {
  const frames = error?.frames.filter(({ owner }) => owner === 'project') ?? [];
  const [origin] = frames;
  if (!origin) return { kind: 'doubt', doubt: 'base-unclear', error };
  if (isTestCode(origin, run, rules)) return { kind: 'doubt', doubt: 'thrown-by-test', error };
  if (code.isAdded(origin)) return { kind: 'doubt', doubt: 'thrown-by-new-code', error };
  const detail = frames
    .filter((frame) => !isTestCode(frame, run, rules))
    .map((frame) => code.alteredFunction(frame))
    .find((name) => name !== undefined);
  if (detail !== undefined) return { kind: 'doubt', doubt: 'parameters-altered', error, detail };
  return { kind: 'failed', evidence: 'exception', error };
}

/** The table of verdicts for one test. */
export function judgeFix(facts: FixFacts, strict: boolean): TestJudgement {
  const onFix = judgeOnFix(facts.fix);
  if (onFix?.verdict === 'skipped') return onFix;
  if (facts.identityDoubt !== undefined)
    return {
      verdict: 'inconclusive',
      code: 'identity-unproven',
      bridged: false,
      detail: facts.identityDoubt,
    };
  if (facts.unfetched && (onFix?.code === 'red-on-fix' || !facts.unfetched.alike))
    return { verdict: 'inconclusive', code: 'not-fetched', bridged: false, detail: facts.unfetched.file };
  if (onFix) return onFix;
  if (facts.unbridgeable !== undefined)
    return { verdict: 'inconclusive', code: 'not-bridgeable', bridged: false, detail: facts.unbridgeable };

  const judged = judgeOnOldCode(facts.bridged ? facts.bridge : facts.base, facts.bridged);
  if (judged.verdict !== 'caught') return judged;
  const withheld = (code: TestReasonCode, bridged = facts.bridged): TestJudgement => ({
    verdict: 'inconclusive',
    code,
    bridged,
    error: judged.error,
  });
  // A pass on the bridge shows that the test failed on the base only because it, or an earlier test, needs
  // new code.
  if (facts.bridge.some(({ kind }) => kind === 'passed')) return withheld('passes-on-bridge', true);
  if (facts.withoutStopped && facts.withoutStopped.kind !== 'passed') return withheld('needs-stopped-test');
  return strict && (facts.bridged || judged.evidence !== 'assertion') ? withheld('not-strict') : judged;
}

/** The verdict on a test that did not pass in every run on the fix. Undefined if it always passed. */
function judgeOnFix(outcomes: readonly Outcome[]): TestJudgement | undefined {
  const other = outcomes.find(({ kind }) => kind !== 'passed');
  if (!other) return undefined;
  const { error } = other;
  if (outcomes.every(({ kind }) => kind === 'skipped'))
    return { verdict: 'skipped', code: 'skipped', bridged: false };
  // The test is not called flaky for a name that differs from run to run, or for another test's error.
  const disagree =
    outcomes.some(({ kind }) => kind === 'passed') && !['missing', 'unhandled'].includes(other.kind);
  if (disagree) return { verdict: 'flaky', code: 'flaky-on-fix', bridged: false, error };
  return { verdict: 'inconclusive', code: 'red-on-fix', bridged: false, error, detail: other.kind };
}

function judgeOnOldCode(readings: readonly Reading[], bridged: boolean): TestJudgement {
  const failures = readings.filter((reading) => reading.kind === 'failed');
  const doubt = readings.find((reading) => reading.kind === 'doubt');
  const passed = readings.some(({ kind }) => kind === 'passed');
  const error = failures[0]?.error ?? doubt?.error;
  if (passed && (failures.length > 0 || doubt?.error))
    return { verdict: 'flaky', code: 'flaky-on-base', bridged, error };
  if (doubt)
    return { verdict: 'inconclusive', code: doubt.doubt, bridged, error: doubt.error, detail: doubt.detail };
  if (passed && bridged) return { verdict: 'inconclusive', code: 'passes-on-bridge', bridged };
  if (passed) return { verdict: 'non-discriminating', code: 'passes-on-both', bridged };

  const evidence = EVIDENCE.findLast((kind) => failures.some((failure) => failure.evidence === kind));
  if (!evidence || failures.length < 2)
    return { verdict: 'inconclusive', code: 'base-unclear', bridged, error };
  const decisive = failures.find((failure) => failure.evidence === evidence);
  return { verdict: 'caught', code: evidence, evidence, bridged, error: decisive?.error };
}
