import type { TestName } from '../../model/identity.ts';
import { orRefusal, Refusal } from '../../model/refusal.ts';
import type { ChangedFile } from './changed-files.ts';
import { counterpartIn, type Comparison } from '../comparison.ts';
import { ArmFile } from '../arms/file-in-arms.ts';
import type { FileComparison } from '../file-comparison.ts';

/**
 * Lists the tests that a file declared before the change, or gives undefined if the old file does
 * not load. `support` is the changed test code that the file consists of. Tests that the fix still
 * has are skipped.
 */
export async function oldNamesOf(
  comparison: Comparison,
  { target, tests, first }: FileComparison,
  support: readonly ChangedFile[],
): Promise<TestName[] | undefined> {
  const existing = support.filter(({ before, renamedFrom }) => before ?? renamedFrom);
  // Edited scripts can be restored in memory. Any other file needs a checkout of the old tree.
  const inMemory = support.every(({ newText, renamedFrom }) => newText !== undefined && !renamedFrom);
  const arm = inMemory ? comparison.base : await comparison.old();
  if (arm instanceof Refusal) return undefined;
  const oldFile = support.find(({ file }) => file === target.file.file)?.renamedFrom;
  const old = await orRefusal(counterpartIn(arm, target, oldFile));
  if (!old || old instanceof Refusal) return undefined;

  const variant = inMemory ? existing.map(({ file, oldText = '' }) => ({ file, text: oldText })) : [];
  const skip = tests.map(({ name, occurrence }) => ({ name, occurrence }));
  // This run needs no guard, because the old tests on the old code are a real commit and not a
  // mutation.
  const file = new ArmFile(comparison, target, { guarded: false });
  file.place('base', arm, old);
  file.tested.baseline = first;
  const run = await file.run({ purpose: 'changed', arm: 'base', variant, tests: { skip }, process: 'fresh' });
  return run.tests.length > 0 ? run.tests : undefined;
}
