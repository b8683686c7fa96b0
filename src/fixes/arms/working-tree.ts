// Lists what the user's working tree has that a checkout lacks: installs, env files and other
// ignored files.
import { existsSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { fields, git } from '../../project/git/program.ts';
import type { Repository } from '../../project/git/repository.ts';
import { isInstalled, realPath, rootRelative, staysInside } from '../../project/paths.ts';

/**
 * The parts of the user's working tree that git does not track. Paths are relative to the top
 * level.
 */
export interface WorkingTree {
  top: string;
  /** The real paths of all working trees of the repository, the innermost first. */
  checkouts: string[];
  /** The `node_modules` folders. */
  installs: string[];
  /** Absolute paths of the `node_modules` folders above the top level, the outermost first. */
  outerInstalls: string[];
  envFiles: string[];
  /** The other ignored files and folders, such as build output. No arm has them unless `prepare` makes them. */
  ignored: string[];
}

const ENV_FILE = /^\.env(?:[.-].+|rc)?$|\.env$|^\.dev\.vars$/;
const NEVER_NEEDED =
  /(?:^|\/)(?:\.redproof|\.idea|\.vscode|\.DS_Store|coverage)(?:\/|$)|\.(?:log|tsbuildinfo)$/;
const BUILD_OUTPUT = /(?:^|\/)(?:dist|build|lib|out|generated)(?:\/|$)/;

export async function readWorkingTree({ top }: Repository): Promise<WorkingTree> {
  const [listed, worktrees] = await Promise.all([
    git(top, [
      'ls-files',
      '-z',
      '--others',
      '--ignored',
      '--directory',
      '--exclude-standard',
      '--exclude=node_modules',
    ]),
    git(top, ['worktree', 'list', '--porcelain']),
  ]);
  const paths = fields(listed).map((path) => path.replace(/\/$/, ''));
  const installs = paths.filter((path) => basename(path) === 'node_modules' && existsSync(join(top, path)));
  const envFiles = paths.filter((path) => ENV_FILE.test(basename(path)));
  const others = [...worktrees.matchAll(/^worktree (.+)$/gm)].flatMap(([, path = '']) =>
    existsSync(path) ? [realPath(path)] : [],
  );
  return {
    top,
    checkouts: [...new Set([top, ...others])].toSorted((a, b) => b.length - a.length),
    // Add the top `node_modules` by hand, because git lists its contents instead of the folder if
    // it holds a tracked file.
    installs: [...new Set([...(existsSync(join(top, 'node_modules')) ? ['node_modules'] : []), ...installs])],
    outerInstalls: installsAbove(top),
    envFiles,
    ignored: paths.filter((path) => !envFiles.includes(path) && !isInstalled(path)),
  };
}

/** Where a real path lies in the repository, unless it lies outside or in an installed package. */
export function placeInRepository({ checkouts }: WorkingTree, path: string): string | undefined {
  const place = checkouts.map((checkout) => rootRelative(checkout, path)).find(staysInside);
  return place === undefined || isInstalled(place) ? undefined : place;
}

/** The ignored files that an arm lacks, relative to the root, with likely build output first. */
export function absentIgnored({ top, ignored }: WorkingTree, root: string, armRoot: string): string[] {
  const absent = ignored
    .map((path) => rootRelative(root, join(top, path)))
    .filter((file) => !NEVER_NEEDED.test(file) && !existsSync(join(armRoot, file)));
  return absent.toSorted((a, b) => Number(BUILD_OUTPUT.test(b)) - Number(BUILD_OUTPUT.test(a)));
}

function installsAbove(folder: string): string[] {
  const parent = dirname(folder);
  if (parent === folder) return [];
  const install = join(parent, 'node_modules');
  return [...installsAbove(parent), ...(existsSync(install) ? [install] : [])];
}
