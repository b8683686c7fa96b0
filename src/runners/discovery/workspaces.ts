// Lists all workspaces of a repository, and the folders that are left out.
import { readdir } from 'node:fs/promises';
import { join, posix } from 'node:path';
import picomatch from 'picomatch';
import type { Problem } from '../../model/problem.ts';
import { hasTestSuffix } from '../../model/test-side.ts';
import type { Workspace } from '../../model/workspace.ts';
import { textOf } from '../../project/files.ts';
import { ignoredAmong } from '../../project/git/ignored.ts';
import { membersOf, PNPM_MANIFEST } from '../../project/members.ts';
import { isUnder, staysInside } from '../../project/paths.ts';
import { kindOf, realFile } from '../../project/real-file.ts';
import type { Settings } from '../../project/settings.ts';
import { runnerNamed } from '../registry.ts';
import { markedWorkspace, workspacesAbove } from './discovery.ts';
import { importsRunner } from './evident-tests.ts';
import { mayMarkWorkspace } from './markers.ts';
import { outsideRoot, uncoveredIn, unreadableManifest } from './uncovered.ts';

export interface Discovery {
  /** Outer ones first. Those whose runner is unsupported are here too, and each has a problem. */
  workspaces: Workspace[];
  /** True if the root has no test script or config, and is a workspace only for the tests that lie in no other. */
  unmarkedRoot: boolean;
  /** Folders that look like workspaces and are taken for none. An entry under `workspaces` in the settings overrules that. */
  leftOut: LeftOut[];
  problems: Problem[];
  /** The root's test script starts no runner that Redproof knows, and its tests import one. */
  hasUnknownWrapper?: boolean;
}

export interface LeftOut {
  folder: string;
  /** It lies among fixtures, examples or a tool's copies, a manifest's `!` pattern excludes it, or git ignores it. */
  cause: 'sample' | 'excluded' | 'ignored';
}

const SAMPLE_FOLDER =
  /(?:^|\/)(?:_*(?:[\w.]+[-_])?fixtures?_*|examples?|samples?|demos?|templates?(?:-[^/]+)?|playgrounds?|test-?data|__mocks__|vendor|\.stryker-tmp|\.yalc)(?:\/|$)/i;
const BELOW_TESTS = /(?:^|\/)(?:tests?|__tests__)\//;
const TEST_BY_PLACE = /(?:^|\/)(?:(?:test|__tests__)\/.*|test(?:-[^/]*)?)\.[cm]?[jt]sx?$/;

/** Every workspace of a repository, given all its root-relative files. Executes no project code. */
export async function discoverWorkspaces(
  root: string,
  settings: Settings,
  files: readonly string[],
): Promise<Discovery> {
  const present = new Set(files);
  const has = (folder: string, name: string): boolean => present.has(posix.join(folder, name));
  const marked = files
    .filter((file) => mayMarkWorkspace(posix.basename(file)))
    .map((file) => posix.dirname(file));
  const declared = new Set(['.', ...Object.keys(settings.workspaces)]);
  const folders = [...new Set([...declared, ...marked])].toSorted(outerFirst);
  const ignored = await ignoredAmong(
    root,
    folders.filter((folder) => !declared.has(folder)),
  );

  const discovery: Discovery = { workspaces: [], unmarkedRoot: false, leftOut: [], problems: [] };
  const excluded = new Set<string>();
  const causeOf = (folder: string): LeftOut['cause'] | undefined => {
    if (declared.has(folder)) return undefined;
    if (excluded.has(folder)) return 'excluded';
    if (ignored.has(folder)) return 'ignored';
    const owner = folders.findLast((outer) => declared.has(outer) && isUnder(outer, folder)) ?? '.';
    const below = posix.relative(owner, folder);
    if (SAMPLE_FOLDER.test(below) || (BELOW_TESTS.test(below) && has(folder, 'package.json')))
      return 'sample';
    return discovery.leftOut.find((outer) => isUnder(outer.folder, folder) && isUnder(owner, outer.folder))
      ?.cause;
  };

  for (const folder of folders) {
    const workspace = markedWorkspace(root, settings, folder);
    const cause = causeOf(folder);
    if (cause) {
      discovery.leftOut.push({ folder, cause });
      continue;
    }
    if (workspace) discovery.workspaces.push(workspace);
    discovery.problems.push(...uncoveredIn(root, settings, folder, workspace, has(folder, 'package.json')));

    const { include, exclude, broken } = await membersOf(join(root, folder), has(folder, PNPM_MANIFEST));
    if (broken) discovery.problems.push(unreadableManifest(folder, PNPM_MANIFEST));
    if (include.length === 0) continue;
    const [isIncluded, isExcluded] = [matcher(folder, include), matcher(folder, exclude)];
    for (const member of folders) {
      if (isExcluded(member)) excluded.add(member);
      else if (isIncluded(member) && has(member, 'package.json') && !ignored.has(member))
        declared.add(member);
    }
    const outside = [
      ...include.map((pattern) => posix.join(folder, pattern)).filter((path) => !staysInside(path)),
      ...(await linkedOutside(root, folder, include)).filter((link) => !isExcluded(link)),
    ];
    discovery.problems.push(...outside.map((path) => outsideRoot(folder, path)));
  }
  return withRoot(discovery, root, settings, files);
}

