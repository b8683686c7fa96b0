// Which answers give exit code 1.
import type { AuditAnswer } from '../audit.ts';
import type { MutateAnswer } from '../mutate.ts';
import type { ProveAnswer } from '../prove.ts';
import type { VerifyResult } from '../../fixes/result.ts';
import type { ChangeVerdict } from '../../judge/change.ts';
import { isOutOfReach } from '../../freshness/results/problems.ts';
import { isTestSide } from '../../model/test-side.ts';
import type { CheckAnswer } from '../check.ts';
import type { FailOnFinding } from './fail-on.ts';

/**
 * An empty selection exits with 1, because it proves nothing. Only `--against` and `--shard` may
 * select no definition.
 */
export function proveGates({ total, verified, filter }: ProveAnswer): boolean {
  return total > 0 ? !verified : filter?.against === undefined && filter?.shard === undefined;
}

export function verifyGates(
  { verdict, hunks = [] }: VerifyResult,
  failOn: readonly FailOnFinding[],
): boolean {
  return (
    isNamed(verdict, failOn) || (failOn.includes('loose') && hunks.some(({ state }) => state === 'loose'))
  );
}

/** A blind commit does not count if the present tests catch its bug. */
export function auditGates({ commits }: AuditAnswer, failOn: readonly FailOnFinding[]): boolean {
  return commits.some(({ verdict, today }) => today !== 'repaired' && isNamed(verdict, failOn));
}

/** A mutant that no test reaches counts as a survivor. */
export function mutateGates(
  { red, counts, problems, mutants, filter }: MutateAnswer,
  failOn: readonly FailOnFinding[],
): boolean {
  const unnoticed = counts.survived + counts['not-reached'];
  // When tests could not be loaded, mutants that might survive get no verdict, so exit with 1.
  // Running out of budget does not count.
  const lacksTests =
    counts.error > 0 && problems.some((one) => !isOutOfReach(one) && one.kind !== 'not-listed');
  // Paths that give no mutant exit with 1 if they name tests instead of source, or under `--fail-on
  // survived`.
  const isEmpty = mutants.length === 0 && filter?.against === undefined && filter?.shard === undefined;
  const namesTests = filter?.paths?.some((path) => isTestSide(path) || isTestSide(`${path}/`)) ?? false;
  return (
    red.length > 0 ||
    lacksTests ||
    (isEmpty && (namesTests || (filter?.paths !== undefined && failOn.includes('survived')))) ||
    (failOn.includes('survived') && unnoticed > 0) ||
    (failOn.includes('inconclusive') && counts.error > 0)
  );
}

/** A score that is not known is too low, unless there is no mutant to decide. */
export function isBelowScore(mutate: MutateAnswer | null, least: number | undefined): boolean {
  if (least === undefined || !mutate) return false;
  return mutate.score === null
    ? mutate.counts.error > 0 || mutate.red.length > 0
    : mutate.score < least - 1e-9;
}

export function checkGates(report: CheckAnswer, failOn: readonly FailOnFinding[]): boolean {
  const { run, prove, verify, mutate, unexecuted, changedTests, lostKills, lostKillsInDoubt } = report;
  const found: Partial<Record<FailOnFinding, boolean>> = {
    unexecuted: unexecuted.length > 0,
    'kills-nothing': changedTests.some(
      ({ state, reasonCode }) => state === 'kills-nothing' || reasonCode === 'cannot-run',
    ),
    'lost-kill': lostKills.length > 0 || lostKillsInDoubt?.code === 'cannot-run',
  };
  return [
    run?.gates,
    report.unanswered.length > 0,
    prove && proveGates(prove),
    verify && verifyGates(verify, failOn),
    mutate && mutateGates(mutate, failOn),
    failOn.some((finding) => found[finding]),
  ].includes(true);
}

/** Whether `--fail-on` names the verdict. `inconclusive` also covers `flaky`. */
function isNamed(verdict: ChangeVerdict, failOn: readonly FailOnFinding[]): boolean {
  return failOn.some((finding) => finding === (verdict === 'flaky' ? 'inconclusive' : verdict));
}
