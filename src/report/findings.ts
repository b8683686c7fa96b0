// Turns an answer into annotations for GitHub and into test cases for JUnit.
import { isNoticed } from '../model/noticed.ts';
import type { Annotation } from './formats/renderers/annotations.ts';
import type { TestCase } from './formats/renderers/junit.ts';
import type { Review } from '../review/result.ts';
import { unexecutedRuns } from './check-findings.ts';
import { oneALine, survivorsOf } from './terminal/mutants.ts';
import type { ReportSections } from './sections.ts';
import { hunkReason } from './terminal/verify.ts';
import { spellLines, counted } from './words.ts';

type Outcome = TestCase['outcome'];

const title = (name: readonly string[]): string => name.join(' › ') || 'The whole file';
const compared = ({
  message,
  expected,
  actual,
}: {
  message: string;
  expected?: string;
  actual?: string;
}): string => (expected === undefined ? message : `${message}\nexpected: ${expected}\nactual: ${actual}`);

/** The findings to show beside the lines of a pull request. */
export function annotationsOf({ results, defects, verify, mutate, review }: ReportSections): Annotation[] {
  const list: Annotation[] = [];
  for (const failure of results?.failures ?? [])
    list.push({
      level: 'error',
      title: title(failure.name),
      message: compared(failure),
      file: failure.file,
      ...failure.place,
    });
  for (const { kind, reason, next, file } of results?.problems ?? [])
    list.push({ level: 'warning', title: kind, message: `${reason}\n${next}`, file });
  for (const { id, state, reason, place } of defects?.defects ?? [])
    if (state !== 'detected')
      list.push({ level: 'error', title: `${id}: ${state}`, message: reason, ...place });
  if (verify && verify.verdict !== 'skipped')
    list.push({
      level: verify.verdict === 'caught' ? 'notice' : 'warning',
      title: `Redproof: ${verify.verdict}`,
      message: verify.reason,
    });
  for (const { name, verdict, changed, reason, notes = [], file, line } of verify?.verdict === 'caught'
    ? []
    : (verify?.tests ?? [])) {
    if (changed)
      list.push({
        level: 'warning',
        title: `${title(name)}: ${verdict}`,
        message: [reason, ...notes.map(({ text }) => text)].join(' '),
        file,
        line,
      });
  }
  for (const hunk of verify?.hunks ?? [])
    if (hunk.state === 'loose')
      list.push({
        level: 'warning',
        title: 'A loose hunk',
        message: `No test fails when this hunk is undone: ${hunkReason(hunk)}.`,
        file: hunk.file,
        line: hunk.line,
      });
  for (const { file, name, message } of mutate?.red ?? [])
    list.push({ level: 'error', title: title(name), message, file });
  for (const mutant of mutate ? survivorsOf(mutate) : [])
    list.push({
      level: 'warning',
      title: `Mutant ${mutant.id} survived`,
      message: `${mutant.reason}\n- ${mutant.old}\n+ ${mutant.new}`,
      file: mutant.file,
      line: mutant.line,
    });
  return [...list, ...(review ? reviewAnnotations(review) : [])];
}

function reviewAnnotations({ lostKills, unexecuted, changedTests }: Review): Annotation[] {
  const warning = (
    heading: string,
    message: string,
    { file, line }: { file: string; line?: number },
  ): Annotation => ({
    level: 'warning',
    title: heading,
    message,
    file,
    line,
  });
  return [
    ...oneALine(lostKills).map((one) =>
      warning(
        'A lost kill',
        `${title([one.test.file, ...one.test.name])} killed this mutant, and no test does now.\n- ${one.old}\n+ ${one.new}`,
        one,
      ),
    ),
    ...unexecutedRuns(unexecuted).map((run) =>
      warning('Not executed', `No test executes ${spellLines(run)}.`, run),
    ),
    ...changedTests
      .filter(({ state }) => state === 'kills-nothing')
      .map((test) => warning(`${title(test.name)}: kills nothing`, test.reason, test)),
  ];
}

