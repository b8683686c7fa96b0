// The work of `run -t`: runs only the tests whose names match, and keeps nothing.
import type { Context } from '../experiment/context.ts';
import { leftOutBy } from '../model/choice.ts';
import { withEmptyStore } from '../store/access.ts';
import { needsListing } from './results/launch-files.ts';
import { ProjectSnapshot, type TestFileState } from './results/project-snapshot.ts';
import { hasFailed } from './results/result.ts';
import { TestScope } from './results/scope.ts';
import { runTests, type CompletedTestRun, type RunRequest } from './run.ts';

/**
 * The results go to a store of their own, which lasts until `report` has ended, so that part of a file never
 * stands for all of it. The results in `stored` only spare files that cannot have a matching test.
 */
export function runMatchingTests<Report>(
  context: Context,
  stored: ProjectSnapshot,
  { failed, matching, ...selection }: RunRequest,
  report: (run: CompletedTestRun) => Promise<Report>,
): Promise<Report> {
  const isLeftOut = leftOutBy({ matching });
  const mayMatch = (fileState: TestFileState): boolean => {
    const { result } = fileState;
    if (!result) return !failed;
    if (failed && !hasFailed(result)) return false;
    return (
      stored.check(fileState).freshness !== 'current' ||
      result.faults.length > 0 ||
      !result.tests.every(isLeftOut)
    );
  };
  const scope = new TestScope(stored, selection, context.settings);
  const knowsFiles = failed || !scope.allLaunchFiles().some(needsListing);
  const files = knowsFiles
    ? new Set(
        scope
          .fileStates()
          .filter(mayMatch)
          .map(({ file }) => file),
      )
    : undefined;
  return withEmptyStore(async (store) => {
    const first = await ProjectSnapshot.take(context, store);
    return report(await runTests(context, store, first, { ...selection, files, matching }));
  });
}
