// Lists the files that differ between two commits, or between a commit and the disk.
import { lstatSync, readlinkSync, type Stats } from 'node:fs';
import { join } from 'node:path';
import { fields, git } from './program.ts';
import type { Repository } from './repository.ts';
import { rootRelative } from '../paths.ts';

export type EntryKind = 'file' | 'link' | 'submodule';

/** A path that differs between two trees. A rename is a deletion and an addition. */
export interface Difference {
  /** Root-relative, so a file of the repository that lies outside the root starts with `../`. */
  file: string;
  /** Absent if it was added. */
  before?: EntryKind;
  /** Absent if it was deleted. */
  after?: EntryKind;
  /** The ids of its old and its new content. What lies on disk has none. */
  oldId?: string;
  newId?: string;
  /** Git's mode of the new content, beside its id. */
  newMode?: string;
}

/** One record of git's raw diff format. Its path is relative to the top level. */
interface RawEntry {
  path: string;
  oldMode: string;
  newMode: string;
  oldId: string;
  newId?: string;
}

const ABSENT = '000000';
const RAW = ['--raw', '-z', '--no-renames', '--no-abbrev'];

/** What differs between two commits, given by their ids. */
export async function differencesBetween(
  repository: Repository,
  from: string,
  to: string,
): Promise<Difference[]> {
  const output = await git(repository.top, ['diff-tree', '-r', ...RAW, '--ignore-submodules=none', from, to]);
  return rawEntries(output).map((entry) => ({
    ...difference(repository, entry, kindOf(entry.newMode)),
    newId: kindOf(entry.newMode) && entry.newId,
    newMode: entry.newMode,
  }));
}

/** What differs between a commit, given by its id, and the files on disk, new files included. */
export async function differencesFrom(repository: Repository, sha: string): Promise<Difference[]> {
  const { top } = repository;
  // `git diff` would rewrite the index. This plumbing does not, but it also lists files that were only touched.
  const [tracked, untracked] = await Promise.all([
    git(top, ['diff-index', ...RAW, '--ignore-submodules=untracked', sha, '--']),
    git(top, ['ls-files', '-z', '--others', '--exclude-standard', '--exclude=node_modules']),
  ]);
  const entries = new Map(rawEntries(tracked).map((entry) => [entry.path, entry]));
  for (const path of fields(untracked)) {
    // A path that ends in a slash is a repository of its own.
    if (path.endsWith('/')) continue;
    entries.set(path, entries.get(path) ?? { path, oldMode: ABSENT, newMode: ABSENT, oldId: '' });
  }
  const touched = await onlyTouched(top, [...entries.values()]);
  return [...entries.values()]
    .filter((entry) => !touched.has(entry))
    .map((entry) => asInWorkingTree(repository, entry))
    .filter(({ before, after }) => before ?? after)
    .toSorted((a, b) => (a.file < b.file ? -1 : 1));
}

/** A file that a sparse checkout leaves out is not deleted. Git gives its content from the index. */
function asInWorkingTree(repository: Repository, entry: RawEntry): Difference {
  const { newId = '', newMode } = entry;
  const onDisk = kindOnDisk(repository.top, entry);
  if (onDisk || /^0*$/.test(newId)) return difference(repository, entry, onDisk);
  return { ...difference(repository, entry, kindOf(newMode)), newId, newMode };
}

async function onlyTouched(top: string, entries: RawEntry[]): Promise<Set<RawEntry>> {
  const unchanged = (kind: EntryKind): RawEntry[] =>
    entries.filter(
      (entry) =>
        kindOf(entry.oldMode) === kind &&
        kindOnDisk(top, entry) === kind &&
        [entry.oldMode, ABSENT].includes(entry.newMode),
    );
  const files = unchanged('file');
  const input = files.map(({ path }) => `"${path.replaceAll(/["\\]/g, '\\$&').replaceAll('\n', '\\n')}"\n`);
  const ids =
    files.length > 0 ? await git(top, ['hash-object', '--stdin-paths'], { input: input.join('') }) : '';
  const lines = ids.split('\n');
  const touched = new Set(files.filter((entry, index) => entry.oldId === lines[index]));
  for (const link of unchanged('link')) {
    const old = await git(top, ['cat-file', 'blob', link.oldId]);
    if (old === readlinkSync(join(top, link.path))) touched.add(link);
  }
  return touched;
}

function rawEntries(output: string): RawEntry[] {
  const parts = fields(output);
  return Array.from({ length: parts.length / 2 }, (_, index) => {
    const [oldMode = '', newMode = '', oldId = '', newId] = (parts[2 * index] ?? '').slice(1).split(' ');
    return { path: parts[2 * index + 1] ?? '', oldMode, newMode, oldId, newId };
  });
}

function difference({ root, top }: Repository, entry: RawEntry, after: EntryKind | undefined): Difference {
  const before = kindOf(entry.oldMode);
  return { file: rootRelative(root, join(top, entry.path)), before, after, oldId: before && entry.oldId };
}

function kindOf(mode: string): EntryKind | undefined {
  if (mode === ABSENT) return undefined;
  if (mode === '160000') return 'submodule';
  return mode === '120000' ? 'link' : 'file';
}

function kindOnDisk(top: string, entry: RawEntry): EntryKind | undefined {
  if (kindOf(entry.newMode) === 'submodule') return 'submodule';
  const stats = statsOf(join(top, entry.path));
  if (stats?.isSymbolicLink()) return 'link';
  return stats?.isFile() ? 'file' : undefined;
}

function statsOf(path: string): Stats | undefined {
  try {
    return lstatSync(path);
  } catch {
    // It is gone, or one of its folders has become a file.
    return undefined;
  }
}
