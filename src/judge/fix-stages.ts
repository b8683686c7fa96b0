// Chooses the runs that `verify` makes of one test file. Each stage is a judge whose verdict is the evidence so far.
// The caller takes all files through one stage before the next, so that no two arms run at once.
import type { Choice } from '../model/choice.ts';
import type { RunFacts, TestFacts } from '../model/facts.ts';
import { bareName, type TestName } from '../model/identity.ts';
import { controlFailure, hadNewProcess } from './controls.ts';
import { attempt, runFor, skippedIn } from './fix-attempt.ts';
import {
  armOf,
  attemptsIn,
  failingIn,
  outcomeIn,
  readingsOf,
  type AttemptFor,
  type FixEvidence,
  type OldArm,
} from './fix-evidence.ts';
import { outcomeOf, type Rules } from './outcome.ts';
import { judgeBy, type Procedure } from './procedure.ts';

const OLD_ARMS: readonly OldArm[] = ['base', 'bridge'];

/** Leaving tests out may cost further runs, so it must save more than this. */
const WORTH_SKIPPING_MS = 250;

export const runOnFix = judgeBy(function* (rules: Rules): Procedure<FixEvidence> {
  const runs = yield* attempt({ purpose: 'baseline', arm: 'fix', tests: { lines: true } });
  const first = runs[0].facts;
  // A test that got its turn only in a later run has its facts there.
  const tests = first.tests.map((test) => ({
    ...test,
    ...outcomeIn(runs, test, rules).test,
    line: test.line,
  }));
  return {
    rules,
    first,
    tests,
    green: tests.filter((test) => outcomeIn(runs, test, rules).kind === 'passed'),
    stopped: tests.filter(({ state }) => state === 'interrupted' || state === 'not-run'),
    fix: [{ attempt: runs, tests }],
    bridged: new Set(),
    alone: [],
    withoutStopped: new Map(),
  };
});

/** Runs the whole file on the old code, `times` times. */
export const runOnOldCode = judgeBy(function* (question: {
  evidence: FixEvidence;
  arm: OldArm;
  times: number;
}) {
  let { evidence } = question;
  for (let done = 0; done < question.times; done++)
    evidence = yield* runIn(evidence, question.arm, evidence.green, {});
  return evidence;
});

/** Repeats what failed in one arm, without the tests before it if those are slow. */
export const confirmFailures = judgeBy(function* ({ evidence, arm }: { evidence: FixEvidence; arm: OldArm }) {
  const failing = failingIn(evidence, arm);
  const others = evidence.tests.filter((test) => !failing.includes(test));
  const last = evidence.tests.findLastIndex((test) => failing.includes(test));
  const saved = others.filter((test) => evidence.tests.indexOf(test) < last);
  if (saved.reduce((sum, test) => sum + test.durationMs, 0) <= WORTH_SKIPPING_MS)
    return yield* confirmInPlace(evidence, [arm]);

  const alone = yield* runIn(evidence, arm, failing, { upTo: lastOf(failing), skip: others.map(bareName) });
  const waysOf = (test: TestFacts): unknown[] =>
    readingsOf(alone, arm, test).map((reading) => reading.kind === 'failed' && reading.evidence);
  if (failing.every((test) => new Set(waysOf(test)).size === 1))
    return { ...alone, alone: [...alone.alone, ...attemptsIn(alone[arm]).slice(-1)] };
  // The run that is set aside may have been a flaky test's one pass, so two more are needed.
  return yield* confirmInPlace(evidence, [arm, arm]);
});

export interface ControlQuestion {
  evidence: FixEvidence;
  /** How often each arm runs the whole file. */
  times: number;
  /** Other files ran beside the first run, and may have made a test red. */
  crowded: boolean;
}

