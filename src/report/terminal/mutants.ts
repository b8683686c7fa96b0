import type { MutateAnswer } from '../../commands/mutate.ts';
import type { MutateResult } from '../../mutants/mutate.ts';
import { MUTANT_STATES, type MutantResult, type MutantState } from '../../mutants/result.ts';
import { codeFrame } from './code-frame.ts';
import { noteLines } from './notes.ts';
import type { Style } from './style.ts';
import { counted, indented, safeLine, paragraphs, percent, testTitle } from '../words.ts';

type Mutated = Omit<MutateResult, 'executed'>;

const STATES: Record<MutantState, [glyph: string, tone: keyof Style, meaning: string]> = {
  survived: ['✗', 'bad', 'every test that could notice it passes'],
  'not-reached': ['○', 'warn', 'no test executes it'],
  killed: ['✓', 'good', 'a test fails with it'],
  timeout: ['∞', 'good', 'a test never ends with it'],
  ignored: ['-', 'dim', 'logging, a disable comment, or listed as equivalent'],
  error: ['?', 'warn', 'no verdict, and left out of the score'],
};
const MOST_SURVIVORS = 50;
const MOST_ROWS = 20;

export function mutantsHeadline({ counts, red, mutants, left, score }: Mutated): string {
  if (red.length > 0)
    return `${counted(red.length, 'test is', 'tests are')} red without any mutant, so there is no score.`;
  if (mutants.length === 0) return 'There is no mutant in scope.';
  const noticed = counts.killed + counts.timeout;
  const decided = noticed + counts.survived + counts['not-reached'];
  const rest = [
    counts.survived > 0 && `${counts.survived} survived`,
    counts['not-reached'] > 0 && `no test reaches ${counts['not-reached']}`,
    counts.error > left && `${counts.error - left} more could not be decided`,
    left > 0 && `${left}${score === null ? '' : ' more'} ${left === 1 ? 'is' : 'are'} left to try`,
  ].filter(Boolean);
  const lead =
    score === null
      ? `None of ${counted(mutants.length, 'mutant')} has a verdict`
      : `The tests notice ${noticed} of ${counted(decided, 'mutant')}${left > 0 ? '' : ` (${percent(score)})`}`;
  return `${lead}${rest.length > 0 ? '; ' : ''}${rest.join(', ')}.`;
}

/** At most one a line, the one that changes least. */
export function survivorsOf({ mutants }: Mutated, every = false): MutantResult[] {
  const survivors = mutants.filter(({ state }) => state === 'survived');
  const kept = new Set(
    new Map(
      survivors
        .toSorted((a, b) => b.old.length - a.old.length)
        .map((one) => [`${one.file}:${one.line}`, one]),
    ).values(),
  );
  return every ? survivors : survivors.filter((one) => kept.has(one));
}

/** By file and function, in the order of the text. */
export function byFunction(mutants: readonly MutantResult[]): [title: string, mutants: MutantResult[]][] {
  const groups = new Map<string, MutantResult[]>();
  for (const mutant of mutants) {
    const title = mutant.function ? `${mutant.function} in ${mutant.file}` : mutant.file;
    if (!groups.get(title)?.push(mutant)) groups.set(title, [mutant]);
  }
  return [...groups];
}

export function mutantsText(report: MutateAnswer, style: Style, every = false): string {
  const { counts, mutants, red, skipped, filter, left } = report;
  const shown = survivorsOf(report, every).slice(0, every ? undefined : MOST_SURVIVORS);
  const having = (state: MutantState): MutantResult[] =>
    mutants.filter((mutant) => mutant.state === state && mutant.reasonCode !== 'not-tried');
  const by = [
    filter?.paths?.join(' '),
    ...(['against', 'workspace', 'shard'] as const).map(
      (flag) => filter?.[flag] !== undefined && `--${flag} ${filter[flag]}`,
    ),
  ];
  const unreached = byFunction(having('not-reached')).map(
    ([title, list]) =>
      `${safeLine(title)}${style.dim(`, from line ${list[0]?.line}: ${counted(list.length, 'mutant')}`)}`,
  );
  const reasons = new Set(
    having('error').map(({ file, reason }) => `${safeLine(file)}: ${safeLine(reason)}`),
  );
  return paragraphs([
    [
      style.strong(mutantsHeadline(report)),
      ...(filter ? [`Filtered by ${safeLine(by.filter(Boolean).join(' '))}.`] : []),
    ],
    listed(
      'Red without any mutant:',
      red.map(
        ({ file, name, message }) =>
          `${testTitle([file, ...name])}${style.dim(`: ${safeLine(message.split('\n')[0]?.slice(0, 200) ?? '')}`)}`,
      ),
    ),
    ...byFunction(shown).map(([title, list]) => [
      style.strong(safeLine(title)),
      ...indented(list.flatMap((mutant) => survivorLines(mutant, style))),
    ]),
    counts.survived > shown.length
      ? [style.dim(`Not shown: ${counted(counts.survived - shown.length, 'survivor')}. --every shows all.`)]
      : [],
    listed('No test reaches:', unreached),
    listed('No verdict:', [...reasons]),
    listed(
      'Skipped:',
      skipped.map(({ file, reason }) => `${safeLine(file)}${style.dim(`: ${safeLine(reason)}`)}`),
    ),
    noteLines('Not covered:', report.problems.slice(0, MOST_ROWS), style),
    noteLines('Warnings:', report.warnings, style),
    MUTANT_STATES.filter((state) => counts[state] > 0).map((state) => {
      const [glyph, tone, meaning] = STATES[state];
      const untried = state === 'error' && left > 0 ? `; time ran out for ${left} of them` : '';
      return `${style[tone](glyph)} ${counts[state]} ${state}${style.dim(`: ${meaning}${untried}`)}`;
    }),
    red.length > 0
      ? ['Next: Mend the red tests.']
      : [
          ...(counts.survived > 0
            ? [
                'Next: Add what each survivor lacks. If no test could tell, run `redproof accept ID --equivalent --reason TEXT`.',
              ]
            : []),
          ...(left > 0 ? ['Next: Run `redproof mutate` again to go on where this stopped.'] : []),
        ],
  ]);
}

function survivorLines(mutant: MutantResult, style: Style): string[] {
  const { id, operator, reason, lines, reachedBy = [], reachedByCount = 0 } = mutant;
  const tests = reachedBy.slice(0, 2).map(({ file, name }) => testTitle([file, ...name]));
  const more = reachedByCount > tests.length ? ` and ${reachedByCount - tests.length} more` : '';
  return [
    `${style.bad('✗')} ${id} ${style.dim(operator)}  ${safeLine(reason)}`,
    ...indented([
      ...(lines ? codeFrame({ ...mutant, ...lines }, style) : []),
      ...(tests.length > 0 ? [style.dim(`reached by ${tests.join(', ')}${more}`)] : []),
    ]),
  ];
}

function listed(heading: string, rows: readonly string[]): string[] {
  const more = rows.length > MOST_ROWS ? [`… ${rows.length - MOST_ROWS} more; --json lists all`] : [];
  return rows.length > 0 ? [heading, ...indented([...rows.slice(0, MOST_ROWS), ...more])] : [];
}
