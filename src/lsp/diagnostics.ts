// Puts what the daemon found in a file into diagnostics.
import { DiagnosticSeverity, type Diagnostic } from 'vscode-languageserver';
import type { FailureMark, ShownDefect, ShownMutant, Span, TestsEntry } from '../daemon/editors/view.ts';
import { failureDifference } from '../report/difference.ts';
import { changeOf } from '../report/terminal/mutants.ts';
import { counted, safeLine, testTitle } from '../report/words.ts';
import type { Placement } from './placement.ts';
import type { FileView, ProjectView } from './project-view.ts';

type Finding = Omit<Diagnostic, 'range' | 'source' | 'message'> & { span: Span; message: string };

export function diagnosticsOf(
  { file, document, tests, evidence }: FileView,
  project: ProjectView,
): Diagnostic[] {
  return [
    ...placed(tests?.placement, [
      ...(tests?.failures ?? []).map((mark) => failureFinding(mark, file, project)),
      ...(tests?.unparsed ? [syntaxFinding(tests.unparsed)] : []),
    ]),
    ...placed(evidence?.placement, [
      ...((document && evidence?.source?.mutants) ?? []).flatMap(mutantFinding),
      ...(evidence?.definitions ?? []).map(definitionFinding),
    ]),
  ];
}

/** A finding on an edited line is withdrawn. The others move with their lines, and say that they are stale. */
function placed(placement: Placement | undefined, findings: Finding[]): Diagnostic[] {
  return findings.flatMap(({ span, message, ...finding }) => {
    const range = placement?.range(span);
    const said = placement?.isEdited ? `(stale) ${message}` : message;
    return range ? { ...finding, range, message: said, source: 'redproof' } : [];
  });
}

function failureFinding(
  { span, test, otherTests, failure }: FailureMark,
  file: string,
  project: ProjectView,
): Finding {
  const isInTestFile = test.file === file;
  const subject = testTitle(isInTestFile && test.name.length > 0 ? test.name : [test.file, ...test.name]);
  const others = otherTests > 0 ? ` and ${counted(otherTests, 'more test')}` : '';
  const text = failureDifference(failure).map((line) => safeLine(line.text));
  const other = isInTestFile ? failure.place : failure.calledFrom;
  const location = other && other.file !== file ? project.locationOf(other) : undefined;
  return {
    span,
    code: 'test-failed',
    severity: DiagnosticSeverity.Error,
    message: `${subject}${others} failed: ${text.join('\n')}`,
    relatedInformation: location && [
      { location, message: isInTestFile ? 'Thrown here' : 'Called from here' },
    ],
  };
}

function syntaxFinding({
  span,
  message,
  testFiles,
  loadError,
}: NonNullable<TestsEntry['unparsed']>): Finding {
  const [firstLine = ''] = (loadError ?? '').trim().split('\n');
  const effect =
    testFiles > 0
      ? `${counted(testFiles, 'test file does', 'test files do')} not load: ${safeLine(firstLine)}`
      : 'It gets no marks until it does.';
  return {
    span,
    code: 'does-not-parse',
    severity: testFiles > 0 ? DiagnosticSeverity.Error : DiagnosticSeverity.Information,
    message: `This file does not parse: ${safeLine(message).replace(/\.?$/, '.')} ${effect}`,
  };
}

function mutantFinding(mutant: ShownMutant): Finding[] {
  const { span, state, reason, id } = mutant;
  if (state === 'survived') {
    const message = `No test notices ${safeLine(changeOf(mutant))}\n${reason}`;
    return [{ span, code: 'mutant-survived', severity: DiagnosticSeverity.Warning, message, data: { id } }];
  }
  if (state !== 'not-reached') return [];
  const message = `No test executes ${mutant.operator === 'block' ? 'the block that begins here' : 'this code'}.`;
  return [{ span, code: 'not-reached', severity: DiagnosticSeverity.Information, message, data: { id } }];
}

function definitionFinding({ span, id, state, reason }: ShownDefect & { span: Span }): Finding {
  const isInvalid = state === 'anchor-missing' || state === 'invalid-definition';
  return {
    span,
    code: isInvalid ? 'definition-invalid' : 'defect-not-detected',
    severity: DiagnosticSeverity.Error,
    message: `${safeLine(id)} (${state}): ${reason}`,
    data: { id },
  };
}
