// The two steps that bring results up to date, for `run` and for the daemon. The caller holds the lock.
import type { Context } from '../experiment/context.ts';
import type { Engine } from '../experiment/engine.ts';
import type { RunFacts } from '../model/facts.ts';
import { problemOf } from '../model/problem.ts';
import { NO_RECORD, type SealedRecord } from '../model/record.ts';
import { orRefusal, Refusal } from '../model/refusal.ts';
import type { Session } from '../runners/contract.ts';
import type { Store } from '../store/store.ts';
import { listingOf, listingShelf, NOTHING_LISTED, type Listing } from './results/listing.ts';
import { lostResult, resultOf, resultShelf, type FileResult } from './results/result.ts';
import { seal, sealListing } from './record/seal.ts';
import type { LaunchFiles } from './results/launch-files.ts';
import type { TestFileState, ProjectSnapshot } from './results/project-snapshot.ts';

export interface RunResources {
  context: Context;
  store: Store;
  engine: Engine;
}

interface RunOptions {
  /** Lets the run write snapshots. */
  update?: boolean;
  /** Every test file of the launch is being run. */
  isWholeLaunch?: boolean;
  /** Runs only the tests whose names match. */
  matching?: string;
  /** Ends the run, and keeps its result from being stored. */
  interrupt?: AbortSignal;
  storeAfter?: Promise<unknown>;
}

export interface StoredRun {
  result: FileResult;
  record: SealedRecord;
  /** Absent if the run was lost with its executor. */
  facts?: RunFacts;
}

/** Loads a launch's config and stores what it collects. False if it does not load; its listing then says why. */
export async function listLaunch(
  launchFiles: LaunchFiles,
  snapshot: ProjectSnapshot,
  { context, store, engine }: RunResources,
): Promise<boolean> {
  const { workspace, launch } = launchFiles;
  const keep = (listing: Listing, record: SealedRecord): void => {
    listingShelf(store).put(launchFiles.key, listing, record);
    snapshot.relist(launchFiles, listing, record);
  };
  const session = await orRefusal(engine.session(workspace, launch));
  // What ends because of an abort says nothing about the project, and is never stored.
  context.signal.throwIfAborted();
  if (session instanceof Refusal) {
    keep(
      { ...(launchFiles.listing ?? NOTHING_LISTED), problem: problemOf(session, workspace.name) },
      NO_RECORD,
    );
    return false;
  }
  keep(
    listingOf(session, context.root, snapshot.checker.files()),
    sealListing(workspace.name, session, context, store.memory),
  );
  return true;
}

/** Runs a test file as the plain runner would, and stores its result. */
export async function runFile(
  { key, launchFiles, workspace, project, file, record }: TestFileState,
  { context, store, engine }: RunResources,
  { update = false, isWholeLaunch = false, matching, interrupt, storeAfter }: RunOptions,
): Promise<StoredRun> {
  const { timeoutMs } = context;
  // A result that depended on the other files in its process may do so still.
  const withOthers = isWholeLaunch || !!record?.groups.flat().some(({ kind }) => kind === 'collected');
  const request = {
    variant: [],
    matching,
    plain: { update, withOthers },
    limit: { stepMs: timeoutMs, honourTimeouts: false },
  };
  const runIn = (session: Session): Promise<RunFacts> =>
    engine.run(
      {
        file: { workspace, project, file },
        workspace: launchFiles.workspace,
        launch: launchFiles.launch,
        session,
      },
      request,
      interrupt,
    );
  const facts = await orRefusal(engine.session(launchFiles.workspace, launchFiles.launch).then(runIn));
  await storeAfter;
  context.signal.throwIfAborted();
  interrupt?.throwIfAborted();
  const run =
    facts instanceof Refusal
      ? { result: lostResult(facts.message), record: NO_RECORD }
      : { result: resultOf(facts, timeoutMs), record: seal([facts], context, store.memory), facts };
  resultShelf(store).put(key, run.result, run.record);
  return run;
}
