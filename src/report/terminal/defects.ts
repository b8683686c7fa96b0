import type { DefectsAnswer } from '../../commands/defects.ts';
import type { ProveAnswer } from '../../commands/prove.ts';
import type { DefectResult, DefectsResult, Gap } from '../../defects/result.ts';
import { spellPlace } from '../../model/place.ts';
import { DEFECT_STATES, type DefectState } from '../../model/verdicts.ts';
import { codeFrame, expectedAgainstActual } from './code-frame.ts';
import {
  repairBlocks,
  repairsHeadline,
  savedLines,
  unprovenBlocks,
  unprovenHeadline,
} from './defects-upkeep.ts';
import { noteLines } from './notes.ts';
import type { Style } from './style.ts';
import { counted, indented, safeLine, safeLines, paragraphs, testTitle } from '../words.ts';

type Report = ProveAnswer | DefectsAnswer;

interface Wording {
  glyph: string;
  tone: keyof Style;
  meaning: string;
  next?: string;
}

const STATES: Record<DefectState, Wording> = {
  detected: { glyph: '✓', tone: 'good', meaning: 'the test failed by its own assertion' },
  survived: {
    glyph: '✗',
    tone: 'bad',
    meaning: 'the test ran the defect and passed',
    next: 'Tighten the test of each survivor until it rejects the change shown.',
  },
  unclear: {
    glyph: '?',
    tone: 'warn',
    meaning: 'the test failed, but not reliably by its own assertion',
    next: 'For each unclear one, choose a mutation that gives a wrong result, or assert on the failure.',
  },
  'invalid-experiment': {
    glyph: '!',
    tone: 'warn',
    meaning: 'the run proves nothing',
    next: 'For each invalid experiment, make sure that the test passes as it is and runs the mutated code.',
  },
  'anchor-missing': {
    glyph: '~',
    tone: 'bad',
    meaning: '`old` does not match exactly once',
    next: 'Run `redproof defects --repair`, or update each `old` to text that its file holds exactly once.',
  },
  'invalid-definition': {
    glyph: '#',
    tone: 'bad',
    meaning: 'the definition has a mistake',
    next: 'Correct each invalid definition at the place given.',
  },
  'not-proven': {
    glyph: '·',
    tone: 'dim',
    meaning: 'valid, with no evidence yet',
    next: 'Run `redproof prove` to see whether the tests reject them.',
  },
};

const MOST_GAPS = 10;

/** The terminal report of `prove` and of `defects`. */
export function defectsText(report: Report, style: Style): string {
  const present = DEFECT_STATES.filter((state) => report.counts[state] > 0);
  const brief = report.defects.filter(isBrief);
  const { repairs, unproven } = report.command === 'defects' ? report : {};
  const saved = report.command === 'prove' ? report.saved : undefined;
  const repaired = repairs ? [[style.strong(repairsHeadline(repairs))], ...repairBlocks(repairs, style)] : [];
  if (unproven)
    return paragraphs([
      ...repaired,
      [style.strong(unprovenHeadline(unproven))],
      ...unprovenBlocks(unproven, style),
    ]);
  return paragraphs([
    ...repaired,
    [style.strong(defectsHeadline(report)), ...filterNote(report)],
    brief.map((defect) => row(defect, style)),
    ...report.defects.filter((defect) => !isBrief(defect)).map((defect) => details(defect, style)),
    pageNote(report),
    saved ? savedLines(saved) : [],
    noteLines('Warnings:', report.warnings, style),
    gapLines(report, style),
    present.map(
      (state) =>
        `${glyph(state, style)} ${report.counts[state]} ${state}${style.dim(`: ${STATES[state].meaning}`)}`,
    ),
    present.flatMap((state) => (STATES[state].next ? [`Next: ${STATES[state].next}`] : [])),
    report.notCurrent > 0 ? ['Next: Run `redproof prove` to renew the evidence that is not current.'] : [],
  ]);
}

function isBrief({ state, freshness }: DefectResult): boolean {
  return (state === 'detected' && freshness === 'current') || state === 'not-proven';
}

