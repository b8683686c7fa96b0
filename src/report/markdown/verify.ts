// The Markdown report of `verify`.
import type { VerifiedTest, VerifyResult } from '../../fixes/result.ts';
import { blocks, code, fenced, folded, plain, prose, shellLine, table } from './markup.ts';
import { alikeNote, rowsOf, testsIn } from '../verify-rows.ts';
import { hunkReason, nextStepOf, saveNote, todayNote } from '../terminal/verify.ts';
import { counted } from '../words.ts';

const HOW = `Redproof ran the change's tests twice: on the change, and on the code before it with the new tests laid over it.`;
const OF_A_FIX = `A test that passes on the first and fails on the second would have caught the bug. One that passes on both is fine if it protects other behaviour.`;
const BY = {
  assertion: 'by an assertion',
  type: 'by a type check',
  exception: 'as the old code throws',
  hang: 'as the old code hangs',
};

/** Returns an empty text for a change that was skipped. `most` is the most rows of a table. */
export function verifyMarkdown(report: VerifyResult, most: number): string {
  if (report.verdict === 'skipped') return '';
  const { tests, hunks = [], counts } = report;
  const shown = rowsOf(tests);
  const quiet = tests.length - testsIn(shown);
  const [lead = '', ...rest] = report.reason.split(/(?<=\.) (?=[A-Z]|\S+ ›|\S+:)/);
  const next = nextStepOf(report);
  return blocks([
    [`**${prose(lead)}**`, report.reasonCode === 'tests-inconclusive' ? '' : prose(rest.join(' '))]
      .join(' ')
      .trim(),
    next && `Next: ${prose(next)}`,
    ...[todayNote(report), saveNote(report)].map((note) => note && prose(note)),
    table(
      ['Test', 'Before the change'],
      shown.map((test) => [titleOf(test), `${outcomeOf(test, report)} ${alikeNote(test)}`.trim()]),
      most,
    ),
    quiet > 0 &&
      `${counted(quiet, 'unchanged test')} in the same files ${quiet === 1 ? 'does' : 'do'} not tell the two apart.`,
    counts.inconclusive > 0 &&
      `> [!WARNING]\n> ${counted(counts.inconclusive, 'test')} could not be run to a verdict, so nothing is known of ${counts.inconclusive === 1 ? 'it' : 'them'}.`,
    table(
      ['Hunk', 'Undone alone'],
      hunks.map((hunk) => [
        code(`${hunk.file}:${hunk.line}`),
        `**${hunk.state}**: ${plain(hunkReason(hunk))}`,
      ]),
      most,
    ),
    folded(
      'How this was checked',
      blocks([
        report.notAFix ? HOW : `${HOW} ${OF_A_FIX}`,
        'To repeat it:',
        fenced([commandOf(report)], 'sh'),
      ]),
    ),
  ]);
}

function titleOf({ file, name, occurrence, project }: VerifiedTest): string {
  const marks = [occurrence > 1 && `occurrence ${occurrence}`, project].filter(Boolean).join(', ');
  return `${name.length > 0 ? plain(name.join(' › ')) : 'The whole file'}${marks && ` (${plain(marks)})`}<br>${code(file)}`;
}

function outcomeOf(
  { verdict, evidence, bridged, launch, reason, notes = [] }: VerifiedTest,
  { notAFix }: VerifyResult,
): string {
  if (evidence)
    return `**Fails** ${BY[evidence]}${bridged ? ', with the new declarations added' : ''}${launch ? ` (${plain(launch)})` : ''}${notAFix ? '' : ', so it catches the bug'}.`;
  if (verdict === 'non-discriminating')
    return ['Passes too.', ...notes.map(({ text }) => prose(text))].join(' ');
  return verdict === 'skipped'
    ? 'Skipped.'
    : `**${verdict === 'flaky' ? 'Flaky' : 'No verdict'}.** ${prose(reason)}`;
}

function commandOf({ fix, base, strict, runs, hunks, workspace }: VerifyResult): string {
  return shellLine([
    'npx',
    'redproof',
    'verify',
    ...(fix === null ? [] : [fix.slice(0, 12)]),
    '--against',
    base.slice(0, 12),
    ...(strict ? ['--strict'] : []),
    ...(runs > 1 ? ['--runs', String(runs)] : []),
    ...(hunks ? ['--hunks'] : []),
    ...(workspace === null ? [] : ['--workspace', workspace]),
  ]);
}
