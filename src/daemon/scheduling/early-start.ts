// Chooses the test file that the daemon starts at a save, before it has scanned the project.
import type { Context } from '../../experiment/context.ts';
import { Checker, checkStored } from '../../freshness/check/checker.ts';
import type { TestFileState } from '../../freshness/results/project-snapshot.ts';
import type { Store } from '../../store/store.ts';
import { isFollowed } from './kept-engines.ts';
import { nearnessOf, type Queued } from './queue.ts';

export interface EarlyFile {
  queued: Queued;
  checker: Checker;
}

/**
 * The test file nearest the edits, if the edits have made it stale in a way that a kept session can take in.
 * `fileStates` come from the last scan, so a new scan must agree before the file's result is stored.
 */
export function likeliestStale(
  fileStates: readonly TestFileState[],
  edits: readonly string[],
  context: Context,
  store: Store,
): EarlyFile | undefined {
  const [nearest] = fileStates
    .map((fileState) => ({ fileState, nearness: nearnessOf(fileState.file, edits) }))
    .toSorted((a, b) => a.nearness - b.nearness);
  if (!nearest?.fileState.record) return undefined;
  const checker = new Checker(context, store.memory);
  const check = checkStored(checker, nearest.fileState.record);
  const isStaleByEdits =
    check.freshness === 'stale' &&
    check.changes.every((change) => isFollowed(change) && edits.includes(change.input.key));
  return isStaleByEdits ? { queued: { fileState: nearest.fileState, check }, checker } : undefined;
}
