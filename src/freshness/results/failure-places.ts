// Tells whether the place of a stored failure still holds, and reads the code around it.
import type { Place } from '../../model/place.ts';
import { textOf } from '../../project/files.ts';
import { textLines } from '../../project/lines.ts';
import type { Checker } from '../check/checker.ts';
import type { TestFileState } from './project-snapshot.ts';
import type { FailedTest } from './tally.ts';

/** The lines around a place. */
export interface CodeAround {
  firstLine: number;
  lines: string[];
}

const LINES_AROUND = 2;
const MOST_COLUMNS = 500;
/** Nobody reads the code of more failures than this in one answer. */
const MOST_WITH_CODE = 50;

/** A result stays current through some edits that move lines, so only a file with the very same bytes counts. */
export function placeHolds({ file }: Place, runs: readonly TestFileState[], { disk }: Checker): boolean {
  return runs.every(({ record }) =>
    record?.groups.some((group) =>
      group.some(
        ({ kind, key, digest }) =>
          key === file && (kind === 'module' || kind === 'file') && digest === disk.digest(file),
      ),
    ),
  );
}

/** Gives the first failures the code around their places. */
export function withCode(
  failures: readonly FailedTest[],
  fileStates: readonly TestFileState[],
  checker: Checker,
): FailedTest[] {
  return failures.map((failure, index) => {
    const { place, file, project } = failure;
    if (!place || index >= MOST_WITH_CODE) return failure;
    const runs = fileStates.filter((one) => one.file === file && one.project === project);
    if (!placeHolds(place, runs, checker)) return failure;
    const firstLine = Math.max(1, place.line - LINES_AROUND);
    const lines = textLines(textOf(checker.disk.path(place.file)).trimEnd())
      .slice(firstLine - 1, place.line + LINES_AROUND)
      .map((line) => line.slice(0, MOST_COLUMNS));
    return { ...failure, code: { firstLine, lines } };
  });
}
