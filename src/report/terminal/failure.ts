// One failing test in the terminal: its message, the difference, the code, and what it printed.
import type { FailedTest } from '../../freshness/results/tally.ts';
import { spellPlace } from '../../model/place.ts';
import { failureDifference } from '../difference.ts';
import { counted, indented, safeLine, safeLines, testTitle } from '../words.ts';
import { codeAt, paintedDiff } from './code-frame.ts';
import type { Style } from './style.ts';

const MOST_OUTPUT_LINES = 20;

export function failureLines(failure: FailedTest, style: Style): string[] {
  const { file, project, name, state, freshness, launches, place, calledFrom, code } = failure;
  const notes = [
    state === 'crashed' ? state : name.length === 0 ? 'failed as a whole' : 'failed',
    project && `in project ${safeLine(project)}`,
    launches && `under launch ${launches.join(', ')} of the test script`,
    freshness !== 'current' && `(${freshness})`,
  ];
  const fact = (label: string, text: string): string => style.dim(label.padEnd(10)) + safeLine(text);
  return [
    `${style.bad('✗')} ${style.strong(testTitle([file, ...name]))} ${style.bad(notes.filter(Boolean).join(' '))}`,
    ...indented([
      ...paintedDiff(failureDifference(failure), style),
      ...(place ? [fact('at', spellPlace(place))] : []),
      // Outside the test file, a probe on the line may have moved the column.
      ...(place && code ? codeAt(place.file === file ? place : { line: place.line }, code, style) : []),
      ...(calledFrom ? [fact('from', spellPlace(calledFrom))] : []),
      ...outputLines('The test printed:', failure.output, style),
      ...outputLines('The test file printed:', failure.fileOutput, style),
    ]),
  ];
}

/** Keeps the last lines, which are nearest to the failure. */
function outputLines(heading: string, output: string | undefined, style: Style): string[] {
  if (!output?.trim()) return [];
  const lines = safeLines(output.trimEnd());
  const earlier = lines.length - MOST_OUTPUT_LINES;
  const note = earlier > 0 ? [style.dim(`… ${counted(earlier, 'earlier line')}`)] : [];
  return [style.dim(heading), ...indented([...note, ...lines.slice(-MOST_OUTPUT_LINES)])];
}
