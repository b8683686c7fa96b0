// The one rule of controls: whether a failure or a pass is the work of the change, and not of an earlier run.
import type { Run, RunPlan } from '../model/experiment.ts';
import type { RunFacts } from '../model/facts.ts';
import type { Procedure } from './procedure.ts';

/** The unmutated run that should pass where the changed code failed. */
export interface Control extends Pick<RunPlan, 'arm' | 'variant' | 'tests'> {
  passes: (facts: RunFacts) => boolean;
}

export interface Controlled {
  /**
   * `counts`: the failure is the change's own. `repeat`: an earlier run may explain it, so the
   * change must be run again in a new process. `red`: the tests fail without the change too.
   */
  finding: 'counts' | 'repeat' | 'red';
  /** The last control that was run. */
  control: Run;
}

export function hadNewProcess({ facts }: Run): boolean {
  return facts.runInProcess === 1;
}

/**
 * A pass shows that the tests miss a change only where no earlier run can have left the right answer. That is
 * so in a new process, and in one that was shown to be clean if the changed code was seen to execute there.
 */
export function passCounts(run: Run, sawChangeExecute = false): boolean {
  return hadNewProcess(run) || (run.plan.process === 'clean' && sawChangeExecute);
}

/**
 * Runs the control after one or more failing runs of a change. `isRepeat` says that those
 * runs were made because an earlier call answered `repeat`, and so came after a control.
 */
export function* controlFailure(
  failures: readonly Run[],
  wanted: Control,
  isRepeat = false,
): Procedure<Controlled> {
  const failedInNewProcess = failures.some(hadNewProcess);
  let control = yield* runControl(wanted, 'same');
  if (!wanted.passes(control.facts)) {
    if (!failedInNewProcess) return { finding: 'repeat', control };
    // What the change left in the process may have failed the control.
    if (!hadNewProcess(control)) control = yield* runControl(wanted, 'fresh');
    if (!wanted.passes(control.facts)) return { finding: 'red', control };
  }
  // Only a control in the same process shows that this process was fit to pass.
  const processIsRuledOut =
    failedInNewProcess || failures.every(({ process }) => process === control.process);
  // A database or another program may still hold what another change left, since the guard cannot undo that.
  const outsideStateIsRuledOut =
    isRepeat ||
    failures.some(({ facts, followsUnmutated }) => followsUnmutated || !facts.effects?.usesOutsideState);
  return { finding: processIsRuledOut && outsideStateIsRuledOut ? 'counts' : 'repeat', control };
}

/** A control stops after the failing test, unless that fails an `afterAll` which counts on the later tests. */
function* runControl({ passes, ...plan }: Control, process: 'same' | 'fresh'): Procedure<Run> {
  const control = yield { ...plan, purpose: 'control', process };
  const hookFailed = control.facts.tests.some(({ errors }) => errors.some(({ phase }) => phase === 'hook'));
  if (!plan.tests.upTo || !hookFailed || passes(control.facts)) return control;
  return yield { ...plan, tests: { skip: plan.tests.skip }, purpose: 'control', process };
}
