// The screens of `watch`.
import type { SummaryAnswer } from '../../commands/status.ts';
import type { ListedTest } from '../../freshness/results/tally.ts';
import { daemonLines } from './daemon.ts';
import { failureLines } from './failure.ts';
import { countLines, resultsHeadline } from './results.ts';
import type { Style } from './style.ts';
import { counted, safeLine, paragraphs, testTitle } from '../words.ts';

/** What the keys have chosen. */
export interface WatchView {
  /** By default, each failure gets two lines. A list is a page of text, such as a command's report. */
  page?: 'failures' | 'help' | string[];
  /** Keep to the tests whose file or name holds this. */
  filter?: string;
  /** The filter is being typed. */
  isTyping?: boolean;
  /** How many lines of the page are scrolled out of sight. */
  scrolled?: number;
}

const KEYS: [key: string, does: string][] = [
  ['f', 'Show the failures in full, or briefly again'],
  ['/', 'Filter the tests by a part of their file’s path or their name'],
  ['a', 'Run all test files again'],
  ['u', 'Update the snapshots of the test files whose failures are shown'],
  ['m', 'Mutate the lines that changed since the last commit'],
  ['↑ ↓', 'Scroll by a line; Page Up and Page Down by a screen'],
  ['Esc', 'Stop what a key began, go back, or clear the filter'],
  ['h', 'Show this help'],
  ['q', 'Leave'],
];

const COLOUR_CODE = String.raw`\u001B\[\d+m`;

const GLYPHS: Partial<Record<ListedTest['state'], [glyph: string, tone: keyof Style]>> = {
  passed: ['✓', 'good'],
  skipped: ['↓', 'dim'],
};

/** One screen. The headline and the daemon's activity stay visible, however many tests fail. */
export function watchScreen(
  summary: SummaryAnswer,
  style: Style,
  { rows, columns }: { rows: number; columns: number },
  view: WatchView = {},
): { lines: string[]; scrolled: number } {
  const { passing, failures, daemon } = summary;
  const head = [
    style[passing ? 'good' : failures.length > 0 ? 'bad' : 'warn'](style.strong(resultsHeadline(summary))),
    ...countLines(summary).slice(0, 1).map(style.dim),
  ];
  const foot = [...daemonLines(daemon, style), keyLine(view, style)];
  // The brief list keeps to its lines, and the terminal cuts those that are too long.
  const page = pageOf(summary, style, view).flatMap((line) => (view.page ? wrapped(line, columns) : line));
  // Reserve two empty lines between the blocks, and one line that says what is left out.
  const room = Math.max(0, rows - head.length - foot.length - 3);
  const scrolled = Math.max(0, Math.min(view.scrolled ?? 0, page.length - room));
  const below = page.length - scrolled - room;
  const rest = below > 0 ? [style.dim(`… ${counted(below, 'more line')}; ↓ scrolls`)] : [];
  const text = paragraphs([head, [...page.slice(scrolled, scrolled + room), ...rest], foot]);
  return { lines: text.split('\n').slice(0, rows), scrolled };
}

/** Colour codes take no column. */
function wrapped(line: string, columns: number): string[] {
  return (
    line.match(new RegExp(`(?:(?:${COLOUR_CODE})*[^\\u001B]){1,${columns}}(?:${COLOUR_CODE})*`, 'gu')) ?? ['']
  );
}

function keyLine({ page, filter = '', isTyping }: WatchView, style: Style): string {
  if (isTyping) return `Filter: ${safeLine(filter)}▏ ${style.dim('Enter keeps it, Esc clears it')}`;
  if (page) return style.dim('Esc back  h help  q leave');
  if (filter) return `Filter: ${safeLine(filter)}  ${style.dim('Esc clears it, h help, q leave')}`;
  return style.dim('f failures  / filter  a run all  u update snapshots  m mutate  h help  q leave');
}

export function matchesFilter(filter: string): (test: ListedTest) => boolean {
  return (test) => titleOf(test).toLowerCase().includes(filter.toLowerCase());
}

function titleOf({ file, name }: ListedTest): string {
  return testTitle([file, ...name]);
}

function pageOf(summary: SummaryAnswer, style: Style, { page, filter = '' }: WatchView): string[] {
  if (Array.isArray(page)) return page;
  if (page === 'help') return KEYS.map(([key, does]) => style.strong(key.padEnd(5)) + does);
  const isChosen = matchesFilter(filter);
  const failures = summary.failures.filter(isChosen);
  const unlisted = summary.leftOut.failures;
  const more = unlisted > 0 ? [style.dim(`… ${counted(unlisted, 'more failure')}`)] : [];
  if (page === 'failures') {
    const text = paragraphs([...failures.map((failure) => failureLines(failure, style)), more]);
    return (text || 'No failure to show.').split('\n');
  }

  const firstLine = (text: string): string => safeLine(text.trim().split('\n')[0] ?? '');
  const failing = failures.flatMap((failure) => [
    `${style.bad('✗')} ${titleOf(failure)}`,
    `  ${style.dim(firstLine(failure.message))}`,
  ]);
  if (filter) {
    const others = (summary.tests ?? []).filter(isChosen).flatMap((test) => {
      const [glyph, tone] = GLYPHS[test.state] ?? ['·', 'warn'];
      const note = test.freshness === 'current' ? '' : style.warn(` (${test.freshness})`);
      return test.state === 'failed' || test.state === 'crashed'
        ? []
        : `${style[tone](glyph)} ${titleOf(test)}${note}`;
    });
    return failing.length + others.length > 0 ? [...failing, ...others] : ['No test matches the filter.'];
  }
  const problems = summary.problems
    .filter(({ file }) => !failures.some((failure) => failure.file === file))
    .flatMap(({ reason, next }) => [
      `${style.warn('!')} ${firstLine(reason)}`,
      `  ${style.dim(firstLine(next))}`,
    ]);
  return [...failing, ...more, ...problems];
}
