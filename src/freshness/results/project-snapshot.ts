// A snapshot of the project: its workspaces and test files, each with its stored result.
import type { TestFile } from '../../model/identity.ts';
import { memoized } from '../../model/memoized.ts';
import type { SealedRecord } from '../../model/record.ts';
import { isSupported } from '../../runners/discovery/markers.ts';
import { discoverWorkspaces, type Discovery } from '../../runners/discovery/workspaces.ts';
import type { Store, StoredRecord } from '../../store/store.ts';
import { Checker, checkStored, type Check, type CheckerContext, type InputChange } from '../check/checker.ts';
import { entryChooser, type Recalled } from '../check/recall.ts';
import { listingShelf, type Listing } from './listing.ts';
import { Ownership } from './ownership.ts';
import { resultShelf, type FileResult } from './result.ts';
import { filesOfLaunch, launchKey, type LaunchFiles } from './launch-files.ts';

/** One test file with its stored result, in one runner project and under one launch. */
export interface TestFileState extends TestFile {
  /** The test file's key in the store. */
  key: string;
  launchFiles: LaunchFiles;
  projectFolder: string;
  /** Absent if the file has never run, or its result cannot be read. */
  result?: FileResult;
  /** Absent if the file has never run. */
  record?: StoredRecord;
}

const NEVER_RUN: Check = { freshness: 'unknown', changes: [] };

/**
 * The project's files and the stored results at one moment. Taking it executes no project code.
 * Take a new one to see later changes.
 */
export class ProjectSnapshot {
  readonly checker: Checker;
  readonly discovery: Discovery;
  readonly #root: string;
  readonly #allLaunchFiles: LaunchFiles[];
  readonly #resultAt: (key: string) => Recalled<FileResult> | undefined;
  /** By launch, the record of a latest listing that an earlier one has replaced. */
  readonly #replacedListings = new Map<string, StoredRecord | undefined>();
  readonly #checks = new Map<StoredRecord, Check>();
  #ownership: Ownership;

  static async take(context: CheckerContext, store: Store): Promise<ProjectSnapshot> {
    const checker = new Checker(context, store.memory);
    const discovery = await discoverWorkspaces(context.root, context.settings, checker.files());
    return new ProjectSnapshot(context.root, store, checker, discovery);
  }

  private constructor(root: string, store: Store, checker: Checker, discovery: Discovery) {
    this.checker = checker;
    this.discovery = discovery;
    this.#root = root;
    this.#resultAt = entryChooser(resultShelf(store), checker);
    const listingAt = entryChooser(listingShelf(store), checker);
    this.#allLaunchFiles = discovery.workspaces
      .filter(({ runner }) => isSupported(runner))
      .flatMap((workspace) =>
        workspace.launches.map((launch, index) => {
          const key = launchKey(workspace, index);
          const filesOf = memoized((one?: Listing) => filesOfLaunch(workspace, one, root, checker.files()));
          const {
            data: listing,
            record,
            replaced,
          } = listingAt(key, (one) => !filesOf(one).hasNewFiles) ?? {};
          this.#replacedListings.set(key, replaced);
          const check = record && checkStored(checker, record);
          return {
            key,
            workspace,
            launch,
            listing,
            check,
            ...filesOf(listing),
          };
        }),
      );
    this.#ownership = new Ownership(discovery, this.#allLaunchFiles);
    // Choose each file's entry now, because the snapshot may outlive the store.
    this.fileStates();
  }

  allLaunchFiles(): LaunchFiles[] {
    return this.#allLaunchFiles.filter(({ workspace }) => this.#ownership.standsAlone(workspace));
  }

  /** Updates a launch with the files that its config was just seen to collect. */
  relist(launchFiles: LaunchFiles, listing: Listing, record: SealedRecord): void {
    const files = filesOfLaunch(launchFiles.workspace, listing, this.#root, this.checker.files());
    Object.assign(launchFiles, { listing, check: this.checker.check(record), ...files });
    this.#ownership = new Ownership(this.discovery, this.#allLaunchFiles);
  }

  owns({ workspace }: LaunchFiles, file: string): boolean {
    return this.#ownership.owns(workspace, file);
  }

  /** The files that can be run, of these launches or of all. */
  fileStates(allLaunchFiles: readonly LaunchFiles[] = this.allLaunchFiles()): TestFileState[] {
    return allLaunchFiles.flatMap((launchFiles) =>
      launchFiles.files
        .filter(({ file, needs }) => needs === undefined && this.owns(launchFiles, file))
        .map(({ project, file, projectFolder }) => {
          const key = launchFiles.key + JSON.stringify([project, file]);
          const { data: result, record } = this.#resultAt(key) ?? {};
          return {
            key,
            launchFiles,
            workspace: launchFiles.workspace.name,
            project,
            file,
            projectFolder,
            result,
            record,
          };
        }),
    );
  }

  /** What has changed since a launch's config was last loaded and each of its files last ran. */
  changesSinceLastRuns(launchFiles: LaunchFiles): InputChange[] {
    const records = this.fileStates([launchFiles]).map(
      ({ key, record }) => this.#resultAt(key)?.replaced ?? record,
    );
    return [this.#replacedListings.get(launchFiles.key), ...records].flatMap(
      (record) => this.check({ record }).changes,
    );
  }

  check({ record }: Pick<TestFileState, 'record'>): Check {
    if (!record) return NEVER_RUN;
    const check = this.#checks.get(record) ?? checkStored(this.checker, record);
    this.#checks.set(record, check);
    return check;
  }
}
