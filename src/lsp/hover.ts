// The hover on a line of source: the diff of each survivor there, why a mutant has no verdict, and the tests that execute it.
import type { Hover } from 'vscode-languageserver';
import type { LineFacts, ShownMutant, TestAt } from '../daemon/editors/view.ts';
import { fenced } from '../report/markdown/markup.ts';
import { counted, testTitle } from '../report/words.ts';
import type { LineView } from './actions.ts';

const MOST_DIFF_LINES = 12;

export function hoverOf({ view, mutants, facts }: LineView): Hover | null {
  const blocks = [
    ...mutants.flatMap(survivorBlock),
    ...undecidedBlock(mutants),
    ...(facts ? testsBlock(facts) : []),
  ];
  if (blocks.length === 0) return null;
  const note = view.evidence?.placement.isEdited ? ['Stale: the file was edited after this was found.'] : [];
  return { contents: { kind: 'markdown', value: [...note, ...blocks].join('\n\n') } };
}

function survivorBlock({ state, lines, id }: ShownMutant): string[] {
  if (state !== 'survived' || !lines) return [];
  const side = (sign: string, texts: string[]): string[] =>
    texts.slice(0, MOST_DIFF_LINES).map((text) => `${sign} ${text}`);
  return [
    `No test notices this change (mutant ${id}):`,
    fenced([...side('-', lines.before), ...side('+', lines.after)], 'diff'),
  ];
}

function undecidedBlock(mutants: readonly ShownMutant[]): string[] {
  const reasons = new Set(mutants.flatMap(({ state, reason }) => (state === 'error' ? `? ${reason}` : [])));
  return reasons.size > 0 ? ['Mutants of this line have no verdict:', fenced([...reasons], 'text')] : [];
}

function testsBlock({ tests, total, known }: LineFacts): string[] {
  if (total === 0) return known === 'wholly' ? ['No test executes this line.'] : [];
  const row = ({ file, name, state }: TestAt): string =>
    `${state === 'passed' ? '✓' : state === 'failed' ? '✗' : '·'} ${testTitle([file, ...name])}`;
  const more = total > tests.length ? [`… ${counted(total - tests.length, 'more test')}`] : [];
  return [
    `${known === 'partly' ? 'At least ' : ''}${counted(total, 'test executes', 'tests execute')} this line:`,
    fenced([...tests.map(row), ...more], 'text'),
  ];
}