function outerFirst(a: string, b: string): number {
  return Number(b === '.') - Number(a === '.') || (a < b ? -1 : 1);
}

/** Matches the root-relative folders below `folder` by patterns that are relative to it. */
function matcher(folder: string, patterns: string[]): (path: string) => boolean {
  const matches = picomatch(patterns);
  return (path) => path !== folder && isUnder(folder, path) && matches(posix.relative(folder, path));
}

/** The members that are links to packages outside the root. One that stays inside is found at its real place. */
async function linkedOutside(root: string, folder: string, patterns: string[]): Promise<string[]> {
  const isMember = matcher(folder, patterns);
  const parents = patterns.map((pattern) => {
    const { base, isGlob } = picomatch.scan(pattern);
    return posix.join(folder, isGlob ? base : posix.dirname(base));
  });
  const listed = [...new Set(parents)].filter(staysInside).map(async (parent) => {
    const entries = await readdir(join(root, parent), { withFileTypes: true }).catch(() => []);
    return entries.filter((entry) => entry.isSymbolicLink()).map(({ name }) => posix.join(parent, name));
  });
  return (await Promise.all(listed))
    .flat()
    .filter((link) => isMember(link) && kindOf(join(root, link, 'package.json')) === 'file')
    .filter((link) => !staysInside(realFile(root, link) ?? link));
}

/** Adds an unmarked root if it is all there is, or if some test lies in no other workspace. */
function withRoot(
  discovery: Discovery,
  root: string,
  settings: Settings,
  files: readonly string[],
): Discovery {
  const { workspaces, leftOut, problems } = discovery;
  if (workspaces[0]?.name === '.') return discovery;
  const taken = [...workspaces.map(({ name }) => name), ...leftOut.map(({ folder }) => folder)];
  const isStray = (file: string): boolean =>
    (hasTestSuffix(file) || TEST_BY_PLACE.test(file)) && !taken.some((folder) => isUnder(folder, file));
  const [unmarked] = workspacesAbove(root, settings, 'package.json');
  if (!unmarked || (workspaces.length > 0 && !files.some(isStray))) return discovery;
  const own = problems.some(({ workspace }) => workspace === '.')
    ? []
    : uncoveredIn(root, settings, '.', unmarked, false);
  const runner = runnerNamed(unmarked.runner);
  const unknown = problems.find(({ workspace, kind }) => workspace === '.' && kind === 'unsupported-runner');
  const hasUnknownWrapper =
    !!unknown &&
    !!runner &&
    files.some((file) => isStray(file) && importsRunner(textOf(join(root, file)), runner));
  return {
    workspaces: [unmarked, ...workspaces],
    unmarkedRoot: true,
    leftOut,
    hasUnknownWrapper,
    problems: [...own, ...problems.filter((problem) => !hasUnknownWrapper || problem !== unknown)],
  };
}
