import type { CheckAnswer } from '../../commands/check.ts';
import { defectsHeadline, defectsText } from './defects.ts';
import { mutantsText } from './mutants.ts';
import { omissionsSentence, resultsHeadline, resultsText } from './results.ts';
import type { Style } from './style.ts';
import { verifyText } from './verify.ts';
import { counted, indented, safeLine, paragraphs } from '../words.ts';

const TITLES = {
  run: 'Tests',
  prove: 'Named defects',
  verify: 'The change',
  mutate: 'Mutants of the changed lines',
};

/** One sentence on the most urgent finding of `run`, `prove`, `verify` and `mutate`. */
export function checkHeadline(report: CheckAnswer): string {
  const { run } = report;
  if (run && !run.passing) return resultsHeadline(run);
  return laterPartsHeadline(report) + (run ? omissionsSentence(run) : '');
}

function laterPartsHeadline({ run, prove, verify, mutate, unanswered }: CheckAnswer): string {
  if (prove && !prove.verified) return defectsHeadline(prove);
  const unnoticed = mutate ? mutate.counts.survived + mutate.counts['not-reached'] : 0;
  const findings = [
    unanswered.includes('prove') && 'the named defects were not proven',
    verify?.verdict === 'blind' && 'the new tests also pass without the change',
    (verify?.verdict === 'inconclusive' || verify?.verdict === 'flaky') &&
      (verify.notAFix
        ? 'it is not known whether they pass without the change'
        : 'it is not known whether they would have caught the bug'),
    verify?.reasonCode === 'no-tests' && 'the change comes with no test',
    unnoticed > 0 && `they miss ${counted(unnoticed, 'mutant')} of the changed lines`,
    !!mutate?.counts.error && `${counted(mutate.counts.error, 'mutant has', 'mutants have')} no verdict`,
    !!mutate?.red.length &&
      `${counted(mutate.red.length, 'test is', 'tests are')} red when run for the mutants`,
  ].filter(Boolean);
  const lead = run ? 'The tests pass' : 'The tests were not run';
  if (findings.length > 0) return `${lead}, but ${findings.join(', and ')}.`;
  const proofs = [
    verify?.verdict === 'caught' && 'fail without the change',
    !!mutate?.score && 'notice every mutant of the changed lines',
  ].filter(Boolean);
  return `${lead}${proofs.length > 0 ? `, and they ${proofs.join(' and ')}` : ''}.`;
}

export function checkText(report: CheckAnswer, style: Style): string {
  const { run, prove, verify, mutate, reasons } = report;
  const texts = {
    run: run && resultsText(run, style),
    prove: prove && (prove.verified ? defectsHeadline(prove) : defectsText(prove, style)),
    verify: verify && verifyText(verify, style),
    mutate: mutate && mutantsText({ ...mutate, filter: null }, style),
  };
  const names = Object.keys(TITLES) as (keyof typeof TITLES)[];
  return paragraphs([
    [style.strong(checkHeadline(report))],
    ...names.map((name) =>
      texts[name] === null ? [] : [TITLES[name], ...indented(texts[name].split('\n'))],
    ),
    names
      .filter((name) => texts[name] === null)
      .map((name) => style.dim(`${TITLES[name]}: left out. ${safeLine(reasons[name] ?? '')}`)),
  ]);
}
