// Renders an answer as Markdown for a comment on a pull request.
import { auditMarkdown } from '../audit-documents.ts';
import { checkFindings, inReportOrder, type Topic } from '../check-findings.ts';
import { defectsHeadline } from '../terminal/defects.ts';
import {
  blocks,
  code,
  fenced,
  fitted,
  folded,
  MAX_MARKDOWN_LENGTH,
  plain,
  prose,
  shellLine,
  table,
} from './markup.ts';
import { byFunction, mutantsHeadline, survivorsOf } from '../terminal/mutants.ts';
import { sectionsOf, type ReportSections, type Reportable } from '../sections.ts';
import { resultsHeadline } from '../terminal/results.ts';
import {
  changeCell,
  changedTestsMarkdown,
  lostKillsMarkdown,
  testCell,
  unexecutedMarkdown,
} from './review.ts';
import { verifyMarkdown } from './verify.ts';

/** Room for the hidden mark by which a posted comment is found again. */
const MARK_ROOM = 64;

/** An answer as Markdown that fits in a comment. */
export function commentOf(answer: Reportable): string {
  const { results, defects, verify, mutate } = sectionsOf(answer);
  const render = (most: number): string => {
    if (answer.command === 'audit') return auditMarkdown(answer, most);
    const [tests = '', named = '', change = '', mutants = ''] = [
      results && resultsMarkdown(results, most),
      defects && defectsMarkdown(defects, most),
      verify && verifyMarkdown(verify, most),
      mutate && mutantsMarkdown(mutate, most),
    ].map((section) => section ?? '');
    if (answer.command !== 'check') return blocks([tests, named, change, mutants]);
    const [headline, ...others] = checkFindings(answer);
    const topics: Record<Topic, string> = {
      'old-code': change,
      'lost-kills': lostKillsMarkdown(answer, most),
      unexecuted: unexecutedMarkdown(answer, most),
      survivors: mutants,
      'changed-tests': changedTestsMarkdown(answer, most),
    };
    const repeat = shellLine([
      'npx',
      'redproof',
      'check',
      ...(answer.against === null ? [] : ['--against', answer.against]),
    ]);
    return blocks([
      `### ${prose(headline.sentence)}`,
      others.map(({ sentence }) => `- ${prose(sentence)}`).join('\n'),
      ...inReportOrder(answer, { tests, named, topics }),
      folded('Repeat all of this', fenced([repeat], 'sh')),
    ]);
  };
  return fitted(render, MAX_MARKDOWN_LENGTH - MARK_ROOM);
}

function resultsMarkdown(results: NonNullable<ReportSections['results']>, most: number): string {
  const { failures, problems, warnings, notCurrent } = results;
  return blocks([
    `**${resultsHeadline(results)}**`,
    table(
      ['Failing test', 'Error'],
      failures.map(({ file, name, message }) => [
        testCell(file, name),
        plain(message.trim().split('\n')[0] ?? ''),
      ]),
      most,
    ),
    table(
      ['Not covered', 'Next'],
      problems.map(({ reason, next }) => [prose(reason), prose(next)]),
      most,
    ),
    table(
      ['Warning', 'Next'],
      warnings.map(({ reason, next }) => [prose(reason), prose(next)]),
      most,
    ),
    table(
      ['Not current', 'Why'],
      notCurrent.map(({ file, causes }) => [code(file), plain(causes[0] ?? '')]),
      most,
    ),
  ]);
}

function defectsMarkdown(report: NonNullable<ReportSections['defects']>, most: number): string {
  const open = report.defects.filter(
    ({ state, freshness }) => state !== 'detected' || freshness !== 'current',
  );
  const rows = open.map(({ id, test, state, freshness, reason }) => [
    code(id),
    test ? testCell(test.file, test.name) : '',
    freshness === 'stale' ? `Was ${state}; its evidence is stale.` : `**${state}**: ${prose(reason)}`,
  ]);
  return blocks([`**${defectsHeadline(report)}**`, table(['Named defect', 'Test', 'State'], rows, most)]);
}

function mutantsMarkdown(report: NonNullable<ReportSections['mutate']>, most: number): string {
  const survivors = survivorsOf(report).map((one) => [
    code(`${one.file}:${one.line}`),
    changeCell(one),
    plain(one.reason),
  ]);
  const unreached = byFunction(report.mutants.filter(({ state }) => state === 'not-reached')).map(
    ([title, list]) => [plain(title), String(list.length)],
  );
  return blocks([
    `**${mutantsHeadline(report)}**`,
    table(
      ['Red test', 'Error'],
      report.red.map(({ file, name, message }) => [
        testCell(file, name),
        plain(message.split('\n')[0] ?? ''),
      ]),
      most,
    ),
    table(['Survivor', 'Change', 'What is missing'], survivors, most),
    table(['No test reaches', 'Mutants'], unreached, most),
  ]);
}
