// Decides the verdict of `verify` on a whole change.
import type { TestVerdict } from './fix.ts';

export type ChangeVerdict = 'caught' | 'flaky' | 'blind' | 'inconclusive' | 'skipped';

export type DeclineCode = 'no-change' | 'no-tests' | 'only-tests' | 'only-docs-or-build' | 'only-types';

export type ChangeReasonCode =
  | DeclineCode
  | 'caught'
  | 'flaky'
  | 'blind'
  | 'identity-unproven'
  | 'tests-inconclusive'
  | 'changed-test-skipped'
  | 'no-changed-test'
  | 'dependency-changed'
  | 'role-in-doubt';

export interface ChangeFacts {
  tests: readonly { verdict: TestVerdict; reasonCode: string; changed: boolean }[];
  dependencyChanged: boolean;
  /** False if only tests, build files and docs changed. */
  sourceChanged: boolean;
  /** Given if only types, comments or layout changed. True if types did, and all the tests of the change are type tests. */
  typesAreTested?: boolean;
  /** A changed file could be test code as well as source, so the base arm may have the wrong version of it. */
  roleInDoubt?: boolean;
}

export interface ChangeJudgement {
  verdict: ChangeVerdict;
  code: ChangeReasonCode;
}

/** Gives the verdict on a whole change from the verdicts of its tests. */
export function judgeChange({
  tests,
  dependencyChanged,
  sourceChanged,
  typesAreTested,
  roleInDoubt,
}: ChangeFacts): ChangeJudgement {
  const any = (verdict: TestVerdict): boolean => tests.some((test) => test.verdict === verdict);
  const inconclusive = (code: ChangeReasonCode): ChangeJudgement => ({ verdict: 'inconclusive', code });
  const changed = tests.filter((test) => test.changed);

  if (any('caught')) return { verdict: 'caught', code: 'caught' };
  if (any('flaky')) return { verdict: 'flaky', code: 'flaky' };
  if (typesAreTested === false) return { verdict: 'skipped', code: 'only-types' };
  if (!sourceChanged && !typesAreTested && !dependencyChanged && !roleInDoubt)
    return { verdict: 'skipped', code: 'only-docs-or-build' };
  if (tests.some(({ reasonCode }) => reasonCode === 'identity-unproven'))
    return inconclusive('identity-unproven');
  if (any('inconclusive')) return inconclusive('tests-inconclusive');
  if (changed.length === 0) return inconclusive('no-changed-test');
  if (changed.some(({ verdict }) => verdict === 'skipped')) return inconclusive('changed-test-skipped');
  if (dependencyChanged) return inconclusive('dependency-changed');
  if (roleInDoubt) return inconclusive('role-in-doubt');
  return { verdict: 'blind', code: 'blind' };
}
