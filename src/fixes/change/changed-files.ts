// Lists the files of a change with their texts, and detects renames.
import { readFileSync } from 'node:fs';
import { join, posix } from 'node:path';
import { isScript } from '../../model/endings.ts';
import type { Difference } from '../../project/git/differences.ts';
import { readBlobs } from '../../project/git/repository.ts';
import { roleByName } from '../../roles/names.ts';
import { similarity } from '../../source/line-changes.ts';
import type { Change } from './change.ts';
import { isManifest } from './dependencies.ts';
import { changeRoleOf, type ChangeRole } from './roles.ts';

export interface ChangedFile extends Difference {
  role: ChangeRole;
  /** True if the file could be test code as well as source. */
  inDoubt?: boolean;
  /**
   * Read only for scripts and manifests. For a renamed file, this is the text under its old name.
   */
  oldText?: string;
  newText?: string;
  /** The old name is listed too, as deleted. */
  renamedFrom?: string;
}

/** The similarity at which git, too, calls two files a rename. */
const LEAST_SIMILARITY = 0.5;
/** Past this many pairs, only files that keep their name are paired. */
const MOST_PAIRS = 10_000;

/** The files of a change, each with the role that its name and text suggest. */
export async function changedFilesOf({ repository, fix, differences }: Change): Promise<ChangedFile[]> {
  const readable = differences.filter(isReadable);
  const blobs = await readBlobs(repository, [
    ...readable.flatMap(({ before, oldId }) => (before === 'file' && oldId ? [oldId] : [])),
    ...readable.flatMap(({ after, newId }) => (after === 'file' && newId ? [newId] : [])),
  ]);
  const files = differences.map((difference): ChangedFile => {
    const { file, after, oldId = '', newId = '' } = difference;
    if (!isReadable(difference)) return { ...difference, role: changeRoleOf({ file }, roleByName(file)) };
    const onDisk = fix === undefined && after === 'file' && newId === '';
    const oldText = blobs.get(oldId);
    const newText = onDisk ? readFileSync(join(repository.root, file), 'utf8') : blobs.get(newId);
    return {
      ...difference,
      oldText,
      newText,
      role: changeRoleOf({ file, oldText, newText }, roleByName(file)),
    };
  });
  return withRenames(files);
}

function isReadable({ file }: Difference): boolean {
  return isScript(file) || isManifest(file);
}

function withRenames(files: ChangedFile[]): ChangedFile[] {
  const added = files.filter(({ before, after }) => !before && after === 'file');
  const deleted = files.filter(({ before, after }) => before === 'file' && !after);
  const compareTexts = added.length * deleted.length <= MOST_PAIRS;
  const pairs = added
    .flatMap((to) =>
      deleted
        .map((from) => ({ from, to, score: likeness(from, to, compareTexts) }))
        .filter(({ score }) => score >= LEAST_SIMILARITY),
    )
    .toSorted((a, b) => b.score - a.score);
  const origins = new Map<ChangedFile, ChangedFile>();
  const taken = new Set<ChangedFile>();
  for (const { from, to } of pairs) {
    if (origins.has(to) || taken.has(from)) continue;
    origins.set(to, from);
    taken.add(from);
  }
  return files.map((file) => {
    const from = origins.get(file);
    return from ? { ...file, renamedFrom: from.file, oldText: from.oldText } : file;
  });
}

function likeness(from: ChangedFile, to: ChangedFile, compareTexts: boolean): number {
  if (from.role !== to.role) return 0;
  const sameName = posix.basename(from.file) === posix.basename(to.file);
  if (!compareTexts || from.oldText === undefined || to.newText === undefined)
    return sameName || from.oldId === to.newId ? LEAST_SIMILARITY : 0;
  return similarity(from.oldText, to.newText) + (sameName ? LEAST_SIMILARITY / 2 : 0);
}