export function defectsHeadline({ counts, total, verified, notCurrent }: DefectsResult): string {
  const all = counted(total, 'named defect');
  const faulty = counts['anchor-missing'] + counts['invalid-definition'];
  if (total === 0) return 'No named defect is in scope, so nothing was proven.';
  if (verified)
    return total === 1
      ? 'The named defect is detected by its test.'
      : `All ${all} are detected by their tests.`;
  if (counts['not-proven'] + faulty === total) {
    if (faulty > 0) return `${faulty} of ${all} cannot be proven as written.`;
    return `${all} ${total === 1 ? 'is' : 'are'} valid and anchored; no test was run.`;
  }
  const undecided = counts.unclear + counts['invalid-experiment'];
  const rest = [
    counts.survived > 0 && `${counts.survived} survived`,
    undecided > 0 && `${undecided} could not be decided`,
    faulty > 0 && `${faulty} cannot be proven as written`,
    counts['not-proven'] > 0 && `${counts['not-proven']} not proven yet`,
    notCurrent > 0 && `the evidence of ${notCurrent} is not current`,
  ].filter(Boolean);
  return `${counts.detected} of ${all} detected${rest.length > 0 ? '; ' : ''}${rest.join(', ')}.`;
}

function filterNote({ filter }: Report): string[] {
  if (!filter) return [];
  const by = [
    filter.paths?.join(' '),
    filter.ids && `--ids ${filter.ids.join(',')}`,
    filter.against !== undefined && `--against ${filter.against}`,
    filter.shard !== undefined && `--shard ${filter.shard}`,
    filter.workspace !== undefined && `--workspace ${filter.workspace}`,
  ].filter(Boolean);
  return [
    `Filtered by ${safeLine(by.join(' '))}, which leaves out ${counted(filter.outOfScope, 'named defect')}.`,
  ];
}

function pageNote(report: Report): string[] {
  if (report.command !== 'defects' || report.leftOut.defects === 0) return [];
  const next = report.offset + report.defects.length;
  const more = next < report.total ? `; --offset ${next} shows the next` : '';
  return [`The list leaves out ${counted(report.leftOut.defects, 'named defect')}${more}.`];
}

function glyph(state: DefectState, style: Style): string {
  return style[STATES[state].tone](STATES[state].glyph);
}

function row({ state, id, test }: DefectResult, style: Style): string {
  return `${glyph(state, style)} ${safeLine(id)}${test ? `  ${style.dim(testTitle([test.file, ...test.name]))}` : ''}`;
}

function details(result: DefectResult, style: Style): string[] {
  const { state, id, place, defect, required, test, reason, edits, failure, freshness, causes } = result;
  const fact = (label: string, text: string | undefined): string[] =>
    text ? [style.dim(label.padEnd(10)) + safeLine(text)] : [];
  const [message = '', ...moreMessage] = failure ? safeLines(failure.message.trim(), 6) : [];
  return [
    `${glyph(state, style)} ${style.strong(safeLine(id))} ${style[STATES[state].tone](state)}`,
    ...indented([
      ...safeLines(reason),
      ...fact(freshness, causes.join('; ')),
      ...fact('defect', defect),
      ...fact('required', required),
      ...fact('test', test && testTitle([test.file, ...test.name])),
      ...fact('defined', reason.startsWith(`${place.file}:`) ? undefined : spellPlace(place)),
      ...fact('error', message),
      ...indented(moreMessage, 10),
      ...fact('at', failure?.place && spellPlace(failure.place)),
      ...expectedAgainstActual(failure ?? {}, style),
      ...edits.flatMap((edit) => codeFrame(edit, style)),
    ]),
  ];
}

function gapLines(report: Report, style: Style): string[] {
  const { gaps } = report;
  if (gaps.length === 0) return [];
  const left =
    Math.max(0, gaps.length - MOST_GAPS) + (report.command === 'defects' ? report.leftOut.gaps : 0);
  const line = ({ file, tests }: Gap): string => `${safeLine(file)}: ${counted(tests, 'test')}`;
  const lines = [
    ...gaps.slice(0, MOST_GAPS).map(line),
    ...(left > 0 ? [`… ${counted(left, 'more file')}`] : []),
  ];
  return ['Tests that no definition names:', ...indented(lines.map(style.dim))];
}
