// Which answers give exit code 1.
import type { AuditAnswer } from '../commands/audit.ts';
import type { MutateAnswer } from '../commands/mutate.ts';
import type { ProveAnswer } from '../commands/prove.ts';
import type { ChangeVerdict, VerifyResult } from '../fixes/result.ts';
import { isOutOfReach } from '../freshness/problems.ts';
import { isTestSide } from '../model/test-side.ts';
import type { Finding } from './command.ts';

/** Filters that leave no definition prove nothing. Only a change that touches none, or a shard, may be empty. */
export function proveGates({ total, verified, filter }: ProveAnswer): boolean {
  return total > 0 ? !verified : filter?.against === undefined && filter?.shard === undefined;
}

export function verifyGates({ verdict, hunks = [] }: VerifyResult, failOn: readonly Finding[]): boolean {
  return (
    isNamed(verdict, failOn) || (failOn.includes('loose') && hunks.some(({ state }) => state === 'loose'))
  );
}

/** A gap that has been repaired is no finding any more. */
export function auditGates({ commits }: AuditAnswer, failOn: readonly Finding[]): boolean {
  return commits.some(({ verdict, today }) => today !== 'repaired' && isNamed(verdict, failOn));
}

/** No test notices a mutant that none reaches either. */
export function mutateGates(
  { red, counts, problems, mutants, filter }: MutateAnswer,
  failOn: readonly Finding[],
): boolean {
  const unnoticed = counts.survived + counts['not-reached'];
  // Where tests could not be loaded, a mutant that would survive has no verdict. A spent budget is no such fault.
  const lacksTests =
    counts.error > 0 && problems.some((one) => !isOutOfReach(one) && one.kind !== 'not-listed');
  // Paths that give no mutant gate if they name tests in place of source, or if survivors would gate.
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

/** A flaky change is undecided too. */
function isNamed(verdict: ChangeVerdict, failOn: readonly Finding[]): boolean {
  return failOn.some((finding) => finding === (verdict === 'flaky' ? 'inconclusive' : verdict));
}
