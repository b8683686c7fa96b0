// Reports a path, a test script, a workspace or a project that was asked for and has no test.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { Problem } from '../../model/problem.ts';
import { isUnder } from '../../project/paths.ts';
import { uncollectedFiles } from './omissions.ts';
import { isOutOfReach } from './problems.ts';
import type { TestScope } from './scope.ts';
import type { LaunchFiles } from './launch-files.ts';
import type { ProjectSnapshot } from './project-snapshot.ts';

const ADD_TESTS =
  'If its tests are not collected, give their folder under "workspaces" in redproof.json the "scripts", "config" or "tests" that collect them.';

/**
 * `found` are the other problems in the scope. If one of them keeps tests from being listed, it
 * already explains why there are none.
 */
export function problemsOfNoTests(
  snapshot: ProjectSnapshot,
  scope: TestScope,
  found: readonly Problem[],
): Problem[] {
  const { paths, workspace, files } = scope.selection;
  const isExplained = found.some((problem) => !isOutOfReach(problem));
  const problems = [
    ...(paths ?? []).flatMap((path) => problemOfPath(path, snapshot, scope, isExplained) ?? []),
    ...scope.problems(
      snapshot.allLaunchFiles().flatMap((launchFiles) => problemOfLaunch(launchFiles, snapshot) ?? []),
    ),
  ];
  if (problems.length > 0 || isExplained || paths || files || scope.inAllShards().length > 0) return problems;
  const subject = workspace === undefined ? 'The project' : `Workspace ${workspace}`;
  return [noTests(workspace ?? '.', `${subject} has no test file that Redproof can run.`, ADD_TESTS)];
}

export function noTests(workspace: string, reason: string, next: string): Problem {
  return { kind: 'no-tests', reason, next, workspace };
}

function problemOfPath(
  path: string,
  snapshot: ProjectSnapshot,
  scope: TestScope,
  isExplained: boolean,
): Problem | undefined {
  // A file that ran and declared no test, such as a helper under `test/`, says nothing about the path.
  const covering = scope
    .inAllShards(path)
    .filter(({ result }) => !result || result.tests.length + result.faults.length > 0);
  if (covering.some(({ file }) => isUnder(path, file))) return undefined;
  const workspace = snapshot.discovery.workspaces.findLast(({ name }) => isUnder(name, path))?.name ?? '.';
  const uncollected = uncollectedFiles(snapshot).filter((file) => isUnder(path, file));
  // Report an uncollected test file even if other tests depend on it, because nothing runs its own
  // tests.
  if (uncollected.includes(path))
    return noTests(workspace, `${path} was asked for, and no workspace collects it.`, ADD_TESTS);
  // A file that was deleted has nothing left to test.
  if (covering.length > 0 || isExplained || !existsSync(join(snapshot.checker.disk.root, path)))
    return undefined;
  const where = scope.selection.workspace === undefined ? '' : ` in workspace ${scope.selection.workspace}`;
  return noTests(
    workspace,
    `${path} was asked for, and holds no test that Redproof runs${where}. No test depends on it either.`,
    uncollected.length > 0 ? ADD_TESTS : 'Leave the path out, or write a test for it.',
  );
}

function problemOfLaunch(launchFiles: LaunchFiles, snapshot: ProjectSnapshot): Problem | undefined {
  const { workspace, launch, listing, check, files } = launchFiles;
  const isScripted = !workspace.configOnly && !(workspace.name === '.' && snapshot.discovery.unmarkedRoot);
  if (!listing || listing.problem || check?.freshness !== 'current') return undefined;
  const which = workspace.launches.length > 1 ? `launch ${workspace.launches.indexOf(launch) + 1} of ` : '';
  const lead = `No test ran under ${which}the test script of workspace ${workspace.name}`;
  if (files.length === 0) {
    if (!isScripted) return undefined;
    const next =
      'Correct the paths of the script or the patterns of its config, or remove the script if there are no tests.';
    return noTests(workspace.name, `${lead}: it collects no test file.`, next);
  }
  const fileStates = snapshot.fileStates([launchFiles]);
  const isIdle =
    fileStates.length === files.length &&
    fileStates.every(
      ({ result }) => result?.faults.length === 0 && result.tests.every(({ state }) => state === 'skipped'),
    );
  return isIdle
    ? noTests(
        workspace.name,
        `${lead}: every test is skipped, or its files hold none.`,
        'Correct the filter of the script, or what skips the tests.',
      )
    : undefined;
}
