// Decides what one test file does with one mutant.
import type { Run, RunPlan } from '../model/experiment.ts';
import type { Runaway, RunFacts } from '../model/facts.ts';
import { failureOf, type Failure } from '../model/failure.ts';
import type { Refused } from '../model/guard.ts';
import { among, type TestName } from '../model/identity.ts';
import type { Variant } from '../model/variant.ts';
import { controlFailure, passCounts } from './controls.ts';
import { isGreen, readMutantRun, type MutantReading } from './mutant-reading.ts';
import type { Rules } from './outcome.ts';
import { stepLimits } from './step-limits.ts';
import { judgeBy, type Procedure } from './procedure.ts';
import { usedUnmutated } from './unmutated.ts';

export interface MutantQuestion {
  /** The source file, as `rules.underTest` names it too. */
  file: string;
  rules: Rules;
  /** The tests that fail without any mutant. They kill nothing. */
  red: readonly TestName[];
  /** The mutant as it would be on disk. It is made only when it is needed. */
  exact(): Variant;
  /** Absent where a switch would change what the code does. */
  switched?: Switched;
  start: Way;
}

/** The source with its mutants behind switches. */
export interface Switched {
  variant: Variant;
  /** The number of this mutant. */
  active: number;
  /** How many steps the test file takes without a mutant. It is missing in results that older versions stored. */
  baselineSteps?: number;
  /** Whether a pass behind the switch decides. Not if a transform, such as a type checker, may treat the exact text differently. */
  passIsFinal: boolean;
}

/**
 * How a mutant is run. `switched` is behind its switch if it has one, in a clean process. `exact` is its own
 * text in a clean process, once it is known to pass behind its switch. `fresh` is its own text in a new process.
 */
export type Way = 'switched' | 'exact' | 'fresh';

/** What one test file does with one mutant. The store keeps these. */
export type MutantFileResult =
  | { kind: 'killed'; evidence: 'assertion' | 'exception' | 'load'; test?: TestName; failure?: Failure }
  | { kind: 'timeout'; test?: TestName }
  | { kind: 'passed' }
  | {
      kind: 'error';
      code: 'no-test-ran' | 'flaky' | 'ran-unmutated' | 'cannot-run' | 'blocked' | 'runaway';
      detail?: string;
      refused?: Refused;
      /** For a runaway: the count at which it was stopped. */
      steps?: number;
    };

/** For `unconfirmed`, the caller asks again with `next` as the start, unless another test file kills the mutant. */
export type MutantVerdict = MutantFileResult | { kind: 'unconfirmed'; next: Way };

/** Why a run was cut short and so shows nothing: the guard refused something, or the code ran away. */
type CutShort = { test?: TestName } & ({ refused: Refused } | Runaway);

/** Each test in which a mutant is stopped costs a further run without it. */
const MOST_STOPPED_TESTS = { blocked: 10, runaway: 3 };
const MOST_MESSAGE_CHARACTERS = 300;

export const judgeMutant = judgeBy(function* (question: MutantQuestion): Procedure<MutantVerdict> {
  const stops: CutShort[] = [];
  let [way, isRepeat] = [question.start, false];
  for (;;) {
    const run = yield* runSkippingStoppedTests(question, way, stops);
    const reading = readMutantRun(run.facts, question.red, question.rules);
    const hasFailed = reading.kind === 'failed' || reading.kind === 'endless';
    // The tests that were stopped might have killed it.
    if (stops[0] && (stopIn(run.facts) || !hasFailed)) return errorOf(stops[0]);
    if (reading.kind === 'passed') return passOf(run, question, way);

    if (way === 'fresh' || mayCountInUsedProcess(reading, run)) {
      if (!hasFailed) return { kind: 'error', code: 'no-test-ran' };
      const { finding, control } = yield* controlFailure(
        [run],
        {
          // The control has every switch present and off, in case the switches caused the failure.
          variant: run.plan.tests.active === undefined ? [] : run.plan.variant,
          tests: { upTo: reading.test, skip: run.plan.tests.skip },
          passes: (facts) => isGreen(facts, question.red),
        },
        isRepeat,
      );
      if (finding === 'counts') return killOf(reading);
      const refused = control.facts.effects?.refused;
      if (way === 'fresh' && finding === 'red')
        return { kind: 'error', code: refused ? 'blocked' : 'flaky', refused };
      isRepeat = true;
    }
    way = 'fresh';
  }
});

