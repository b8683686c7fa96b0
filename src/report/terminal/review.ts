// The lines of the terminal report of `check` on lost kills, unexecuted statements and changed tests.
import type { ChangedTest, Review } from '../../review/result.ts';
import { unexecutedRuns } from '../check-findings.ts';
import { spellLines, counted, indented, safeLine, testTitle } from '../words.ts';
import { codeFrame } from './code-frame.ts';
import { oneALine } from './mutants.ts';
import type { Style } from './style.ts';

const MOST_ROWS = 20;

export const NEXT_STEPS = {
  lostKills: 'Put back what each old test checked, or check it in another test.',
  unexecuted: 'Add a test that executes these lines.',
  changedTests: 'Have each test that kills nothing assert on what the code gives.',
};

/** The changed tests that a reader needs to look at. */
export function notableTests({ changedTests }: Review): ChangedTest[] {
  return changedTests
    .filter(({ reasonCode }) => reasonCode !== 'assertion')
    .toSorted((a, b) => Number(b.state === 'kills-nothing') - Number(a.state === 'kills-nothing'));
}

export function lostKillLines({ lostKills }: Review, style: Style): string[] {
  const shown = oneALine(lostKills).slice(0, MOST_ROWS);
  const rows = shown.flatMap(({ lines, test, ...mutant }) => [
    `${style.bad('✗')} ${mutant.id} was killed by ${testTitle([test.file, ...test.name])}`,
    ...indented(lines ? codeFrame({ ...mutant, ...lines }, style) : []),
  ]);
  return withEnding(rows, lostKills.length - shown.length, 'lost kill', NEXT_STEPS.lostKills);
}

export function unexecutedLines({ unexecuted }: Review): string[] {
  const runs = unexecutedRuns(unexecuted);
  const rows = runs.slice(0, MOST_ROWS).map((run) => safeLine(spellLines(run)));
  return withEnding(rows, runs.length - rows.length, 'place', NEXT_STEPS.unexecuted);
}

export function changedTestLines(review: Review, style: Style): string[] {
  const tests = notableTests(review);
  const glyphs = { kills: style.warn('!'), 'kills-nothing': style.bad('✗'), unknown: style.warn('?') };
  const rows = tests
    .slice(0, MOST_ROWS)
    .flatMap(({ state, file, name, reason }) => [
      `${glyphs[state]} ${testTitle([file, ...name])}`,
      `  ${safeLine(reason)}`,
    ]);
  const next = tests[0]?.state === 'kills-nothing' ? NEXT_STEPS.changedTests : undefined;
  return withEnding(rows, tests.length - MOST_ROWS, 'test', next);
}

function withEnding(rows: string[], left: number, noun: string, next: string | undefined): string[] {
  if (rows.length === 0) return [];
  return [
    ...rows,
    ...(left > 0 ? [`… ${counted(left, `more ${noun}`)}; --json lists all`] : []),
    ...(next ? [`Next: ${next}`] : []),
  ];
}
