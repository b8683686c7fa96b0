import type { WhyAnswer } from '../../commands/why.ts';
import type { Dependent, ExplainedFile } from '../../freshness/why.ts';
import type { TestFile } from '../../model/identity.ts';
import { leftOutLines, noteLines } from './notes.ts';
import type { Style } from './style.ts';
import { counted, indented, safeLine, safeLines, paragraphs, spellLines, testTitle } from '../words.ts';

const MOST_OUTPUT_LINES = 200;
const MOST_FUNCTIONS = 10;

/** The terminal report of `why`. */
export function whyText(report: WhyAnswer, style: Style): string {
  const { tests, dependents, unrecorded, executedBy } = report;
  if (executedBy)
    return paragraphs([
      [style.strong(linesHeadline(report.path, executedBy))],
      executedBy.tests.map(({ file, name }) => testTitle([file, ...name])),
      leftOutLines(executedBy.leftOut, { tests: 'test' }),
      noteLines('Not covered:', report.problems, style),
    ]);
  return paragraphs([
    [style.strong(headline(report))],
    ...tests.map((test) => testLines(test, style)),
    dependents.length > 0 && tests.length > 0 ? ['Other test files that depend on it:'] : [],
    dependents.map((dependent) => dependentLine(dependent, style)),
    unrecorded > 0
      ? [
          `${counted(unrecorded, 'test file has', 'test files have')} no complete record, and may depend on it too.`,
        ]
      : [],
    noteLines('Not covered:', report.problems, style),
    noteLines('Warnings:', report.warnings, style),
    leftOutLines(report.leftOut, { tests: 'test file', dependents: 'dependent file', problems: 'problem' }),
    [...tests, ...dependents].some(({ freshness }) => freshness !== 'current') || unrecorded > 0
      ? ['Next: Run `redproof run`.']
      : [],
  ]);
}

function linesHeadline(
  path: string,
  { first, last, known, tests, leftOut }: NonNullable<WhyAnswer['executedBy']>,
): string {
  const place = safeLine(spellLines({ file: path, line: first, endLine: last }));
  const count = tests.length + leftOut.tests;
  if (known === 'no-statement') return `${place} holds no statement.`;
  if (known === 'partly')
    return `${counted(count, 'test is', 'tests are')} seen to execute ${place}. Others may too, since not every test could be traced.`;
  return count === 0
    ? `No test executes ${place}.`
    : `${counted(count, 'test executes', 'tests execute')} ${place}.`;
}

function headline({ path, tests, dependents, leftOut }: WhyAnswer): string {
  const [first] = tests;
  const count = tests.length + leftOut.tests;
  const reach = dependents.length + leftOut.dependents;
  if (first && count === 1) {
    const [cause] = first.causes;
    return `The result of ${safeLine(first.file)} is ${first.freshness}${cause ? `: ${safeLine(cause)}` : ''}.`;
  }
  if (count > 0) return `${safeLine(path)} has ${counted(count, 'result')}.`;
  if (reach === 0) return `No stored result depends on ${safeLine(path)}.`;
  return `An edit to ${safeLine(path)} could rerun ${counted(reach, 'test file')}.`;
}

function titleOf({ file, project }: TestFile): string {
  return safeLine(project ? `${file} [${project}]` : file);
}

function testLines(test: ExplainedFile, style: Style): string[] {
  const { freshness, inputs, causes, widened, output } = test;
  return [
    `${titleOf(test)} ${style[freshness === 'current' ? 'good' : 'warn'](freshness)}${style.dim(`, with ${counted(inputs, 'input')}`)}`,
    ...indented([
      ...causes.map(safeLine),
      ...widened.map(({ reason, keys }) =>
        style.dim(`widened, as ${reason}: ${safeLine(keys.map((key) => key || 'all').join(', '))}`),
      ),
      ...(output
        ? ['The test file printed:', ...indented(safeLines(output.trimEnd(), MOST_OUTPUT_LINES))]
        : []),
    ]),
  ];
}

function dependentLine(dependent: Dependent, style: Style): string {
  const { functions, widened } = dependent;
  const because = widened.length > 0 ? `, as ${widened.map(({ reason }) => reason).join(', and ')}` : '';
  if (functions === null) return `${titleOf(dependent)}${style.dim(`: after any edit${because}`)}`;
  const more = functions.length > MOST_FUNCTIONS ? ` and ${functions.length - MOST_FUNCTIONS} more` : '';
  const ran =
    functions.length > 0 ? `to ${safeLine(functions.slice(0, MOST_FUNCTIONS).join(', '))}${more}, or ` : '';
  return `${titleOf(dependent)}${style.dim(`: after an edit ${ran}outside function bodies`)}`;
}
