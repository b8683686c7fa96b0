import { EVIDENCE, TEST_VERDICTS, type TestVerdict } from '../../judge/fix.ts';
import type { VerifiedHunk, VerifyResult } from '../../fixes/result.ts';
import type { ChangeReasonCode } from '../../judge/change.ts';
import { spellPlace } from '../../model/place.ts';
import { expectedAgainstActual } from './code-frame.ts';
import type { Style } from './style.ts';
import { alikeNote, rowsOf, testsIn, type VerifyRow } from '../verify-rows.ts';
import { counted, indented, safeLine, safeLines, paragraphs, testTitle } from '../words.ts';

const VERDICTS: Record<TestVerdict, { glyph: string; tone: keyof Style; meaning: string }> = {
  caught: { glyph: '✓', tone: 'good', meaning: 'passes on the fix and fails on the old code' },
  flaky: { glyph: '~', tone: 'warn', meaning: 'repeated runs disagree' },
  inconclusive: { glyph: '?', tone: 'warn', meaning: 'the runs prove nothing' },
  'non-discriminating': {
    glyph: '=',
    tone: 'dim',
    meaning: 'passes on both, as a test of other behaviour should',
  },
  skipped: { glyph: '-', tone: 'dim', meaning: 'the runner skipped it' },
};

const NEXT: Partial<Record<ChangeReasonCode, string>> = {
  blind: 'Add a test, or tighten one, so that it fails without the fix.',
  flaky: 'Make each flaky test give one answer, then check it with --runs 5.',
  'tests-inconclusive':
    'Mend what keeps each inconclusive test from a verdict, or add one that uses only what the old code has.',
  'identity-unproven':
    'Make the tests reach the project by relative paths or package names, never by an absolute path.',
  'changed-test-skipped': 'Let the skipped test run.',
  'no-changed-test': 'Add a test that fails without the fix.',
  'dependency-changed': 'Verify the change of code apart from the change of dependencies.',
  'role-in-doubt':
    'If that file is source, import it from the product or name it in `exports` of package.json. If not, move it into a test folder.',
  'no-tests': 'If this is a fix, add a test that fails without it.',
};

const MOST_ROWS = 40;

/** The terminal report of `verify`. */
export function verifyText(report: VerifyResult, style: Style): string {
  const notable = rowsOf(report.tests);
  const shown = notable.slice(0, MOST_ROWS);
  const left = report.tests.length - testsIn(shown);
  const next = nextStepOf(report);
  return paragraphs([
    [style.strong(safeLine(report.reason)), style.dim(subtitle(report))],
    ...[...new Set(shown.map(({ file }) => file))].map((file) => [
      safeLine(file),
      ...indented(shown.filter((test) => test.file === file).flatMap((test) => rows(test, style))),
    ]),
    left > 0
      ? [
          style.dim(
            `Not listed: ${counted(left, notable.length > MOST_ROWS ? 'test' : 'unchanged test')}. --json lists all.`,
          ),
        ]
      : [],
    TEST_VERDICTS.filter((verdict) => report.counts[verdict] > 0).map((verdict) =>
      legend(verdict, report, style),
    ),
    hunkLines(report.hunks, style),
    [todayNote(report), saveNote(report)].flatMap((note) => (note ? safeLine(note) : [])),
    keptLines(report),
    next ? [`Next: ${next}`] : [],
  ]);
}

export function nextStepOf({ reasonCode, today, hunks, notAFix }: VerifyResult): string | undefined {
  if (today === 'repaired' || (notAFix && /^(?:blind|no-tests|no-changed-test)$/.test(reasonCode)))
    return undefined;
  const loose = hunks?.some(({ state }) => state === 'loose');
  return (
    NEXT[reasonCode] ??
    (loose ? 'Add a test for each loose hunk, unless it changes no behaviour.' : undefined)
  );
}

export function todayNote({
  today,
  todayDetail,
}: Pick<VerifyResult, 'today' | 'todayDetail'>): string | undefined {
  const test = todayDetail?.test && [todayDetail.test.file, ...todayDetail.test.name].join(' › ');
  if (today === 'repaired') return `The gap has been repaired since: ${test} catches the bug.`;
  if (today === 'open') return 'The gap is still open: no present test catches the bug.';
  return (
    today && `Whether the gap is still open is unknown. ${todayDetail?.reason}${test ? ` (${test})` : ''}`
  );
}

