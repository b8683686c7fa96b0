// Tells what kind of change is under review, which decides what its report speaks of.
import { readsAsFix } from '../fixes/audit/history.ts';
import { readsAsFeature } from '../fixes/change/change-kind.ts';
import type { VerifyResult } from '../fixes/result.ts';

/** `other` is a change of source that says nothing of itself, such as uncommitted work, or one of docs. */
export const CHANGE_KINDS = ['fix', 'feature', 'refactoring', 'tests', 'other'] as const;
export type ChangeKind = (typeof CHANGE_KINDS)[number];

/** `subjects` are those of the change's commits. Only a subject can make a change a fix. */
export function kindOfChange(
  subjects: readonly string[],
  verify: Pick<VerifyResult, 'reasonCode' | 'newCode' | 'notAFix'> | null,
): ChangeKind {
  if (verify?.reasonCode === 'only-tests') return 'tests';
  if (verify?.reasonCode === 'only-docs-or-build') return 'other';
  if (subjects.some((subject) => readsAsFix(subject)) && !subjects.some(readsAsFeature)) return 'fix';
  if (verify?.newCode) return 'feature';
  return verify?.notAFix ? 'refactoring' : 'other';
}
