// The tree of `status FOLDER`.
import { posix } from 'node:path';
import type { FolderResults } from '../../freshness/results/folders.ts';
import { counted, safeLine } from '../words.ts';
import type { Style } from './style.ts';

/** Deeper levels are left out of a tree that would be longer than this. */
const MOST_ROWS = 50;

type Row = [label: string, results: FolderResults];

export function folderTreeLines(folders: readonly FolderResults[], style: Style): string[] {
  const names = new Set(folders.map(({ folder }) => folder));
  const inner = new Map<string | undefined, FolderResults[]>();
  for (const one of folders) {
    const above = posix.dirname(one.folder);
    const parent = above !== one.folder && names.has(above) ? above : undefined;
    inner.set(parent, [...(inner.get(parent) ?? []), one]);
  }
  const rowsBelow = (folder: string, indent: string, levels: number): Row[] =>
    (levels > 0 ? (inner.get(folder) ?? []) : []).flatMap((one, at, all): Row[] => {
      const [branch, line] = at === all.length - 1 ? ['└─ ', '   '] : ['├─ ', '│  '];
      const label = indent + branch + safeLine(posix.basename(one.folder));
      return [[label, one], ...rowsBelow(one.folder, indent + line, levels - 1)];
    });
  const rowsOf = (levels: number): Row[] =>
    (inner.get(undefined) ?? []).flatMap((top): Row[] => [
      [safeLine(top.folder), top],
      ...rowsBelow(top.folder, '', levels),
    ]);

  let levels = 1;
  while (rowsOf(levels).length < folders.length && rowsOf(levels + 1).length <= MOST_ROWS) levels++;
  const rows = rowsOf(levels);
  const width = Math.max(...rows.map(([label]) => label.length));
  const deeper = folders.length - rows.length;
  return [
    ...rows.map(([label, results]) => `${label.padEnd(width)}  ${countsOf(results, style)}`),
    ...(deeper > 0 ? [style.dim(`… ${counted(deeper, 'deeper folder')}; name a subfolder to see them`)] : []),
  ];
}

function countsOf({ passed, failed, notCurrent }: FolderResults, style: Style): string {
  const parts = [
    failed > 0 && style.bad(counted(failed, 'failed', 'failed')),
    passed > 0 && style[notCurrent > 0 ? 'dim' : 'good'](counted(passed, 'passed', 'passed')),
    notCurrent > 0 && style.warn(`${counted(notCurrent, 'file')} not current`),
  ];
  return parts.filter(Boolean).join(', ') || style.dim('no test ran');
}
