// Finds the test files that a change touches, and those whose tests may have become weaker.
import { changedFilesOf, type ChangedFile } from '../fixes/change/changed-files.ts';
import type { Change } from '../fixes/change/change.ts';
import { dependenceOn } from '../freshness/results/dependence.ts';
import type { ProjectSnapshot } from '../freshness/results/project-snapshot.ts';
import type { TestFacts } from '../model/facts.ts';
import type { Settings } from '../project/settings.ts';
import type { FileRoles } from '../roles/file-roles.ts';
import { sameAtRunTime } from '../source/erased.ts';
import { scriptOf } from '../source/nodes.ts';
import { editsIn } from '../fixes/change/changed-tests.ts';

export interface TestEdits {
  /** The changed files that are no test code. */
  product: ChangedFile[];
  /** The collected test files that were added, edited or moved. */
  edited: ChangedFile[];
  /** Test code that is gone, and is not one of `edited` under its old name. */
  removed: string[];
  /** The collected test files that use an edited or removed helper, fixture or snapshot. */
  withChangedSupport: Set<string>;
  /** False if the change only adds test code. */
  mayLoseKills: boolean;
}

export async function testEditsOf(
  change: Change,
  snapshot: ProjectSnapshot,
  roles: FileRoles,
  { settings, workspace }: { settings: Settings; workspace?: string },
): Promise<TestEdits> {
  const files = await changedFilesOf(change);
  const fileStates = snapshot.fileStates().filter((one) => one.workspace === (workspace ?? one.workspace));
  const collected = new Set(fileStates.map(({ file }) => file));
  // Only its name can tell the role of a file that is gone.
  const isTestCode = ({ file, after, role }: ChangedFile): boolean =>
    after && role !== 'dependency' ? roles.isTestCode(file) : role === 'test';
  const testCode = files.filter((changed) => isTestCode(changed));
  const edited = testCode.filter(
    (changed) => changed.after && collected.has(changed.file) && !onlyLooksDifferent(changed),
  );
  const moved = new Set(
    testCode.flatMap(({ file, renamedFrom }) => (collected.has(file) && renamedFrom) || []),
  );
  const support = testCode.filter(
    (changed) => changed.before && !collected.has(changed.file) && !onlyLooksDifferent(changed),
  );
  const dependences = support.map(({ file }) => dependenceOn(file, snapshot.checker, settings));
  const usesSupport = fileStates.filter(
    ({ record }) => record && dependences.some((on) => on(record).length > 0),
  );
  return {
    product: files.filter((changed) => !isTestCode(changed)),
    edited,
    removed: testCode.flatMap(({ file, after }) => (after || moved.has(file) ? [] : [file])),
    withChangedSupport: new Set(usesSupport.map(({ file }) => file)),
    mayLoseKills: testCode.some(({ before }) => before),
  };
}

function onlyLooksDifferent({ file, oldText, newText, renamedFrom }: ChangedFile): boolean {
  if (oldText === undefined || newText === undefined || renamedFrom) return false;
  return oldText === newText || sameAtRunTime(file, oldText, newText);
}

/** Whether an edit only adds whole tests and imports, and no test is skipped, as an added `only` would cause. */
export function onlyAddsTests(
  { file, oldText, newText = '' }: ChangedFile,
  tests: readonly TestFacts[],
): boolean {
  if (oldText === undefined) return true;
  const { changes, spanOf, edited, liesInTests } = editsIn(tests, {
    script: scriptOf(file, newText),
    oldText,
    newText,
  });
  const isWhollyNew = (test: TestFacts): boolean => {
    const { firstLine = 0, lastLine = Infinity } = spanOf(test) ?? {};
    return changes.some(({ line, added }) => line <= firstLine && lastLine < line + added.length);
  };
  return (
    tests.every(({ state }) => state !== 'skipped') &&
    [...edited].every(isWhollyNew) &&
    changes.every((change) => change.removed.length === 0 && liesInTests(change))
  );
}
