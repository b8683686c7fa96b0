// A snapshot of the project: its workspaces and test files, each with its stored result.
import type { TestFile } from '../model/identity.ts';
import type { SealedRecord } from '../model/record.ts';
import { isSupported } from '../runners/markers.ts';
import { discoverWorkspaces, type Discovery } from '../runners/workspaces.ts';
import type { Store, Stored, StoredRecord } from '../store/store.ts';
import { Checker, type Check, type CheckerContext } from './checker.ts';
import { listingShelf, type Listing } from './listing.ts';
import { Ownership } from './ownership.ts';
import { resultShelf, type FileResult } from './result.ts';
import { checkStored } from './stored.ts';
import { filesOfSuite, suiteKey, type Suite } from './suite.ts';

/** One test file with its stored result, in one runner project and under one launch. */
export interface Standing extends TestFile {
  /** The test file's key in the store. */
  key: string;
  suite: Suite;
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
export class Survey {
  readonly checker: Checker;
  readonly discovery: Discovery;
  readonly #root: string;
  readonly #suites: Suite[];
  readonly #results: Map<string, Stored<FileResult>>;
  readonly #checks = new Map<StoredRecord, Check>();
  #ownership: Ownership;

  static async take(context: CheckerContext, store: Store): Promise<Survey> {
    const checker = new Checker(context, store.memory);
    const discovery = await discoverWorkspaces(context.root, context.settings, checker.files());
    return new Survey(context.root, store, checker, discovery);
  }

  private constructor(root: string, store: Store, checker: Checker, discovery: Discovery) {
    this.checker = checker;
    this.discovery = discovery;
    this.#root = root;
    this.#results = resultShelf(store).all();
    const listings = listingShelf(store).all();
    this.#suites = discovery.workspaces
      .filter(({ runner }) => isSupported(runner))
      .flatMap((workspace) =>
        workspace.launches.map((launch, index) => {
          const key = suiteKey(workspace, index);
          const { data: listing, record } = listings.get(key) ?? {};
          const check = record && checkStored(checker, record);
          return {
            key,
            workspace,
            launch,
            listing,
            check,
            ...filesOfSuite(workspace, listing, root, checker.files()),
          };
        }),
      );
    this.#ownership = new Ownership(discovery, this.#suites);
  }

  suites(): Suite[] {
    return this.#suites.filter(({ workspace }) => this.#ownership.standsAlone(workspace));
  }

  /** Updates a suite with the files that its config was just seen to collect. */
  relist(suite: Suite, listing: Listing, record: SealedRecord): void {
    const files = filesOfSuite(suite.workspace, listing, this.#root, this.checker.files());
    Object.assign(suite, { listing, check: this.checker.check(record), ...files });
    this.#ownership = new Ownership(this.discovery, this.#suites);
  }

  owns({ workspace }: Suite, file: string): boolean {
    return this.#ownership.owns(workspace, file);
  }

  /** The files that can be run, of these suites or of all. */
  standings(suites: readonly Suite[] = this.suites()): Standing[] {
    return suites.flatMap((suite) =>
      suite.files
        .filter(({ file, needs }) => needs === undefined && this.owns(suite, file))
        .map(({ project, file, projectFolder }) => {
          const key = suite.key + JSON.stringify([project, file]);
          const { data: result, record } = this.#results.get(key) ?? {};
          return {
            key,
            suite,
            workspace: suite.workspace.name,
            project,
            file,
            projectFolder,
            result,
            record,
          };
        }),
    );
  }

  check({ record }: Standing): Check {
    if (!record) return NEVER_RUN;
    const check = this.#checks.get(record) ?? checkStored(this.checker, record);
    this.#checks.set(record, check);
    return check;
  }
}
