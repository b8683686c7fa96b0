import type { ErrorFacts, RunFacts } from '../model/facts.ts';
import type { TestName } from '../model/identity.ts';
import { outcomeOf, type Outcome, type OutcomeKind, type Rules } from './outcome.ts';
import { usedUnmutated } from './unmutated.ts';

/** The runs of one experiment so far: one test against one mutation. */
export interface Experiment {
  test: TestName;
  rules: Rules;
  /** For each mutated file, the probe at its change; none where loading the file counts as reaching it. */
  changes: { file: string; probe?: number }[];
  /** Without the mutation. */
  before: RunFacts;
  /** With the mutation and its probes. */
  mutated?: RunFacts;
  /** With the mutation exactly as written. */
  confirming?: RunFacts;
  /** Without the mutation again. */
  after?: RunFacts;
}

export type NextRun = 'mutated' | 'confirming' | 'after';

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

export type Reason = keyof typeof STATES;

export interface Verdict {
  state: (typeof STATES)[Reason];
  reason: Reason;
  /** The error that decided it. */
  error?: ErrorFacts;
}

/** The verdict that the runs support, or the run that is needed next. Pure. */
export function judge(experiment: Experiment): Verdict | { needs: NextRun } {
  const { test, rules, before, mutated, confirming, after } = experiment;
  const control = outcomeOf(before, test, rules);
  if (control.kind === 'skipped') return verdict('skipped-before');
  if (control.kind !== 'passed') return verdict('red-before', control.error);
  const read = (run: RunFacts): Outcome & { reason: Reason } => {
    const outcome = outcomeOf(run, test, rules, control.test);
    return { ...outcome, reason: reasonOf(outcome.kind, run) };
  };

  if (!mutated) return { needs: 'mutated' };
  const first = read(mutated);
  if (first.reason !== 'passed' && first.reason !== 'assertion') return verdict(first.reason, first.error);
  const doubt = doubtOf(experiment, mutated, first);
  if (doubt) return verdict(doubt, first.error);
  if (first.reason === 'passed') return verdict('passed');

  if (!confirming) return { needs: 'confirming' };
  if (!after) return { needs: 'after' };
  const last = read(after);
  if (last.reason !== 'passed') return verdict('red-after', last.error);
  const second = read(confirming);
  // The probed run's columns may have moved; the confirming run's are those of the mutation on disk.
  return second.reason === 'assertion'
    ? verdict('assertion', second.error)
    : verdict('not-repeated', first.error);
}

function reasonOf(kind: OutcomeKind, { ending }: RunFacts): Reason {
  if (ending.kind === 'crashed') return 'crashed';
  return kind === 'blocked' || ending.kind === 'hung' ? 'endless' : kind;
}

/** Why the test's result may say nothing about the mutation. */
function doubtOf({ changes }: Experiment, run: RunFacts, { test }: Outcome): Reason | undefined {
  const loaded = changes.filter(({ file }) => run.applied.includes(file));
  const reached = loaded.some(({ probe }) => probe === undefined || test?.reached.includes(probe));
  // Even a failure is in doubt then: the test may compare the two copies, which on disk would agree.
  if (changes.some(({ file }) => usedUnmutated(file, run.inputs))) return 'ran-unmutated';
  if (loaded.length === 0) return 'not-loaded';
  return reached ? undefined : 'not-reached';
}

function verdict(reason: Reason, error?: ErrorFacts): Verdict {
  return { state: STATES[reason], reason, error };
}
