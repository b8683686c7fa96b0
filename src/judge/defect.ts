// Decides whether one test detects one named defect.
import type { Choice } from '../model/choice.ts';
import type { Run } from '../model/experiment.ts';
import type { ErrorFacts, RunFacts, TestFacts } from '../model/facts.ts';
import type { Refused } from '../model/guard.ts';
import { bareName, sameTest, type TestName } from '../model/identity.ts';
import type { Variant } from '../model/variant.ts';
import { controlFailure, hadNewProcess, passCounts } from './controls.ts';
import { outcomeOf, type Rules } from './outcome.ts';
import { judgeBy, type Procedure } from './procedure.ts';
import { usedUnmutated } from './unmutated.ts';

/** A mutation ready to be run. */
export interface Mutation {
  /** Exactly as it would be on disk. */
  variant: Variant;
  /** With a probe at each change. */
  probed: Variant;
  /** For each mutated file, the probe at its change; none where loading the file counts as reaching it. */
  changes: { file: string; probe?: number }[];
}

export interface DefectQuestion {
  test: TestName;
  mutation: Mutation;
  rules: Rules;
  /** A run of the whole test file without the mutation. */
  baseline: RunFacts;
  /** Use no process that has made an earlier run. */
  startsFresh: boolean;
}

const STATES = {
  assertion: 'detected',
  passed: 'survived',
  exception: 'unclear',
  timeout: 'unclear',
  endless: 'unclear',
  crashed: 'unclear',
  unhandled: 'unclear',
  inverted: 'unclear',
  unknown: 'unclear',
  'not-repeated': 'unclear',
  blocked: 'unclear',
  'red-before': 'invalid-experiment',
  'skipped-before': 'invalid-experiment',
  'red-after': 'invalid-experiment',
  'load-failed': 'invalid-experiment',
  'hook-failed': 'invalid-experiment',
  'fixture-failed': 'invalid-experiment',
  skipped: 'invalid-experiment',
  missing: 'invalid-experiment',
  'not-loaded': 'invalid-experiment',
  'not-reached': 'invalid-experiment',
  'ran-unmutated': 'invalid-experiment',
} as const;

export type DefectReason = keyof typeof STATES;

export interface DefectVerdict {
  state: (typeof STATES)[DefectReason];
  reason: DefectReason;
  /** The error that decided it. */
  error?: ErrorFacts;
  /** What the guard kept the mutation from doing. */
  refused?: Refused;
}

/** The question, with the test as it passed without the mutation. */
type Case = DefectQuestion & { passing?: TestFacts };

/** How the mutation is tried. `isRepeat` says that a control came just before. */
interface Way {
  tests: Choice;
  process: 'clean' | 'fresh';
  isRepeat?: boolean;
}

interface Tried {
  verdict: DefectVerdict;
  /** Its first run with the mutation. */
  run: Run;
  /** No earlier run can explain the verdict. */
  counts: boolean;
  /** Its last run was a control. */
  endedWithControl?: boolean;
}

export const judgeDefect = judgeBy(function* (question: DefectQuestion): Procedure<DefectVerdict> {
  const { test, rules, baseline, startsFresh } = question;
  const before = outcomeOf(yield* baselineFor(question), test, rules);
  if (before.kind === 'skipped') return verdictOf('skipped-before');
  if (before.kind !== 'passed') return verdictOf('red-before', before.error);
  const asked: Case = { ...question, passing: before.test };

  const inPlace = yield* tryUntilItCounts(asked, { upTo: test }, startsFresh);
  const { reason } = inPlace.verdict;
  // An `afterAll` may count on the later tests having run.
  if (reason === 'hook-failed' || reason === 'red-after')
    return (yield* tryUntilItCounts(asked, {}, true)).verdict;

  // Another test may have been the one to use the file on disk. This one is cleared if it does the same alone.
  const skip = baseline.tests.filter((other) => !sameTest(other, test)).map(bareName);
  if (reason !== 'ran-unmutated' || skip.length === 0) return inPlace.verdict;
  const alone = yield* tryUntilItCounts(asked, { skip }, true);
  const isSameAlone = alone.verdict.reason === outcomeOf(inPlace.run.facts, test, rules).kind;
  return isSameAlone ? alone.verdict : inPlace.verdict;
});

