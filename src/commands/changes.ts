import type { Daemon } from '../daemon/daemon.ts';
import type { TestChange } from '../daemon/journal.ts';
import type { Context } from '../experiment/context.ts';
import { TestScope } from '../freshness/results/scope.ts';
import { ProjectSnapshot, type TestFileState } from '../freshness/results/project-snapshot.ts';
import { isUnder } from '../project/paths.ts';
import { readStore } from '../store/access.ts';
import { answer, type Answer } from './shared/answer.ts';
import { contextOf, type CommonOptions } from './shared/context.ts';
import { askDaemon } from './shared/hand-over.ts';
import { pagerOf, type Paged, type PageOptions } from './shared/paging.ts';
import { selectionOf } from './shared/results.ts';

export const MAX_LISTED_CHANGES = 20;

export interface ChangesOptions extends CommonOptions, PageOptions {
  /** List only the tests that are under these paths or depend on them. */
  paths?: string[];
  /** The cursor of an earlier answer. Without one, the present failures are listed. */
  since?: string;
  /** List what has changed among the current results even while others are still to come. */
  partial?: boolean;
}

export type ChangesAnswer = Answer<
  'changes',
  Paged<{ changes: TestChange[] }> & {
    cursor: string;
    /** False while results in scope are still to come. */
    determined: boolean;
    /** Why the cursor could not be followed, so that the present failures are listed instead. */
    reset: string | null;
    counts: Record<TestChange['kind'], number>;
    failuresOutside: number;
  }
>;

/** What newly failed, recovered, appeared or left since a cursor. Needs the daemon. */
export async function changes(options: ChangesOptions = {}): Promise<ChangesAnswer> {
  return askDaemon('changes', options, contextOf(options));
}

export function changesHere(
  options: ChangesOptions,
  context: Context,
  daemon: Daemon,
): Promise<ChangesAnswer> {
  const page = pagerOf(options, MAX_LISTED_CHANGES);
  const { journal, scheduler } = daemon;
  return readStore(context, async (store) => {
    const snapshot = await ProjectSnapshot.take(context, store);
    const selection = selectionOf(options.paths, snapshot, context, daemon);
    const scope = new TestScope(snapshot, selection, context.settings);
    const due = new Set(
      scheduler.planner.due(snapshot.allLaunchFiles(), snapshot).map(({ fileState }) => fileState.key),
    );
    // The result of a crashed file is never current, but it must be reported as a change too.
    const isFinal = (fileState: TestFileState): boolean =>
      fileState.result !== undefined &&
      !due.has(fileState.key) &&
      snapshot.check(fileState).freshness !== 'stale';
    journal.follow(snapshot, (launches) => launches.every(isFinal));

    const fileStates = scope.fileStates();
    const determined =
      fileStates.every(isFinal) &&
      scope.allLaunchFiles().every(({ check }) => check?.freshness === 'current');
    if (!determined) scheduler.wake();
    const files = new Set(fileStates.map(({ file }) => file));
    const known = new Set(snapshot.fileStates().map(({ file }) => file));
    const isInScope = ({ file }: TestChange): boolean =>
      files.has(file) || (!known.has(file) && (selection.paths?.some((path) => isUnder(path, file)) ?? true));

    const withholdsChanges = !determined && options.since !== undefined && !options.partial;
    const found = withholdsChanges ? { changes: [] } : journal.since(options.since);
    const listed = found.changes.filter(isInScope);
    const count = (kind: TestChange['kind']): number =>
      listed.filter((change) => change.kind === kind).length;
    return answer('changes', {
      cursor: withholdsChanges ? (options.since ?? '') : journal.cursor,
      determined,
      reset: ('reset' in found && found.reset) || null,
      ...page({ changes: listed }, { changes: MAX_LISTED_CHANGES }),
      counts: {
        failed: count('failed'),
        recovered: count('recovered'),
        added: count('added'),
        removed: count('removed'),
      },
      failuresOutside: journal.failures().filter((failure) => !isInScope(failure)).length,
    });
  });
}
