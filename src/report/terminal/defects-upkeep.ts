// The parts of the terminal report for `defects --repair`, `defects --gaps` and `prove --try --save`.
import type { DefectsAnswer } from '../../commands/defects.ts';
import type { Repair } from '../../defects/repair/repair.ts';
import type { SavedDefinition } from '../../definitions/write.ts';
import type { UnprovenCode } from '../../review/unproven-code.ts';
import { counted, indented, safeLine, safeLines, spellLines, testTitle } from '../words.ts';
import { leftOutLines } from './notes.ts';
import type { Style } from './style.ts';

const MOST_LINES = 8;

export function repairsHeadline(repairs: readonly Repair[]): string {
  const done = repairs.filter(({ repaired }) => repaired).length;
  return repairs.length === 0
    ? 'No definition needs repair.'
    : `Repaired ${done} of ${counted(repairs.length, 'broken definition')}.`;
}

export function repairBlocks(repairs: readonly Repair[], style: Style): string[][] {
  return repairs.map(({ id, repaired, reason, before, after = before }) => {
    const [was, now] = [membersOf(before), membersOf(after)];
    const changes = was.flatMap(([label, text], at) => {
      const other = now[at]?.[1] ?? '';
      const side = (sign: string, value: string): string[] =>
        safeLines(value, MOST_LINES).map((line) => `${sign} ${line}`);
      return other === text
        ? []
        : [style.dim(label), ...side('-', text).map(style.bad), ...side('+', other).map(style.good)];
    });
    return [
      `${repaired ? style.good('✓') : style.bad('✗')} ${style.strong(safeLine(id))}  ${safeLine(reason)}`,
      ...indented(changes),
    ];
  });
}

export function unprovenHeadline({ tests, code, leftOut }: NonNullable<DefectsAnswer['unproven']>): string {
  const places = counted(
    code.length + leftOut.code,
    'executed function or branch holds',
    'executed functions and branches hold',
  );
  return `${counted(tests.length + leftOut.tests, 'test is', 'tests are')} named by no definition, and ${places} no detected defect.`;
}

export function unprovenWords({ kind, function: name, tests }: UnprovenCode): string {
  const what = kind === 'function' ? `the function ${name}` : `a branch${name && ` in ${name}`}`;
  return `${what.trim()}, executed by ${counted(tests, 'test')}`;
}

export function unprovenBlocks(
  { tests, code, leftOut }: NonNullable<DefectsAnswer['unproven']>,
  style: Style,
): string[][] {
  const block = (heading: string, rows: string[]): string[] =>
    rows.length > 0 ? [heading, ...indented(rows)] : [];
  return [
    block(
      'Tests that no definition names:',
      tests.map(({ file, name }) => testTitle([file, ...name])),
    ),
    block(
      'Code in which no detected defect lies:',
      code.map((one) => `${safeLine(spellLines(one))}${style.dim(`: ${safeLine(unprovenWords(one))}`)}`),
    ),
    leftOutLines(leftOut, { tests: 'test', code: 'place' }),
    tests.length + code.length > 0 ? [`Next: ${TRY_A_DEFECT}`] : [],
  ];
}

export const TRY_A_DEFECT =
  'Write a defect that the requirements forbid there, and run `redproof prove --try FILE --save`.';

export function savedLines(saved: readonly SavedDefinition[]): string[] {
  if (saved.length === 0) return ['Nothing was saved, as no definition is detected.'];
  return saved.map(({ id, file, added }) =>
    safeLine(`${added ? 'Saved' : 'Already saved'}: ${id} in ${file}.`),
  );
}

function membersOf({ test, mutation }: Repair['before']): [label: string, text: string][] {
  return [
    ['test', [test.file, ...test.name].join(' › ')],
    ...mutation.flatMap((edit) =>
      (['file', 'old', 'new'] as const).map((key): [string, string] => [key, edit[key]]),
    ),
  ];
}
