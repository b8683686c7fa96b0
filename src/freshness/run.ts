// The work of `run`: runs test files until their results are current.
import type { Context } from '../experiment/context.ts';
import type { Store } from '../store/store.ts';
import { listingShelf } from './results/listing.ts';
import { mayNest } from './results/ownership.ts';
import { hasFailed, resultShelf } from './results/result.ts';
import { TestScope, type Selection } from './results/scope.ts';
import { inputsChanged } from './check/checker.ts';
import { needsListing, type LaunchFiles } from './results/launch-files.ts';
import { ProjectSnapshot, type TestFileState } from './results/project-snapshot.ts';

export interface RunRequest extends Selection {
  /** Run current files too. */
  all?: boolean;
  /** Run the files that failed when they last ran, and no others. */
  failed?: boolean;
  /**
   * Write snapshots. This implies `all`, because a file with a current result may still lack a
   * snapshot.
   */
  update?: boolean;
  /** Run only the tests whose names match. Such results must not reach the project's store. */
  matching?: string;
}

export interface CompletedTestRun {
  /** Taken after the last test ended. */
  snapshot: ProjectSnapshot;
  scope: TestScope;
  /** How many test files were run. */
  executed: number;
}

/**
 * A file whose inputs change during each run is run this often, and then reported as not current.
 */
const MOST_ATTEMPTS = 3;

/** Runs the selected test files until their results are current, and stores each as it comes. The caller holds the lock. */
export async function runTests(
  context: Context,
  store: Store,
  first: ProjectSnapshot,
  request: RunRequest,
): Promise<CompletedTestRun> {
  const selection = request.failed ? { ...request, files: failedFiles(first) } : request;
  const forced = request.all || request.failed || request.update;
  if (forced) store.markForced();
  /** How often each test file was run, or each launch listed, by its key. */
  const attempts = new Map<string, number>();
  const attempt = (key: string): void => void attempts.set(key, (attempts.get(key) ?? 0) + 1);
  /**
   * For each test file, the path that changed during its run in an earlier command. If that happens
   * again, the test itself changes it, and more attempts would not help.
   */
  const movedLastTime = new Map<string, string | undefined>();
  const refused = new Set<string>();
  const executed = new Set<string>();

  for (let snapshot = first; ; snapshot = await ProjectSnapshot.take(context, store)) {
    const scope = new TestScope(snapshot, selection, context.settings);
    const isDue = (fileState: TestFileState): boolean => {
      const tried = attempts.get(fileState.key) ?? 0;
      const check = snapshot.check(fileState);
      const moving = check.doubt?.code === 'changed-while-running' ? check.doubt.key : undefined;
      if (tried > 0) {
        const isItsOwnDoing = moving !== undefined && moving === movedLastTime.get(fileState.key);
        return tried < MOST_ATTEMPTS && inputsChanged(check) && !isItsOwnDoing;
      }
      movedLastTime.set(fileState.key, moving);
      return forced || check.freshness !== 'current';
    };
    const isUnlisted = (launchFiles: LaunchFiles): boolean => {
      const tried = attempts.get(launchFiles.key) ?? 0;
      if (tried === 0) return forced || needsListing(launchFiles);
      return (
        tried < MOST_ATTEMPTS &&
        (launchFiles.hasNewFiles || (launchFiles.check !== undefined && inputsChanged(launchFiles.check)))
      );
    };
    const dueIn = (launchFiles: LaunchFiles): TestFileState[] =>
      scope.fileStates([launchFiles]).filter(isDue);
    const wanted = scope
      .allLaunchFiles()
      .filter(
        (launchFiles) =>
          !refused.has(launchFiles.key) && (isUnlisted(launchFiles) || dueIn(launchFiles).length > 0),
      );
    if (wanted.length === 0) {
      forgetWhatIsGone(store, snapshot);
      return { snapshot, scope, executed: executed.size };
    }

    // Until an outer workspace is listed, it is not known whether it runs an inner one as a nested project.
    const unsure = wanted.filter(
      (launchFiles) => !launchFiles.listing || launchFiles.check?.freshness !== 'current',
    );
    const allLaunchFiles = wanted.filter(
      (inner) => !unsure.some((outer) => mayNest(outer.workspace, inner.workspace)),
    );
    for (const { key } of allLaunchFiles) attempt(key);
    const { runLaunches } = await import('./execution.ts');
    await runLaunches(context, store, {
      snapshot,
      allLaunchFiles,
      dueIn,
      matching: request.matching,
      // Unless a module was edited, what voided the run may be a path that another test file made meanwhile.
      runsAlone: (fileState) =>
        attempts.has(fileState.key) &&
        snapshot.check(fileState).changes.every(({ input }) => input.kind !== 'module'),
      update: ({ key }) => request.update === true && !attempts.has(key),
      onRefused: ({ key }) => refused.add(key),
      onStored: ({ key, file }) => {
        attempt(key);
        executed.add(file);
      },
    });
  }
}

function failedFiles(snapshot: ProjectSnapshot): Set<string> {
  return new Set(
    snapshot.fileStates().flatMap(({ file, result }) => (result && hasFailed(result) ? [file] : [])),
  );
}

/**
 * Sets aside the stored results of test files that are gone. Keeps those of a workspace that is not
 * listed or does not load, because its files are not known.
 */
export function forgetWhatIsGone(store: Store, snapshot: ProjectSnapshot): void {
  const allLaunchFiles = snapshot.allLaunchFiles();
  const wanted = new Set([...allLaunchFiles, ...snapshot.fileStates()].map(({ key }) => key));
  const unsure = allLaunchFiles.filter((launchFiles) => !launchFiles.listing || launchFiles.listing.problem);
  listingShelf(store).keepOnly((key) => wanted.has(key));
  resultShelf(store).keepOnly(
    (key) => wanted.has(key) || unsure.some((launchFiles) => key.startsWith(launchFiles.key)),
  );
}
