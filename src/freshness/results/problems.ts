// Lists the problems that keep workspaces or test files from giving results.
import { NEEDS_TYPE_CHECK, type Problem } from '../../model/problem.ts';
import { clipReason } from '../../model/reason.ts';
import { staysInside } from '../../project/paths.ts';
import { howToSkip } from '../../runners/discovery/skip.ts';
import { outsideRoot } from '../../runners/discovery/uncovered.ts';
import type { Fault } from './result.ts';
import type { LaunchFiles } from './launch-files.ts';
import type { TestFileState, ProjectSnapshot } from './project-snapshot.ts';

/** Tests that Redproof cannot run, or that were asked for and did not run. The results of the others stay valid. */
const OUT_OF_REACH = new Set([
  'unsupported-runner',
  'unsupported-file',
  'outside-root',
  'type-tests',
  'no-tests',
]);

const FAULTS: Record<Fault['kind'], { what: string; next: string }> = {
  'load-failed': {
    what: 'did not load',
    next: 'Mend the file or what it imports. If it imports a build, run that build first.',
  },
  'hook-failed': { what: 'has a hook that failed', next: 'Mend the hook, or the code that it calls.' },
  'unhandled-error': { what: 'raised an error that no test caught', next: 'Await or catch what raises it.' },
  crashed: {
    what: 'crashed',
    next: 'Find what ends or blocks the process. If it is only slow, raise --timeout.',
  },
};

/**
 * Whether a problem only leaves out known tests that no run could include. Work with the other
 * tests then goes on.
 */
export function isOutOfReach({ kind }: Problem): boolean {
  return OUT_OF_REACH.has(kind);
}

/** A file that a runner collects and Redproof cannot run. */
export function unsupportedFile(workspace: string, file: string, needs: string): Problem {
  if (!needs.startsWith(NEEDS_TYPE_CHECK)) {
    const reason = `${file} needs ${needs}, which Redproof cannot run.`;
    return {
      kind: 'unsupported-file',
      reason,
      next: `Run those tests with their own runner. ${howToSkip(file)}`,
      workspace,
      file,
      skip: file,
    };
  }
  return {
    kind: 'type-tests',
    reason: `${file} holds type tests, which were not run. They need ${needs}.`,
    next: `Add what is missing, or run them with the test script. ${howToSkip(file)}`,
    workspace,
    file,
    skip: file,
  };
}

/** What keeps workspaces, or files of theirs, from being run. */
export function problemsOfProject(snapshot: ProjectSnapshot): Problem[] {
  return [
    ...snapshot.discovery.problems,
    ...snapshot.allLaunchFiles().flatMap((launchFiles) => problemsOfLaunch(launchFiles, snapshot)),
  ];
}

export function problemsOfFile({ workspace, file, result }: TestFileState): Problem[] {
  return (result?.faults ?? []).map(({ kind, message }) => ({
    kind,
    reason: clipReason(`${file} ${FAULTS[kind].what}: ${message}`),
    next: FAULTS[kind].next,
    workspace,
    file,
  }));
}

function problemsOfLaunch(launchFiles: LaunchFiles, snapshot: ProjectSnapshot): Problem[] {
  const { listing, check, files } = launchFiles;
  const workspace = launchFiles.workspace.name;
  if (listing?.problem) return [listing.problem];
  const outside = files.find(({ file }) => !staysInside(file));
  const problems = [
    ...(outside
      ? [
          outsideRoot(
            workspace,
            outside.projectFolder.startsWith('..') ? outside.projectFolder : outside.file,
          ),
        ]
      : []),
    ...files.flatMap(({ file, needs }) =>
      needs !== undefined && snapshot.owns(launchFiles, file) ? unsupportedFile(workspace, file, needs) : [],
    ),
  ];
  if (listing && check?.freshness === 'current') return problems;
  const reason = listing
    ? `The config of workspace ${workspace}, or something that it depends on, has changed since its test files were listed, so there may be others.`
    : `Workspace ${workspace} has not been run yet, so its test files are known only by their names.`;
  return [...problems, { kind: 'not-listed', reason, next: 'Run `redproof run`.', workspace }];
}
