import type { Answer } from '../../commands/shared/answer.ts';
import type { ResultsData } from '../../commands/shared/results.ts';
import type { RunAnswer } from '../../commands/run.ts';
import type { StatusAnswer, SummaryAnswer } from '../../commands/status.ts';
import type { WaitAnswer } from '../../commands/wait.ts';
import type { FileStanding } from '../../freshness/results/tally.ts';
import type { LeftOut } from '../../runners/discovery/workspaces.ts';
import { daemonLines } from './daemon.ts';
import { failureLines } from './failure.ts';
import { folderTreeLines } from './folder-tree.ts';
import { leftOutLines, noteLines } from './notes.ts';
import type { Style } from './style.ts';
import { counted, indented, safeLine, paragraphs } from '../words.ts';

type Report = RunAnswer | SummaryAnswer | StatusAnswer | WaitAnswer | Answer<'watch', ResultsData>;

const OUTCOMES: Record<WaitAnswer['outcome'], string> = {
  settled: '',
  superseded: 'A file was edited again during the wait. ',
  unsettled: 'The results did not settle. ',
};

const MOST_FILES = 20;
const MOST_FOLDERS = 5;

const CAUSES: Record<LeftOut['cause'], string> = {
  sample: 'a fixture, example or copy',
  excluded: 'excluded by a manifest',
  ignored: 'ignored by git',
};

/** The terminal report of `run`, `summary`, `status`, `wait` and `watch`. */
export function resultsText(report: Report, style: Style): string {
  const shown = new Set(
    report.failures.flatMap(({ file, name, state }) =>
      name.length === 0 || state === 'crashed' ? [file] : [],
    ),
  );
  const problems = report.problems.filter(
    ({ kind, file = '' }) => !(shown.has(file) && (kind === 'load-failed' || kind === 'crashed')),
  );
  return paragraphs([
    [
      style.strong((report.command === 'wait' ? OUTCOMES[report.outcome] : '') + resultsHeadline(report)),
      ...filterNote(report),
    ],
    folderTreeLines(report.folders ?? [], style),
    ...report.failures.map((failure) => failureLines(failure, style)),
    noteLines('Not covered:', problems, style),
    notCurrentLines(report.notCurrent, style),
    noteLines('Warnings:', report.warnings, style),
    leftOutLines(report.leftOut, {
      failures: 'failure',
      problems: 'problem',
      notCurrent: 'file',
      notCollected: 'uncollected file',
      notFollowed: 'script',
      notWorkspaces: 'folder',
    }),
    [...countLines(report), ...folderNote(report.notWorkspaces)].map(style.dim),
    daemonLines(report.daemon, style),
    nextStep(report),
  ]);
}

export function resultsHeadline(results: ResultsData): string {
  return outcomeOf(results) + omissionsSentence(results);
}

/**
 * The sentence after a headline that counts the tests which Redproof leaves out. Empty if it leaves
 * out none.
 */
export function omissionsSentence({
  notCollected,
  notFollowed,
  skippedSuites = [],
  leftOut,
}: ResultsData): string {
  const [files, scripts] = [
    notCollected.length + leftOut.notCollected,
    notFollowed.length + leftOut.notFollowed,
  ];
  const parts = [
    files > 0 && `${counted(files, 'test file')} that no workspace collects`,
    scripts > 0 && `${counted(scripts, 'test script')} that ${scripts === 1 ? 'was' : 'were'} not followed`,
    skippedSuites.length > 0 && `${counted(skippedSuites.length, 'suite')} that the settings skip`,
  ].filter(Boolean);
  return parts.length > 0 ? ` This leaves out ${parts.join(', and ')}.` : '';
}

