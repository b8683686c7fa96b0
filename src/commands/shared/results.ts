// Builds the test results that `run`, `summary`, `status` and `wait` answer with.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { Daemon, DaemonState } from '../../daemon/daemon.ts';
import type { Context } from '../../experiment/context.ts';
import { slowWayWarnings, uncheckedWarnings } from '../../freshness/results/caveats.ts';
import { dependenceOn } from '../../freshness/results/dependence.ts';
import { withCode } from '../../freshness/results/failure-places.ts';
import { resultsByFolder, type FolderResults } from '../../freshness/results/folders.ts';
import { omissionNotes, omissionsOf, type Omissions } from '../../freshness/results/omissions.ts';
import type { TestScope } from '../../freshness/results/scope.ts';
import { staleBuilds } from '../../freshness/results/stale-build.ts';
import type { ProjectSnapshot } from '../../freshness/results/project-snapshot.ts';
import { listTests, tally, type ListedTest, type Results } from '../../freshness/results/tally.ts';
import { Refusal } from '../../model/refusal.ts';
import type { Warning } from '../../model/warning.ts';
import { spellingsOf } from '../../project/given-path.ts';
import { staysInside } from '../../project/paths.ts';
import { kindOf } from '../../project/real-file.ts';
import { nearestWord } from '../../project/suggestion.ts';
import type { LeftOut } from '../../runners/discovery/workspaces.ts';
import type { Paged, PageOptions, Pager } from './paging.ts';

export interface ResultsFilter {
  paths?: string[];
  workspace?: string;
  failed?: true;
  shard?: string;
  testNamePattern?: string;
}

/** What `run`, `summary` and `status` all answer. */
export type ResultsData = Pick<Results, 'passing' | 'gates' | 'counts'> &
  Paged<
    Pick<Results, 'failures' | 'problems' | 'notCurrent'> &
      Pick<Omissions, 'notCollected' | 'notFollowed'> & { notWorkspaces: LeftOut[] }
  > & {
    /** The entries of the `skip` setting that leave tests out. Absent in an answer of an earlier version. */
    skippedSuites?: string[];
    warnings: Warning[];
    /** Every test in scope, if that was asked for. */
    tests?: ListedTest[];
    /** Given by `status` for folders: each of them, and those below that concern a test. */
    folders?: FolderResults[];
    /** Null unless a daemon answered. */
    daemon: DaemonState | null;
    filtered: boolean;
    filter: ResultsFilter | null;
  };

export interface ResultsOptions extends PageOptions {
  /** List every test, and not only those that fail. */
  tests?: boolean;
}

export interface Asked extends Pick<ResultsOptions, 'tests'> {
  context: Context;
  page: Pager;
  filter: ResultsFilter;
  warnings: Warning[];
  /** Given if the daemon is the one that answers. */
  daemon?: Daemon;
  /** Count the results by subfolder, for those paths of the filter that are folders. */
  byFolder?: boolean;
}

export async function resultsData(
  snapshot: ProjectSnapshot,
  scope: TestScope,
  { context, page, filter, warnings, daemon, tests, byFolder }: Asked,
): Promise<ResultsData> {
  const { passing, gates, counts, ...lists } = tally(
    snapshot,
    scope,
    daemon?.scheduler.planner.problems(snapshot, scope),
  );
  const omissions = await omissionsOf(snapshot, context);
  const { notCollected, notFollowed, skippedSuites } = omissions;
  const filtered = Object.values(filter).some((value) => value !== undefined);
  const notWorkspaces = filtered ? [] : snapshot.discovery.leftOut;
  const paged = page({ ...lists, notCollected, notFollowed, notWorkspaces });
  const folders = byFolder
    ? filter.paths?.filter((path) => kindOf(join(context.root, path)) === 'folder')
    : [];
  return {
    passing,
    gates,
    counts,
    ...paged,
    failures: withCode(paged.failures, snapshot.fileStates(), snapshot.checker),
    folders: folders?.length ? resultsByFolder(folders, snapshot, scope) : undefined,
    skippedSuites,
    warnings: [
      ...warnings,
      ...omissionNotes(omissions),
      ...(await staleBuilds(context.root, snapshot.checker.files(), scope.fileStates())),
      ...slowWayWarnings(snapshot, context),
      ...uncheckedWarnings(snapshot, context),
    ],
    tests: tests ? listTests(snapshot, scope) : undefined,
    daemon: daemon?.state() ?? null,
    filtered,
    filter: filtered ? filter : null,
  };
}

/**
 * Resolves the paths that a user gave. Throws a `Refusal` for a path outside the root, and for a
 * missing path unless a test depends on it or the daemon saw it earlier.
 */
export function selectionOf(
  given: readonly string[] | undefined,
  snapshot: ProjectSnapshot,
  context: Context,
  daemon?: Daemon,
): Pick<ResultsFilter, 'paths' | 'workspace'> {
  const paths = given?.length ? given.map((path) => knownPath(path, snapshot, context, daemon)) : undefined;
  return { paths, workspace: context.workspace };
}

export function knownPath(
  given: string,
  snapshot: ProjectSnapshot,
  context: Context,
  daemon?: Daemon,
): string {
  const [spelled, real] = spellingsOf(given, context);
  const path = staysInside(real) ? real : spelled;
  const dependsOn = dependenceOn(path, snapshot.checker, context.settings);
  const isDependedOn = (): boolean =>
    snapshot
      .fileStates()
      .some(({ record }) => record && dependsOn(record).some(({ kind }) => kind !== 'tree'));
  if (
    staysInside(path) &&
    (existsSync(join(context.root, path)) || isDependedOn() || daemon?.scheduler.removed.knows(path))
  )
    return path;
  const meant = nearestWord(path, snapshot.checker.files());
  throw new Refusal(
    'unknown-path',
    staysInside(path)
      ? `There is no ${given}, and no test depends on it.`
      : `${given} lies outside the root.`,
    meant ? `Did you mean ${meant}?` : 'Name a test file, a source file or a folder of the project.',
  );
}