/** Runs the fix again, since a test that fails whenever it has run before would look like a catch. */
export const controlOnFix = judgeBy(function* (question: ControlQuestion): Procedure<FixEvidence> {
  let { evidence } = question;
  const failing = OLD_ARMS.flatMap((arm) => failingIn(evidence, arm));
  let open = evidence.tests.filter(
    (test) => failing.includes(test) || (question.crowded && test.state === 'failed'),
  );
  for (const { attempt: alone, tests } of question.evidence.alone) {
    const { counts } = yield* control(evidence, tests, skippedIn(alone[0]));
    if (counts) open = open.filter((test) => !tests.includes(test));
    // These tests may have failed only because the others were left out, so repeat them with the whole file.
    else evidence = yield* confirmInPlace(evidence, OLD_ARMS);
  }
  if (question.times === 1 && open.length > 0) {
    let controlled = yield* control(evidence, open, evidence.stopped);
    if (controlled.neededNewProcess) {
      // The process that was kept for the control may have held something, such as a port, that the old code lacked.
      evidence = yield* confirmInPlace(evidence, OLD_ARMS);
      controlled = yield* control(evidence, open, evidence.stopped);
    }
    evidence = { ...evidence, fix: [...evidence.fix, controlled.run] };
  }
  const wanted = evidence.tests.filter((test) => !evidence.stopped.includes(test));
  for (let done = 1; done < question.times; done++) {
    const again = yield* attempt({
      purpose: 'control',
      arm: 'fix',
      tests: { skip: evidence.stopped.map(bareName) },
    });
    evidence = { ...evidence, fix: [...evidence.fix, { attempt: again, tests: wanted }] };
  }
  return yield* controlWithoutStopped(evidence, failing);
});

function* control(
  evidence: FixEvidence,
  tests: readonly TestFacts[],
  skip: readonly TestName[],
): Procedure<{ counts: boolean; neededNewProcess: boolean; run: AttemptFor }> {
  const passes = (facts: RunFacts): boolean =>
    tests.every((test) => outcomeOf(facts, test, evidence.rules).kind === 'passed');
  // A test that was red beside other files has only its run on the fix.
  const attempts = [...evidence.fix, ...OLD_ARMS.flatMap((arm) => attemptsIn(evidence[arm]))];
  const { finding, control: run } = yield* controlFailure(
    attempts.flatMap((one) => one.attempt).filter(hadNewProcess),
    { arm: 'fix', variant: [], tests: { upTo: lastOf(tests), skip: skip.map(bareName) }, passes },
  );
  const counts = finding === 'counts';
  return { counts, neededNewProcess: counts && run.plan.process === 'fresh', run: { attempt: [run], tests } };
}

/** A test may fail on the old code only because one that it builds on had to be left out there. */
function* controlWithoutStopped(
  evidence: FixEvidence,
  failing: readonly TestFacts[],
): Procedure<FixEvidence> {
  const stoppedBefore = (test: TestFacts): readonly TestName[] => {
    const [first] = attemptsIn(evidence[armOf(evidence, test)]);
    return first ? skippedIn(runFor(first.attempt, test)) : [];
  };
  const withoutStopped = new Map(evidence.withoutStopped);
  for (const skip of new Set(failing.map(stoppedBefore).filter(({ length }) => length > 0))) {
    const tests = evidence.tests.filter((test) => failing.includes(test) && stoppedBefore(test) === skip);
    const runs = yield* attempt({ purpose: 'control', arm: 'fix', tests: { upTo: lastOf(tests), skip } });
    for (const test of tests) withoutStopped.set(test, outcomeIn(runs, test, evidence.rules));
  }
  return { ...evidence, withoutStopped };
}

function* confirmInPlace(given: FixEvidence, arms: readonly OldArm[]): Procedure<FixEvidence> {
  let evidence = given;
  for (const arm of arms) {
    const failing = failingIn(evidence, arm);
    evidence = yield* runIn(evidence, arm, failing, { upTo: lastOf(failing) });
  }
  return evidence;
}

function* runIn(
  evidence: FixEvidence,
  arm: OldArm,
  tests: readonly TestFacts[],
  choice: Choice,
): Procedure<FixEvidence> {
  const old = evidence[arm];
  if (!old || 'doubt' in old || tests.length === 0) return evidence;
  const purpose = old.attempts.length === 0 ? 'changed' : 'confirm';
  const runs = yield* attempt({ purpose, arm, tests: { skip: evidence.stopped.map(bareName), ...choice } });
  return { ...evidence, [arm]: { ...old, attempts: [...old.attempts, { attempt: runs, tests }] } };
}

function lastOf(tests: readonly TestFacts[]): TestName | undefined {
  const last = tests.at(-1);
  return last && bareName(last);
}
