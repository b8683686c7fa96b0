// The terminal report of `check`.
import type { CheckAnswer } from '../../commands/check.ts';
import { checkFindings, inReportOrder, type Finding, type Topic } from '../check-findings.ts';
import { sectionsOf } from '../sections.ts';
import { defectsHeadline, defectsText } from './defects.ts';
import { mutantsText } from './mutants.ts';
import { resultsText } from './results.ts';
import { changedTestLines, lostKillLines, unexecutedLines } from './review.ts';
import type { Style } from './style.ts';
import { verifyText } from './verify.ts';
import { indented, safeLine, paragraphs } from '../words.ts';

const PARTS = {
  run: 'Tests',
  prove: 'Named defects',
  verify: 'The change',
  mutate: 'Mutants of the changed lines',
};
const GLYPHS: Record<Finding['tone'], string> = { bad: '✗', warn: '!', good: '✓' };

export function checkText(report: CheckAnswer, style: Style): string {
  const { run, prove, mutate, reasons } = report;
  const { verify } = sectionsOf(report);
  const [headline, ...others] = checkFindings(report);
  const section = (title: string, text: string | string[] | null | undefined): string[] =>
    text?.length ? [title, ...indented(typeof text === 'string' ? text.split('\n') : text)] : [];
  const topics: Record<Topic, string[]> = {
    'old-code': section(PARTS.verify, verify && verifyText(verify, style)),
    'lost-kills': section('Kills that were lost', lostKillLines(report, style)),
    unexecuted: section('Changed lines that no test executes', unexecutedLines(report)),
    survivors: section(PARTS.mutate, mutate && mutantsText({ ...mutate, filter: null, warnings: [] }, style)),
    'changed-tests': section('New and edited tests', changedTestLines(report, style)),
  };
  const tests = section(PARTS.run, run && resultsText(run, style));
  const defects = section(
    PARTS.prove,
    prove && (prove.verified ? defectsHeadline(prove) : defectsText(prove, style)),
  );
  const leftOut = (Object.keys(PARTS) as (keyof typeof PARTS)[]).filter((name) => report[name] === null);
  return paragraphs([
    [
      style.strong(safeLine(headline.sentence)),
      ...others.map(({ tone, sentence }) => `${style[tone](GLYPHS[tone])} ${safeLine(sentence)}`),
    ],
    ...inReportOrder(report, { tests, named: defects, topics }),
    leftOut.map((name) => style.dim(`${PARTS[name]}: left out. ${safeLine(reasons[name] ?? '')}`)),
  ]);
}