/** A later test that leaks an error or never ends says nothing of this one, so the file is then run only as far as it. */
function* baselineFor({ baseline, test, rules }: DefectQuestion): Procedure<RunFacts> {
  const { kind } = outcomeOf(baseline, test, rules);
  const isSpoilt = kind === 'unhandled' || (kind === 'passed' && baseline.ending.kind !== 'finished');
  if (!isSpoilt) return baseline;
  return (yield { purpose: 'baseline', variant: [], tests: { upTo: test }, process: 'fresh' }).facts;
}

function* tryUntilItCounts(asked: Case, tests: Choice, isFresh: boolean): Procedure<Tried> {
  let tried = yield* tryOnce(asked, { tests, process: isFresh ? 'fresh' : 'clean' });
  while (!tried.counts)
    tried = yield* tryOnce(asked, { tests, process: 'fresh', isRepeat: tried.endedWithControl });
  return tried;
}

/** A detection is a failure by an assertion, the same again with the exact text, and a pass without the mutation. */
function* tryOnce(asked: Case, { tests, process, isRepeat }: Way): Procedure<Tried> {
  const run = yield { purpose: 'changed', variant: asked.mutation.probed, tests, process };
  const first = firstVerdict(run.facts, asked);
  if (first.reason !== 'assertion')
    return { verdict: first, run, counts: process === 'fresh' || (passCounts(run) && !hasHung(run)) };

  const again = yield { purpose: 'confirm', variant: asked.mutation.variant, tests, process };
  if (process === 'clean' && hasHung(again)) return { verdict: first, run, counts: false };
  const passes = (facts: RunFacts): boolean => readRun(facts, asked).reason === 'passed';
  const { finding, control } = yield* controlFailure([run, again], { variant: [], tests, passes }, isRepeat);
  const tried = { run, counts: finding !== 'repeat', endedWithControl: true };
  if (finding === 'red') {
    const after = readRun(control.facts, asked);
    return { ...tried, verdict: after.refused ? after : verdictOf('red-after', after.error) };
  }
  // The probes may have moved the columns of the first error. Those of the second are the ones on disk.
  const second = readRun(again.facts, asked);
  const isRepeated = second.reason === 'assertion' || second.reason === 'blocked';
  if (isRepeated) return { ...tried, verdict: second };
  const notRepeated = { ...tried, verdict: verdictOf('not-repeated', first.error) };
  if (!tried.counts || hadNewProcess(again)) return notRepeated;
  // The first run may have used up what the failure needs, such as a warning that Node gives only once.
  const anew = yield* tryOnce(asked, { tests, process: 'fresh', isRepeat: true });
  return anew.verdict.state === 'detected' ? anew : notRepeated;
}

/** What the run with probes shows, if the test's result says anything about the mutation. */
function firstVerdict(facts: RunFacts, asked: Case): DefectVerdict {
  const read = readRun(facts, asked);
  if (read.reason !== 'passed' && read.reason !== 'assertion') return read;
  const { changes } = asked.mutation;
  // Even a failure is in doubt then: the test may compare the two copies, which on disk would agree.
  if (changes.some(({ file }) => usedUnmutated(file, facts.inputs)))
    return verdictOf('ran-unmutated', read.error);
  const loaded = changes.filter(({ file }) => facts.applied.includes(file));
  if (loaded.length === 0) return verdictOf('not-loaded', read.error);
  const probes = facts.tests.find((other) => sameTest(other, asked.test))?.reached;
  const isReached = loaded.some(({ probe }) => probe === undefined || probes?.includes(probe));
  return isReached ? read : verdictOf('not-reached', read.error);
}

function readRun(facts: RunFacts, { test, rules, passing }: Case): DefectVerdict {
  const refused = facts.effects?.refused;
  if (refused) return { ...verdictOf('blocked'), refused };
  const { kind, error } = outcomeOf(facts, test, rules, passing);
  if (facts.ending.kind === 'crashed') return verdictOf('crashed', error);
  return verdictOf(kind === 'stalled' || facts.ending.kind === 'hung' ? 'endless' : kind, error);
}

function hasHung({ facts }: Run): boolean {
  return facts.ending.kind === 'hung';
}

function verdictOf(reason: DefectReason, error?: ErrorFacts): DefectVerdict {
  return { state: STATES[reason], reason, error };
}
