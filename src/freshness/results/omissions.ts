// Finds the tests that a project holds and Redproof leaves out: files that no workspace collects, and scripts that it does not follow.
import { posix } from 'node:path';
import type { Context } from '../../experiment/context.ts';
import { clipReason } from '../../model/reason.ts';
import { hasTestSuffix } from '../../model/test-side.ts';
import type { Warning } from '../../model/warning.ts';
import { ignoredAmong } from '../../project/git/ignored.ts';
import { isUnder } from '../../project/paths.ts';
import { unfollowedScriptsIn, type UnfollowedScript } from '../../runners/discovery/unfollowed-scripts.ts';
import type { ProjectSnapshot } from './project-snapshot.ts';

export type Omissions = {
  /** Files that are named like tests, and that no workspace collects and no test loads. */
  notCollected: string[];
  notFollowed: UnfollowedScript[];
};

/** What the workspaces collect. */
export interface Collection {
  files: ReadonlySet<string>;
  /** The workspaces whose config has not been loaded, and which may collect any file under them. */
  unlisted: readonly string[];
}

const MOST_NAMED = 5;

export async function omissionsOf(
  snapshot: ProjectSnapshot,
  { root, settings, workspace = '.' }: Pick<Context, 'root' | 'settings' | 'workspace'>,
  collection?: Collection,
): Promise<Omissions> {
  // Skip the folders that are not treated as workspaces, because those are reported as a whole.
  const leftOut = snapshot.discovery.leftOut.map(({ folder }) => folder);
  const files = uncollectedFiles(snapshot, collection).filter(
    (file) => isUnder(workspace, file) && !leftOut.some((folder) => isUnder(folder, file)),
  );
  const ignored = await ignoredAmong(root, files);
  const packages = snapshot.checker
    .files()
    .filter((file) => posix.basename(file) === 'package.json')
    .map((file) => posix.dirname(file))
    .filter((folder) => isUnder(workspace, folder) && !leftOut.includes(folder));
  return {
    notCollected: files.filter((file) => !ignored.has(file)).toSorted(),
    notFollowed: packages.toSorted().flatMap((folder) => unfollowedScriptsIn(root, settings, folder)),
  };
}

/** The files that are named like tests, and that no workspace collects and no test loads. */
export function uncollectedFiles(
  snapshot: ProjectSnapshot,
  collection: Collection = storedCollection(snapshot),
): string[] {
  const { files, unlisted } = collection;
  const found = snapshot.checker
    .files()
    .filter(
      (file) => hasTestSuffix(file) && !files.has(file) && !unlisted.some((name) => isUnder(name, file)),
    );
  if (found.length === 0) return found;
  const groups = new Set(snapshot.fileStates().flatMap(({ record }) => record?.groups ?? []));
  const loaded = new Set(
    [...groups].flatMap((group) => group.flatMap(({ kind, key }) => (kind === 'module' ? key : []))),
  );
  return found.filter((file) => !loaded.has(file));
}

/** Puts the omissions into words, each with the setting that would include the tests. */
export function omissionNotes({ notCollected, notFollowed }: Omissions): (Warning & { workspace: string })[] {
  const more = notCollected.length - MOST_NAMED;
  const files = {
    kind: 'not-collected' as const,
    reason: clipReason(
      `No workspace collects ${notCollected.slice(0, MOST_NAMED).join(', ')}${more > 0 ? ` and ${more} more` : ''}.`,
    ),
    next: 'To run such a file, give its folder under "workspaces" in redproof.json the "scripts", "config" or "tests" that collect it.',
    workspace: '.',
  };
  const scripts = notFollowed.map(({ workspace, script, tool, scripts: setting }) => ({
    kind: 'not-followed' as const,
    reason: clipReason(
      `The script "${script}" of ${posix.join(workspace, 'package.json')} starts ${tool}, and that was not followed.`,
    ),
    next: setting
      ? `To run it too, add to redproof.json: "workspaces": ${JSON.stringify({ [workspace]: { scripts: setting } })}`
      : 'Run those tests yourself. If Redproof supports their runner, add their own folder under "workspaces" in redproof.json.',
    workspace,
  }));
  return [...(notCollected.length > 0 ? [files] : []), ...scripts];
}

function storedCollection(snapshot: ProjectSnapshot): Collection {
  const allLaunchFiles = snapshot.allLaunchFiles();
  return {
    files: new Set(
      allLaunchFiles.flatMap((launchFiles) =>
        launchFiles.files.map(({ file }) => file).filter((file) => snapshot.owns(launchFiles, file)),
      ),
    ),
    unlisted: allLaunchFiles
      .filter(({ listing }) => !listing || listing.problem)
      .map(({ workspace }) => workspace.name),
  };
}
