// Splits the source of a change into hunks that can be undone one at a time.
import { readBlobs, type Repository } from '../../project/git/repository.ts';
import { lineEndingOf } from '../../project/lines.ts';
import { sameAtRunTime } from '../../source/erased.ts';
import { lineChanges, type LineChange } from '../../source/line-changes.ts';
import type { ChangedFile } from '../change/changed-files.ts';
import type { Modules } from '../arms/modules.ts';

/** A run of changed lines of source, without context. */
export interface Hunk extends LineChange {
  file: string;
  /** The file in the fix. Absent if the change deletes it. */
  text?: string;
  /** The file with only this hunk undone. Absent if the change adds the file. */
  reverted?: string;
}

/** The hunks that change something at run time. Binary files, links and submodules have none. */
export async function hunksOf(
  repository: Repository,
  files: readonly ChangedFile[],
  fix: Modules,
): Promise<Hunk[]> {
  const moved = new Set(files.map(({ renamedFrom }) => renamedFrom));
  const source = files.filter(
    ({ file, role, before = 'file', after = 'file' }) =>
      role === 'source' && before === 'file' && after === 'file' && !moved.has(file),
  );
  const blobs = await readBlobs(
    repository,
    source.flatMap(({ oldId, oldText }) => (oldId && oldText === undefined ? [oldId] : [])),
  );
  return source.flatMap(({ file, after, oldId = '', oldText = blobs.get(oldId) }): Hunk[] => {
    const text = after && fix.text(file);
    if (`${oldText}${text}`.includes('\0')) return [];
    const changes = lineChanges(oldText ?? '', text ?? '');
    if (text === undefined || oldText === undefined)
      return changes.map((change) => ({ ...change, file, text, reverted: oldText }));
    return changes
      .map((change) => ({ ...change, file, text, reverted: undone(text, change) }))
      .filter(({ reverted }) => !sameAtRunTime(file, reverted, text));
  });
}

/** Where a hunk's added lines lie in a text, and what stood there before. */
export function spliceOf(
  text: string,
  { line, added, removed }: LineChange,
): { start: number; end: number; text: string } {
  const lines = text.split(/(?<=\n)/);
  const offsetOf = (count: number): number => lines.slice(0, count).join('').length;
  const ending = lineEndingOf(text);
  const [start, end] = [offsetOf(line - 1), offsetOf(line - 1 + added.length)];
  const unended = start === text.length && start > 0 && !text.endsWith('\n');
  return { start, end, text: (unended ? ending : '') + removed.map((old) => old + ending).join('') };
}

function undone(text: string, change: LineChange): string {
  const splice = spliceOf(text, change);
  return text.slice(0, splice.start) + splice.text + text.slice(splice.end);
}