/** A case for each test, named defect, verified change and mutant. */
export function testCasesOf({ results, defects, verify, mutate, review }: ReportSections): TestCase[] {
  const cases = results ? resultCases(results) : [];
  for (const { id, state, freshness, reason, place } of defects?.defects ?? []) {
    const outcome: Outcome =
      state === 'detected' && freshness === 'current'
        ? undefined
        : {
            kind: state === 'survived' ? 'failure' : 'error',
            type: state === 'detected' ? freshness : state,
            message: reason,
          };
    cases.push({ suite: place.file, name: id, file: place.file, line: place.line, outcome });
  }
  if (verify) {
    const { verdict, reason: message } = verify;
    const kind = verdict === 'blind' ? 'failure' : verdict === 'skipped' ? 'skipped' : 'error';
    cases.push({
      suite: 'verify',
      name: verify.notAFix
        ? 'The tests tell the change from the code before it'
        : 'The tests would have caught the bug',
      outcome: verdict === 'caught' ? undefined : { kind, type: verdict, message },
    });
    for (const { file, line, name, verdict: own, reason } of verify.tests.filter(
      (test) => test.changed || test.verdict === 'caught',
    ))
      cases.push({
        suite: `verify ${file}`,
        name: title(name),
        file,
        line,
        outcome: own === 'caught' ? undefined : { kind: 'skipped', type: own, message: reason },
      });
  }
  for (const { title: name, message, file, line } of review ? reviewAnnotations(review) : [])
    cases.push({
      suite: `review ${file}`,
      name: `${name} at line ${line}`,
      file,
      line,
      outcome: { kind: 'failure', type: 'review', message },
    });
  for (const { id, file, line, operator, state, reason, reasonCode, old, new: code } of mutate?.mutants ??
    []) {
    const isUntried = reasonCode === 'not-tried';
    const kind = state === 'ignored' || isUntried ? 'skipped' : state === 'error' ? 'error' : 'failure';
    const outcome: Outcome = isNoticed(state)
      ? undefined
      : { kind, type: isUntried ? 'not-tried' : state, message: reason, details: `- ${old}\n+ ${code}` };
    cases.push({
      suite: `mutants ${file}`,
      name: `${operator} at line ${line} (${id})`,
      file,
      line,
      outcome,
    });
  }
  return cases;
}

function resultCases({
  tests,
  failures,
  problems,
  counts,
}: NonNullable<ReportSections['results']>): TestCase[] {
  const keyOf = (test: { file: string; project: string; name: string[]; occurrence: number }): string =>
    JSON.stringify([test.file, test.project, test.name, test.occurrence]);
  const failing = new Map(failures.map((failure) => [keyOf(failure), failure]));
  const cases = (tests ?? failures).map((test): TestCase => {
    const { file, project, name, state, freshness } = test;
    const failure = failing.get(keyOf(test));
    const isSound = freshness === 'current' && (state === 'passed' || state === 'skipped');
    const message =
      failure?.message ??
      (freshness === 'current' ? `The test's state is ${state}.` : `The test's result is ${freshness}.`);
    const outcome: Outcome = {
      kind: isSound ? 'skipped' : state === 'failed' ? 'failure' : 'error',
      type: state,
      message,
      details: failure && compared(failure),
    };
    return {
      suite: project ? `${file} [${project}]` : file,
      name: title(name),
      file,
      outcome: isSound && state === 'passed' ? undefined : outcome,
    };
  });
  return [
    ...cases,
    ...(tests ? [] : [{ suite: 'redproof', name: `${counted(counts.states.passed, 'test')} passed` }]),
    ...problems.map(({ kind, reason, file }): TestCase => ({
      suite: 'problems',
      name: `${kind} ${file ?? ''}`.trim(),
      file,
      outcome: { kind: 'error', type: kind, message: reason },
    })),
  ];
}
