// Stores which test files a config collects, so that a query need not load the config.
import type { Problem } from '../../model/problem.ts';
import type { TestPatterns } from '../../model/record.ts';
import type { SlowWay } from '../../model/slow-way.ts';
import type { Unchecked } from '../../model/unchecked.ts';
import type { Session } from '../../runners/contract.ts';
import type { Shelf, Store } from '../../store/store.ts';
import { matcherOf } from './patterns.ts';

export interface ListedFile {
  project: string;
  file: string;
  /** The root-relative folder of the runner project that collects it. */
  projectFolder: string;
  /** What the file needs that Redproof cannot give, such as `browser mode`. */
  needs?: string;
}

/** What one launch of a workspace collects, kept so that a query need not load its config. */
export interface Listing {
  files: ListedFile[];
  patterns: readonly TestPatterns[];
  /** Absent in a listing that release 0.1.0 stored. */
  setupFiles?: readonly string[];
  slowWay?: SlowWay;
  unchecked?: readonly Unchecked[];
  /**
   * Files that match the patterns but that the runner did not collect. They are kept so that they
   * are not taken for new test files.
   */
  passedOver: ListedFile[];
  /**
   * Why the workspace did not load when it was last tried. The other members are then from the last
   * successful load.
   */
  problem?: Problem;
}

export const NOTHING_LISTED: Listing = { files: [], patterns: [], passedOver: [] };

export function listingShelf(store: Store): Shelf<Listing> {
  return store.shelf('listings', ({ files }) => JSON.stringify(files));
}

/** `files` are the project's, as they were before the session opened. */
export function listingOf(session: Session, root: string, files: readonly string[]): Listing {
  const listed = [
    ...session.testFiles.map(({ project, file, projectFolder }) => ({ project, file, projectFolder })),
    ...session.unsupported.map(({ workspace, project, file, needs }) => ({
      project,
      file,
      projectFolder: workspace,
      needs,
    })),
  ];
  const listing = {
    files: listed,
    patterns: session.patterns,
    setupFiles: session.setupFiles,
    slowWay: session.slowWay,
    unchecked: session.unchecked,
    passedOver: [],
  };
  return { ...listing, passedOver: addedTo(listing, root, files) };
}

/** The files that a listing's patterns match and that it does not know of. */
export function addedTo(listing: Listing, root: string, files: readonly string[]): ListedFile[] {
  return listing.patterns.flatMap((patterns) => {
    const { project, folder } = patterns;
    const known = new Set(
      [...listing.files, ...listing.passedOver].flatMap((listed) =>
        listed.project === project ? [listed.file] : [],
      ),
    );
    const matches = matcherOf(root, patterns);
    return files
      .filter((file) => !known.has(file) && matches(file))
      .map((file) => ({ project, file, projectFolder: folder }));
  });
}
