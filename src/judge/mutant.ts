// Decides what one test file does with one mutant.
import type { Run, RunPlan } from '../model/experiment.ts';
import { failureOf, type Failure } from '../model/failure.ts';
import type { Refused } from '../model/guard.ts';
import { among, type TestName } from '../model/identity.ts';
import type { Variant } from '../model/variant.ts';
import { controlFailure, passCounts } from './controls.ts';
import { isGreen, readMutantRun, type MutantReading } from './mutant-reading.ts';
import type { Rules } from './outcome.ts';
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
  /** The source with its mutants behind switches, and the number of this one. Absent where that is not sound. */
  switched?: { variant: Variant; active: number };
  /** Begin with the exact text in a new process. */
  startsFresh: boolean;
}

/** What one test file does with one mutant. The store keeps these. */
export type MutantFileResult =
  | { kind: 'killed'; evidence: 'assertion' | 'exception' | 'load'; test?: TestName; failure?: Failure }
  | { kind: 'timeout'; test?: TestName }
  | { kind: 'passed' }
  | {
      kind: 'error';
      code: 'no-test-ran' | 'flaky' | 'ran-unmutated' | 'cannot-run' | 'blocked';
      detail?: string;
      refused?: Refused;
    };

/** `unconfirmed` is a pass in a used process. The caller asks again with `startsFresh`, unless another file kills the mutant. */
export type MutantVerdict = MutantFileResult | { kind: 'unconfirmed' };

/** Each test in which the guard blocks a mutant costs a further run without it. */
const MOST_BLOCKED_TESTS = 10;
const MOST_MESSAGE_CHARACTERS = 300;

export const judgeMutant = judgeBy(function* (question: MutantQuestion): Procedure<MutantVerdict> {
  const blocked: Refused[] = [];
  let [isFresh, isRepeat] = [question.startsFresh, false];
  for (;;) {
    const run = yield* runUnblocked(question, isFresh, blocked);
    const reading = readMutantRun(run.facts, question.red, question.rules);
    const hasFailed = reading.kind === 'failed' || reading.kind === 'endless';
    // The tests that were blocked might have killed it.
    if (run.facts.effects?.refused || (!hasFailed && blocked.length > 0))
      return { kind: 'error', code: 'blocked', refused: blocked[0] };
    if (reading.kind === 'passed') return passOf(run, question);

    // A hang, a crash and a run without tests count only with the exact text and the tests' own timeouts.
    if (isFresh || (reading.kind === 'failed' && reading.plain)) {
      if (!hasFailed) return { kind: 'error', code: 'no-test-ran' };
      const { finding, control } = yield* controlFailure(
        [run],
        {
          // The switches must be shown harmless too.
          variant: run.plan.tests.active === undefined ? [] : run.plan.variant,
          tests: { upTo: reading.test, skip: run.plan.tests.skip },
          passes: (facts) => isGreen(facts, question.red),
        },
        isRepeat,
      );
      if (finding === 'counts') return killOf(reading);
      const refused = control.facts.effects?.refused;
      if (isFresh && finding === 'red')
        return { kind: 'error', code: refused ? 'blocked' : 'flaky', refused };
      isRepeat = true;
    }
    isFresh = true;
  }
});

/** Runs the mutant, and again without each test in which the guard blocks it. Adds those refusals to `blocked`. */
function* runUnblocked(question: MutantQuestion, isFresh: boolean, blocked: Refused[]): Procedure<Run> {
  for (;;) {
    const skip = blocked.flatMap(({ test }) => test ?? []);
    const run = yield mutatedPlan(question, isFresh, skip);
    const refused = run.facts.effects?.refused;
    if (!refused) return run;
    blocked.push(refused);
    const isBlockedOrSkipped = among([...skip, ...(refused.test ? [refused.test] : [])]);
    const othersRemain = !run.facts.tests.every(isBlockedOrSkipped);
    if (!refused.test || !othersRemain || blocked.length > MOST_BLOCKED_TESTS) return run;
  }
}

function mutatedPlan(question: MutantQuestion, isFresh: boolean, skip: TestName[]): RunPlan {
  const switched = isFresh ? undefined : question.switched;
  return {
    purpose: 'changed',
    variant: switched?.variant ?? question.exact(),
    tests: { active: switched?.active, skip, bail: { except: question.red } },
    process: isFresh ? 'fresh' : 'any',
  };
}

function passOf(run: Run, { file }: MutantQuestion): MutantVerdict {
  if (!passCounts(run)) return { kind: 'unconfirmed' };
  return usedUnmutated(file, run.facts.inputs)
    ? { kind: 'error', code: 'ran-unmutated' }
    : { kind: 'passed' };
}

function killOf(reading: MutantReading & { kind: 'failed' | 'endless' }): MutantFileResult {
  if (reading.kind === 'endless') return { kind: 'timeout', test: reading.test };
  const { evidence, test, error } = reading;
  // The place is left out, since code behind a switch is not at its own place.
  const failure = error && { message: failureOf(error).message.slice(0, MOST_MESSAGE_CHARACTERS) };
  return { kind: 'killed', evidence, test, failure };
}
