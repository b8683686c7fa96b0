// Finds the functions and branches that tests execute and in which no detected defect lies.
import type { DefectResult } from '../defects/result.ts';
import type { AnchoredEdit } from '../definitions/definition.ts';
import type { Execution } from '../mutants/execution.ts';
import { Lines } from '../project/lines.ts';
import { differingPart } from '../source/line-changes.ts';

export interface UnprovenCode {
  kind: 'function' | 'branch';
  file: string;
  line: number;
  endLine: number;
  /** The name of the function, or of the nearest named one around the code. Empty if there is none. */
  function: string;
  /** How many tests execute it. */
  tests: number;
}

export function unprovenCode(
  executions: readonly Execution[],
  defects: readonly DefectResult[],
  textOf: (file: string) => string,
): UnprovenCode[] {
  const changed = new Map<string, { start: number; end: number }[]>();
  for (const edit of defects.flatMap(({ state, edits }) => (state === 'detected' ? edits : [])))
    changed.set(edit.file, [...(changed.get(edit.file) ?? []), changedRangeOf(edit, textOf(edit.file))]);
  return executions.flatMap(({ statement: { file, begins, function: name }, tests }) => {
    if (!begins || tests.length === 0) return [];
    const { kind, line, endLine } = begins;
    const holdsDefect = changed
      .get(file)
      ?.some(({ start, end }) => start <= begins.end && begins.start <= end);
    return holdsDefect ? [] : [{ kind, file, line, endLine, function: name, tests: tests.length }];
  });
}

/** The offsets of what an edit really changes, which is often less than its anchor. */
function changedRangeOf({ line, before, after }: AnchoredEdit, text: string): { start: number; end: number } {
  const [inFile, inEdit] = [new Lines(text), new Lines(before.join('\n'))];
  const { start, end } = differingPart(before.join('\n'), after.join('\n'));
  const offsetOf = (offset: number): number => {
    const place = inEdit.at(offset);
    return inFile.offsetOf(line + place.line - 1, place.column);
  };
  return { start: offsetOf(start), end: offsetOf(end) };
}
