// Which answers give exit code 1.
import type { AuditAnswer } from '../commands/audit.ts';
import type { MutateAnswer } from '../commands/mutate.ts';
import type { ProveAnswer } from '../commands/prove.ts';
import type { ChangeVerdict, VerifyResult } from '../fixes/result.ts';
import type { Finding } from './command.ts';

export function proveGates({ total, verified }: ProveAnswer): boolean {
  return total > 0 && !verified;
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
export function mutateGates({ red, counts }: MutateAnswer, failOn: readonly Finding[]): boolean {
  const unnoticed = counts.survived + counts['not-reached'];
  return (
    red.length > 0 ||
    (failOn.includes('survived') && unnoticed > 0) ||
    (failOn.includes('inconclusive') && counts.error > 0)
  );
}

/** A flaky change is undecided too. */
function isNamed(verdict: ChangeVerdict, failOn: readonly Finding[]): boolean {
  return failOn.some((finding) => finding === (verdict === 'flaky' ? 'inconclusive' : verdict));
}
