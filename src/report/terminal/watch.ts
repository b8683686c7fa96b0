import type { SummaryAnswer } from '../../commands/status.ts';
import { daemonLines } from './daemon.ts';
import { countLines, resultsHeadline } from './results.ts';
import type { Style } from './style.ts';
import { counted, safeLine, paragraphs, testTitle } from '../words.ts';

/**
 * One screen of `watch`. The headline and the daemon's activity stay visible, however many tests
 * fail.
 */
export function watchLines(summary: SummaryAnswer, style: Style, rows: number): string[] {
  const { passing, failures, problems, leftOut, daemon } = summary;
  const firstLine = (text: string): string => safeLine(text.trim().split('\n')[0] ?? '');
  const head = [
    style[passing ? 'good' : failures.length > 0 ? 'bad' : 'warn'](style.strong(resultsHeadline(summary))),
    ...countLines(summary).slice(0, 1).map(style.dim),
  ];
  const foot = [...daemonLines(daemon, style), style.dim('Press q to leave.')];
  const findings = [
    ...failures.map(({ file, name, message }) => [
      `${style.bad('✗')} ${testTitle([file, ...name])}`,
      `  ${style.dim(firstLine(message))}`,
    ]),
    ...problems
      .filter(({ file }) => !failures.some((failure) => failure.file === file))
      .map(({ reason, next }) => [
        `${style.warn('!')} ${firstLine(reason)}`,
        `  ${style.dim(firstLine(next))}`,
      ]),
  ];
  // Reserve two empty lines between the blocks, and one line that says what is left out.
  const shown = findings.slice(0, Math.max(0, Math.floor((rows - head.length - foot.length - 3) / 2)));
  const more = findings.length - shown.length + leftOut.failures;
  const rest =
    more > 0 ? [style.dim(`… ${counted(more, 'more', 'more')}; \`redproof summary\` lists them`)] : [];
  return paragraphs([head, [...shown.flat(), ...rest], foot])
    .split('\n')
    .slice(0, rows);
}
