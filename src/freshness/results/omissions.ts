// Finds the tests that a project holds and Redproof leaves out: files that no workspace collects, and scripts that it does not follow.
import { posix } from 'node:path';
import type { Context } from '../../experiment/context.ts';
import { clipReason } from '../../model/reason.ts';
import { hasTestSuffix } from '../../model/test-side.ts';
import type { Warning } from '../../model/warning.ts';
import { ignoredAmong } from '../../project/git/ignored.ts';
import { isUnder } from '../../project/paths.ts';
import { howToSkip, skipEntryFor, skipEntryOf } from '../../runners/discovery/skip.ts';
import { unfollowedScriptsIn, type UnfollowedScript } from '../../runners/discovery/unfollowed-scripts.ts';
import { problemsOfProject } from './problems.ts';
import type { ProjectSnapshot } from './project-snapshot.ts';

export type Omissions = {
  /** Files that are named like tests, and that no workspace collects and no test loads. */
  notCollected: string[];
  notFollowed: UnfollowedScript[];
  /** The entries of the `skip` setting that cover something. What they cover is in no other list. */
  skippedSuites?: string[];
  /** The runner that was taken to be behind a test script which Redproof cannot read. */
  guessedRunner?: string;
  /** The workspaces whose runner is started by its config alone, because the test script hides how it starts it. */
  wrappedWorkspaces?: string[];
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
  const used = new Set(problemsOfProject(snapshot).map((problem) => skipEntryOf(settings.skip, problem)));
  const isOpen = (...names: string[]): boolean => {
    const entry = skipEntryFor(settings.skip, names);
    used.add(entry);
    return entry === undefined;
  };
  const { hasUnknownWrapper, workspaces } = snapshot.discovery;
  return {
    notCollected: files.filter((file) => !ignored.has(file) && isOpen(file)).toSorted(),
    notFollowed: packages
      .toSorted()
      .flatMap((folder) => unfollowedScriptsIn(root, settings, folder))
      .filter((found) => isOpen(found.script, found.tool, found.workspace)),
    skippedSuites: settings.skip.filter((entry) => used.has(entry)),
    guessedRunner: hasUnknownWrapper && workspace === '.' ? workspaces[0]?.runner : undefined,
    wrappedWorkspaces: workspaces
      .filter(({ name, launches }) => isUnder(workspace, name) && launches.some(({ isWrapped }) => isWrapped))
      .map(({ name }) => name),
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
export function omissionNotes(omissions: Omissions): (Warning & { workspace: string })[] {
  const { notCollected, notFollowed, skippedSuites = [], guessedRunner, wrappedWorkspaces = [] } = omissions;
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
      ? `To run it too, use \`redproof init --scripts\` or add to redproof.json: "workspaces": ${JSON.stringify({ [workspace]: { scripts: setting } })}`
      : `Run those tests yourself. ${howToSkip(script)}`,
    workspace,
  }));
  const skipped = {
    kind: 'skipped' as const,
    reason: clipReason(`The "skip" setting leaves out the tests of ${skippedSuites.join(', ')}.`),
    next: 'Run those tests yourself.',
    workspace: '.',
  };
  const wrapper = (workspace: string, effect: string): Warning & { workspace: string } => ({
    kind: 'unknown-wrapper',
    reason: `The test script${workspace === '.' ? '' : ` of ${workspace}`} starts no runner that Redproof knows, so ${effect}.`,
    next: 'If the script sets more than that, give "runner", "tests", "env" and "nodeOptions" under "workspaces" in redproof.json.',
    workspace,
  });
  return [
    ...(notCollected.length > 0 ? [files] : []),
    ...scripts,
    ...(skippedSuites.length > 0 ? [skipped] : []),
    ...(guessedRunner === undefined
      ? []
      : [wrapper('.', `only the files that show themselves to be tests are run, with ${guessedRunner}`)]),
    ...wrappedWorkspaces.map((name) => wrapper(name, 'the runner is started with its config alone')),
  ];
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