function outcomeOf({ passing, counts, problems, notCurrent, leftOut, filter }: ResultsData): string {
  const { passed, failed, crashed, skipped } = counts.states;
  const problemCount = problems.length + leftOut.problems;
  const open = notCurrent.length + leftOut.notCurrent;
  const scope = filter ? ' in scope' : '';
  if (passing)
    return `${passed === 1 ? `The test${scope} passes` : `All ${counted(passed, 'test')}${scope}${skipped > 0 ? ' that run' : ''} pass`} on the files as they are.`;
  const findings = [
    failed > 0 && `${counted(failed, 'test')} failed`,
    crashed > 0 && `${counted(crashed, 'test')} crashed`,
    open > 0 && `${counted(open, 'test file has', 'test files have')} no current result`,
    problemCount > 0 &&
      `${counted(problemCount, 'problem leaves', 'problems leave')} part of the project uncovered`,
  ].filter(Boolean);
  if (findings.length > 0) return `${findings.join('; ')}.`;
  if (counts.files > 0) return `No test${scope} ran to a result.`;
  return filter?.failed ? 'No test file had failed, so none was run.' : `There is no test file${scope}.`;
}

function filterNote({ filter }: Report): string[] {
  if (!filter) return [];
  const by = [
    filter.paths?.join(' '),
    filter.testNamePattern !== undefined && `-t ${filter.testNamePattern}`,
    filter.failed && '--failed',
    filter.shard !== undefined && `--shard ${filter.shard}`,
    filter.workspace !== undefined && `--workspace ${filter.workspace}`,
  ];
  const partly = filter.testNamePattern === undefined ? '' : ' No result was stored.';
  return [
    `Filtered by ${safeLine(by.filter(Boolean).join(' '))}, so this says nothing of other tests.${partly}`,
  ];
}

function notCurrentLines(files: readonly FileStanding[], style: Style): string[] {
  if (files.length === 0) return [];
  const lines = files
    .slice(0, MOST_FILES)
    .map(({ file, project, freshness, causes: [cause = '', ...more] }) => {
      const title = safeLine(project ? `${file} [${project}]` : file);
      return `${title} ${style.warn(freshness)}${style.dim(`: ${safeLine(cause)}${more.length > 0 ? ', and more' : ''}`)}`;
    });
  const more = files.length > MOST_FILES ? [`… ${counted(files.length - MOST_FILES, 'more file')}`] : [];
  return ['Not current:', ...indented([...lines, ...more])];
}

export function countLines(report: Report): string[] {
  const { states, freshness, files } = report.counts;
  if (files === 0) return [];
  const listed = (counts: Record<string, number>): string =>
    Object.entries(counts)
      .flatMap(([name, count]) => (count > 0 ? [counted(count, name, name)] : []))
      .join(', ');
  const work =
    report.command === 'run'
      ? `Ran ${report.executed} of ${counted(files, 'test file')}.`
      : `${counted(files, 'test file')}${report.daemon || report.command === 'watch' ? '' : '; nothing was run'}.`;
  return [`Tests: ${listed(states) || 'none'}. Results: ${listed(freshness) || 'none'}.`, work];
}

function folderNote(folders: readonly LeftOut[]): string[] {
  if (folders.length === 0) return [];
  const named = folders
    .slice(0, MOST_FOLDERS)
    .map(({ folder, cause }) => `${safeLine(folder)} (${CAUSES[cause]})`);
  const more = folders.length > MOST_FOLDERS ? ` and ${folders.length - MOST_FOLDERS} more` : '';
  return [`Not taken for workspaces: ${named.join(', ')}${more}.`];
}

function nextStep({ command, notCurrent, failures, daemon }: Report): string[] {
  if (daemon && notCurrent.length + failures.length > 0)
    return [
      `Next: ${failures.length > 0 ? 'Mend the failures, and run' : 'Run'} \`redproof wait\`. \`redproof why FILE\` says more about a file.`,
    ];
  if (notCurrent.length > 0 && command !== 'run')
    return ['Next: Run `redproof run`. `redproof why FILE` gives every cause.'];
  if (failures.length > 0)
    return ['Next: Mend the failures and run `redproof run`. `redproof why FILE` shows what a file printed.'];
  if (notCurrent.length > 0)
    return [
      'Next: If a test changes a file that it reads, have it work on a copy; if a program that it starts does, add the file to "nonInputs" in redproof.json. Then run `redproof run` again.',
    ];
  return [];
}