export function saveNote({ save }: VerifyResult): string | undefined {
  if (!save?.saved) return save && `Nothing was saved. ${save.reason}`;
  return `${save.added ? 'Saved' : 'It was saved before'} as the named defect ${save.id} in ${save.file}.`;
}

export function hunkReason({ reasonCode, test, detail }: VerifiedHunk): string {
  return {
    failed: `${[test?.file, ...(test?.name ?? [])].join(' › ')} fails without it`,
    passed: 'the tests that reach it pass without it',
    'not-reached': 'no test reaches it',
    'not-loaded': 'the code does not load without it',
    'red-on-fix': 'a test that reaches it is red on the fix',
    flaky: 'a test failed without it, but not again or not only without it',
    blocked: `Redproof stopped the code without it from doing harm. ${detail}`,
  }[reasonCode];
}

function hunkLines(hunks: VerifyResult['hunks'], style: Style): string[] {
  if (!hunks?.length) return [];
  const marks = { held: style.good('✓ held'), loose: style.bad('✗ loose'), unknown: style.warn('? unknown') };
  const diff = (lines: string[], sign: string): string[] =>
    lines.length > 0 ? safeLines(lines.map((line) => `${sign} ${line}`).join('\n'), 6) : [];
  const lines = hunks.flatMap((hunk) => [
    `${marks[hunk.state]} ${safeLine(`${hunk.file}:${hunk.line}`)}${style.dim(`: ${safeLine(hunkReason(hunk))}`)}`,
    ...(hunk.state === 'loose'
      ? indented([...diff(hunk.removed, '-').map(style.bad), ...diff(hunk.added, '+').map(style.good)])
      : []),
  ]);
  return ['Each hunk, undone alone:', ...indented(lines)];
}

function keptLines({ kept = [] }: VerifyResult): string[] {
  const rows = kept.map(({ arm, root }) => `${arm.padEnd(8)}${safeLine(root)}`);
  return rows.length > 0
    ? ['The checkouts were kept. Remove them when you are done:', ...indented(rows)]
    : [];
}

function isQuiet(verdict: TestVerdict): boolean {
  return verdict === 'non-discriminating' || verdict === 'skipped';
}

function subtitle({ verdict, fix, base, subject, strict, runs }: VerifyResult): string {
  const change =
    fix === null ? 'the working tree' : `${fix.slice(0, 7)}${subject ? ` (${safeLine(subject)})` : ''}`;
  const flags = [strict ? ', --strict' : '', runs > 1 ? `, --runs ${runs}` : ''].join('');
  return `${verdict}: ${change} against ${base.slice(0, 7)}${flags}`;
}

function rows(test: VerifyRow, style: Style): string[] {
  const { verdict, name, occurrence, project, launch, evidence, bridged, changed, reason, failure } = test;
  const marks = [
    evidence && `by ${evidence}`,
    bridged && 'bridged',
    !changed && 'unchanged',
    occurrence > 1 && `occurrence ${occurrence}`,
    project && `project ${project}`,
    !isQuiet(verdict) && launch,
  ].filter(Boolean);
  const title = name.length > 0 ? testTitle(name) : 'the whole file';
  const head = `${glyph(verdict, style)} ${title}${marks.length > 0 ? `  ${style.dim(safeLine(marks.join(', ')))}` : ''}`;
  if (isQuiet(verdict)) return [head, ...indented((test.notes ?? []).map(({ text }) => safeLine(text)))];
  const compared = expectedAgainstActual(failure ?? {}, style);
  const why =
    evidence === 'assertion' ? (compared.length > 0 ? '' : (failure?.message.trim() ?? '')) : reason;
  return [
    head,
    ...indented([
      ...(why ? safeLines(why, 6) : []),
      ...(test.alike > 0 ? [alikeNote(test)] : []),
      ...compared,
      ...(failure?.place ? [style.dim(`at ${safeLine(spellPlace(failure.place))}`)] : []),
    ]),
  ];
}

function legend(verdict: TestVerdict, { counts, evidence }: VerifyResult, style: Style): string {
  const kinds = EVIDENCE.filter((kind) => evidence[kind] > 0).map((kind) => `${evidence[kind]} by ${kind}`);
  const split = verdict === 'caught' ? ` (${kinds.join(', ')})` : '';
  return `${glyph(verdict, style)} ${counts[verdict]} ${verdict}${split}${style.dim(`: ${VERDICTS[verdict].meaning}`)}`;
}

function glyph(verdict: TestVerdict, style: Style): string {
  return style[VERDICTS[verdict].tone](VERDICTS[verdict].glyph);
}
