// Decides whether one test file holds one hunk of a fix: whether a test fails when that hunk alone is undone.
import type { ArmName } from '../model/experiment.ts';
import type { RunFacts, TestFacts } from '../model/facts.ts';
import type { Refused } from '../model/guard.ts';
import { bareName, type TestName } from '../model/identity.ts';
import type { Variant } from '../model/variant.ts';
import { controlFailure } from './controls.ts';
import { outcomeOf, type OutcomeKind, type Rules } from './outcome.ts';
import { judgeBy, type Procedure } from './procedure.ts';

export interface HunkQuestion {
  /** A run of the test file on the fix. */
  baseline: RunFacts;
  rules: Rules;
  /** Where the hunk is undone: in memory on the fix, or on disk in an arm of its own. */
  undone: { arm: ArmName; variant: Variant };
}

export type HunkVerdict =
  | { state: 'held'; reason: 'failed'; test: TestName }
  | { state: 'loose'; reason: 'passed' }
  | { state: 'unknown'; reason: 'not-loaded' | 'flaky' | 'blocked'; refused?: Refused };

const NO_FAILURE = new Set<OutcomeKind>(['passed', 'skipped', 'missing', 'load-failed']);

export const judgeHunk = judgeBy(function* (question: HunkQuestion): Procedure<HunkVerdict> {
  const { baseline, rules, undone } = question;
  const passes = (facts: RunFacts, test: TestFacts): boolean =>
    !facts.effects?.refused && outcomeOf(facts, test, rules).kind === 'passed';
  const fails = (facts: RunFacts, test: TestFacts): boolean =>
    !NO_FAILURE.has(outcomeOf(facts, test, rules, test).kind);

  const first = yield { ...undone, purpose: 'changed', tests: {}, process: 'fresh' };
  if (first.facts.effects?.refused) return undecided(first.facts);
  if (first.facts.tests.length === 0) return { state: 'unknown', reason: 'not-loaded' };
  const failed = baseline.tests.find((test) => passes(baseline, test) && fails(first.facts, test));
  if (!failed) return { state: 'loose', reason: 'passed' };

  const tests = { upTo: bareName(failed) };
  for (let isRepeat = false; ; isRepeat = true) {
    const again = yield { ...undone, purpose: 'confirm', tests, process: 'fresh' };
    if (again.facts.effects?.refused || !fails(again.facts, failed)) return undecided(again.facts);
    const { finding, control } = yield* controlFailure(
      [first, again],
      { arm: 'fix', variant: [], tests, passes: (facts) => passes(facts, failed) },
      isRepeat,
    );
    if (finding === 'counts') return { state: 'held', reason: 'failed', test: tests.upTo };
    if (finding === 'red') return undecided(control.facts);
  }
});

/** For a run that the guard blocked, or that disagrees with an earlier one. */
function undecided({ effects }: RunFacts): HunkVerdict {
  const refused = effects?.refused;
  return { state: 'unknown', reason: refused ? 'blocked' : 'flaky', refused };
}
