import type { MutateAnswer } from '../../commands/mutate.ts';
import { noticedIn } from '../../model/noticed.ts';
import type { MutateResult } from '../../mutants/mutate.ts';
import { MUTANT_STATES, type MutantResult, type MutantState } from '../../mutants/result.ts';
import { spellPlace } from '../../model/place.ts';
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
  const noticed = noticedIn(counts);
  const decided = noticed + counts.survived + counts['not-reached'];
  const rest = [
    counts.survived > 0 && `${counts.survived} survived`,
    counts['not-reached'] > 0 && `no test reaches ${counts['not-reached']}`,
    counts.error > left && `${counts.error - left} more could not be decided`,
    left > 0 && `${left}${score === null ? '' : ' more'} ${left === 1 ? 'was' : 'were'} not tried`,
  ].filter(Boolean);
  const lead =
    score === null
      ? `None of ${counted(mutants.length, 'mutant')} has a verdict`
      : `The tests notice ${noticed} of ${counted(decided, 'mutant')}${left > 0 ? '' : ` (${percent(score)})`}`;
  return `${lead}${rest.length > 0 ? '; ' : ''}${rest.join(', ')}.`;
}

/** At most one a line, unless `every` is set. */
export function survivorsOf({ mutants }: Mutated, every = false): MutantResult[] {
  const survivors = mutants.filter(({ state }) => state === 'survived');
  return every ? survivors : oneALine(survivors);
}

/** Of the mutants that begin on one line, keeps the one that changes least, and one that type-checks before any other. */
export function oneALine<One extends Pick<MutantResult, 'file' | 'line' | 'old' | 'typeError'>>(
  mutants: readonly One[],
): One[] {
  const kept = new Set(
    new Map(
      mutants
        .toSorted((a, b) => Number(!!b.typeError) - Number(!!a.typeError) || b.old.length - a.old.length)
        .map((one) => [`${one.file}:${one.line}`, one]),
    ).values(),
  );
  return mutants.filter((one) => kept.has(one));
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
    filter?.ids && `--ids ${filter.ids.join(',')}`,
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
    ...[shown.filter(({ typeError }) => !typeError), shown.filter(({ typeError }) => typeError)]
      .flatMap(byFunction)
      .map(([title, list]) => [
        style.strong(safeLine(title)),
        ...indented(list.flatMap((mutant) => survivorLines(mutant, style))),
      ]),
    counts.survived > shown.length
      ? [style.dim(`Not shown: ${counted(counts.survived - shown.length, 'survivor')}. --every shows all.`)]
      : [],
    listed('No test reaches:', unreached),
    listed('No verdict:', [...reasons]),
    skippedLines(skipped, style),
    noteLines('Not covered:', report.problems.slice(0, MOST_ROWS), style),
    noteLines('Warnings:', report.warnings, style),
    legendOf(report, style),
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

/** The report of `mutate --list`. */
export function mutantListText({ mutants, skipped }: MutateAnswer, style: Style): string {
  const row = (mutant: MutantResult): string => {
    const { id, file, line, column, operator, state, reasonCode } = mutant;
    const verdict = reasonCode === 'not-tried' ? 'not tried' : state;
    return `${id} ${safeLine(spellPlace({ file, line, column }))} ${style.dim(operator)}  ${safeLine(changeOf(mutant))}  ${style.dim(verdict)}`;
  };
  return paragraphs([
    [style.strong(`${counted(mutants.length, 'mutant is', 'mutants are')} in scope; none was run.`)],
    mutants.map(row),
    skippedLines(skipped, style),
  ]);
}

/** A mutant's old and new text, on one short line. */
export function changeOf({ old, new: code }: Pick<MutantResult, 'old' | 'new'>): string {
  return `${shortCode(old)} → ${shortCode(code)}`;
}

export function shortCode(text: string): string {
  return text.replaceAll(/\s+/g, ' ').replace(/(?<=^.{80}).+/, '…') || '(nothing)';
}

function legendOf({ counts: all, left }: Mutated, style: Style): string[] {
  const counts = { ...all, error: all.error - left };
  const rows = MUTANT_STATES.filter((state) => counts[state] > 0).map((state) => {
    const [glyph, tone, meaning] = STATES[state];
    return `${style[tone](glyph)} ${counts[state]} ${state}${style.dim(`: ${meaning}`)}`;
  });
  return left > 0 ? [...rows, `${style.dim('·')} ${left} not tried${style.dim(': the time ran out')}`] : rows;
}

function skippedLines(skipped: Mutated['skipped'], style: Style): string[] {
  return listed(
    'Skipped:',
    skipped.map(({ file, reason }) => `${safeLine(file)}${style.dim(`: ${safeLine(reason)}`)}`),
  );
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

/** A heading with its rows, of which only the first are shown. Empty without rows. */
export function listed(heading: string, rows: readonly string[]): string[] {
  const more = rows.length > MOST_ROWS ? [`… ${rows.length - MOST_ROWS} more; --json lists all`] : [];
  return rows.length > 0 ? [heading, ...indented([...rows.slice(0, MOST_ROWS), ...more])] : [];
}
