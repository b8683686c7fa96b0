// The code lenses: on each test its state and named defects, and on each function its tests and mutants.
import type { CodeLens, Command } from 'vscode-languageserver';
import type { ShownDefect, ShownFunction, ShownTest } from '../daemon/editors/view.ts';
import { isNamed } from '../defects/known-tests.ts';
import { TEST_STATES } from '../freshness/results/result.ts';
import { counted, safeLine } from '../report/words.ts';
import { commandOf } from './commands.ts';
import type { FileView } from './project-view.ts';

const MOST_DEFECTS_NAMED = 2;

export function lensesOf({ file, uri, tests, evidence }: FileView): CodeLens[] {
  // The rows of a table, and the runner projects of a file, share one line.
  const byLine = new Map<number, ShownTest[]>();
  for (const test of tests?.tests ?? []) {
    const line = test.line === undefined ? undefined : tests?.placement.editorLine(test.line);
    if (line !== undefined && !byLine.get(line)?.push(test)) byLine.set(line, [test]);
  }
  const onTests = [...byLine].map(([line, found]) => {
    const title = testsTitle(found, evidence?.defects ?? [], tests?.placement.isEdited);
    return lensAt(line, commandOf(title, 'redproof.run', { uri, testFiles: [file] }));
  });
  const onFunctions = (evidence?.source?.functions ?? []).flatMap((shown) => {
    const line = evidence?.placement.editorLine(shown.line);
    const title = functionTitle(shown, evidence?.placement.isEdited);
    return line === undefined ? [] : lensAt(line, commandOf(title, 'redproof.goToTest', { uri, line }));
  });
  return [...onTests, ...onFunctions];
}

function lensAt(line: number, command: Command): CodeLens {
  const start = { line, character: 0 };
  return { range: { start, end: start }, command };
}

function testsTitle(tests: readonly ShownTest[], all: readonly ShownDefect[], isEdited = false): string {
  const states = TEST_STATES.flatMap((state) => {
    const { length } = tests.filter((test) => test.state === state);
    return length === 0 ? [] : tests.length === 1 ? state : `${length} ${state}`;
  });
  const freshness =
    tests.find((test) => test.freshness !== 'current')?.freshness ?? (isEdited ? 'stale' : 'current');
  const defects = all.filter(({ test: named }) => named && tests.some((test) => isNamed(named, test)));
  const named = defects.slice(0, MOST_DEFECTS_NAMED).map((defect) => {
    const isOutdated = defect.state !== 'not-proven' && defect.freshness !== 'current';
    return `${safeLine(defect.id)}: ${defect.state}${isOutdated ? ` (${defect.freshness})` : ''}`;
  });
  const more = defects.length - named.length;
  return [
    states.join(', '),
    freshness,
    ...named,
    ...(more > 0 ? [counted(more, 'more named defect')] : []),
  ].join(' · ');
}

function functionTitle({ tests, mutants, killed, undecided }: ShownFunction, isEdited = false): string {
  const parts = [
    tests === undefined ? 'tests not known yet' : tests === 0 ? 'no test' : counted(tests, 'test'),
    mutants > undecided && `${killed} of ${counted(mutants, 'mutant')} killed`,
    undecided > 0 && `${mutants > undecided ? undecided : counted(undecided, 'mutant')} undecided`,
    isEdited && 'stale',
  ];
  return parts.filter(Boolean).join(' · ');
}