/**
 * A hang, a crash and a run without tests count only with the exact text in a new process. A test that the
 * runner itself timed out may count at once if its steps were few, since the switches then cost it no time.
 */
function mayCountInUsedProcess(reading: MutantReading, { plan, facts }: Run): boolean {
  if (reading.kind === 'failed') return reading.plain;
  const timedOut = reading.kind === 'endless' && reading.test && facts.ending.kind === 'finished';
  return !!timedOut && plan.tests.steps !== undefined && !facts.tookManySteps;
}

/** Runs the mutant, and again without each test in which it is stopped. Adds each stop to `stops`. */
function* runSkippingStoppedTests(question: MutantQuestion, way: Way, stops: CutShort[]): Procedure<Run> {
  for (;;) {
    const run = yield mutatedPlan(question, way, stops);
    const stop = stopIn(run.facts);
    if (!stop) return run;
    stops.push(stop);
    const othersRemain = stop.test && !run.facts.tests.every(among(stops.flatMap(({ test }) => test ?? [])));
    if (!othersRemain || stops.length > MOST_STOPPED_TESTS[errorOf(stop).code]) return run;
  }
}

function stopIn({ effects, runaway }: RunFacts): CutShort | undefined {
  return effects?.refused ? { refused: effects.refused, test: effects.refused.test } : runaway;
}

function errorOf(stop: CutShort): MutantFileResult & { code: keyof typeof MOST_STOPPED_TESTS } {
  return 'refused' in stop
    ? { kind: 'error', code: 'blocked', refused: stop.refused }
    : { kind: 'error', code: 'runaway', steps: stop.steps };
}

function mutatedPlan(question: MutantQuestion, way: Way, stops: readonly CutShort[]): RunPlan {
  const switched = way === 'switched' ? question.switched : undefined;
  const hasRunAway = stops.some((stop) => 'steps' in stop);
  return {
    purpose: 'changed',
    variant: switched?.variant ?? question.exact(),
    tests: {
      active: switched?.active,
      steps:
        switched?.baselineSteps === undefined ? undefined : stepLimits(switched.baselineSteps, hasRunAway),
      skip: stops.flatMap(({ test }) => test ?? []),
      bail: { except: question.red },
    },
    process: way === 'fresh' ? 'fresh' : 'clean',
  };
}

function passOf(run: Run, { file, switched }: MutantQuestion, way: Way): MutantVerdict {
  const { active } = run.plan.tests;
  if (!passCounts(run, way === 'exact' || hasExecuted(run.facts, active)))
    return { kind: 'unconfirmed', next: 'fresh' };
  if (active !== undefined && !switched?.passIsFinal) return { kind: 'unconfirmed', next: 'exact' };
  return usedUnmutated(file, run.facts.inputs)
    ? { kind: 'error', code: 'ran-unmutated' }
    : { kind: 'passed' };
}

function hasExecuted({ tests, reachedOutsideTests = [] }: RunFacts, mutant: number | undefined): boolean {
  const reached = [reachedOutsideTests, ...tests.map((test) => test.reached)];
  return mutant !== undefined && reached.some((probes) => probes.includes(mutant));
}

function killOf(reading: MutantReading & { kind: 'failed' | 'endless' }): MutantFileResult {
  if (reading.kind === 'endless') return { kind: 'timeout', test: reading.test };
  const { evidence, test, error } = reading;
  // The line and column are left out, because switches shift them.
  const failure = error && { message: failureOf(error).message.slice(0, MOST_MESSAGE_CHARACTERS) };
  return { kind: 'killed', evidence, test, failure };
}
