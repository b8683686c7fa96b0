// The terminal reports of `start` and `changes`, and the lines on what the daemon is doing.
import type { ChangesAnswer } from '../../commands/changes.ts';
import type { StartAnswer } from '../../commands/start.ts';
import type { DaemonState } from '../../daemon/daemon.ts';
import type { TestChange } from '../../daemon/journal.ts';
import type { TrustListing } from '../../daemon/trust.ts';
import { leftOutLines } from './notes.ts';
import type { Style } from './style.ts';
import { counted, indented, safeLine, paragraphs, testTitle } from '../words.ts';

const KINDS: Record<TestChange['kind'], [glyph: string, tone: keyof Style]> = {
  failed: ['✗', 'bad'],
  recovered: ['✓', 'good'],
  added: ['+', 'dim'],
  removed: ['-', 'dim'],
};
const MOST_QUEUED = 5;

/** What a person reads before the question of trust. */
export function trustLines(listing: TrustListing, style: Style): string[] {
  return ['The daemon will run the tests of this project at every save:', ...listingLines(listing, style)];
}

function listingLines(listing: TrustListing, style: Style): string[] {
  const fact = (label: string, text: string): string => style.dim(label.padEnd(12)) + safeLine(text);
  return indented([
    fact('root', listing.root),
    fact('state', listing.stateDir),
    ...listing.workspaces.map(({ name, runner, configs }) =>
      fact(
        'workspace',
        `${name}: ${runner}, ${configs.length > 0 ? `executing ${configs.join(', ')}` : 'with no config'}`,
      ),
    ),
    fact(
      'non-inputs',
      [...listing.nonInputs, ...listing.nonInputVariables.map((name) => `$${name}`)].join(', ') || 'none',
    ),
  ]);
}

export function startText({ pid, started, listing }: StartAnswer, style: Style): string {
  return paragraphs([
    [
      style.strong(
        started
          ? `The daemon runs as process ${pid}, and tests every save.`
          : `The daemon is running already, as process ${pid}.`,
      ),
    ],
    started ? listingLines(listing, style) : [],
    [
      'Next: `redproof wait` gives the results, `redproof watch` shows them live, and `redproof stop` ends it.',
    ],
  ]);
}

export function daemonLines(daemon: DaemonState | null, style: Style): string[] {
  if (!daemon) return [];
  const { pid, activity, running, queue, queued, unfinished, watcher } = daemon;
  const job = (glyph: string, { file, reason }: DaemonState['queue'][number]): string =>
    `${glyph} ${safeLine(file)}${style.dim(`: ${safeLine(reason)}`)}`;
  const health = {
    watching: '',
    off: ' Its watcher is off.',
    failed: ' Its watcher has failed, so it scans the project every few seconds.',
  };
  return [
    `The daemon, process ${pid}, is ${activity}.${health[watcher]}`,
    ...indented([
      ...running.map((one) => job('running', one)),
      ...queue.slice(0, MOST_QUEUED).map((one) => job('queued ', one)),
      ...(queued > MOST_QUEUED ? [style.dim(`… ${counted(queued - MOST_QUEUED, 'more file')}`)] : []),
      ...unfinished.map(({ job: what, reason }) =>
        style.warn(`no result from ${safeLine(what)}: ${safeLine(reason)}`),
      ),
    ]),
  ];
}

export function changeLine({ kind, file, name, message }: TestChange, style: Style): string {
  const [glyph, tone] = KINDS[kind];
  return `${style[tone](`${glyph} ${kind}`)} ${testTitle([file, ...name])}${message ? `: ${safeLine(message.slice(0, 200))}` : ''}`;
}

export function changesText(report: ChangesAnswer, style: Style): string {
  const { counts, determined, reset, cursor, failuresOutside } = report;
  const parts = Object.entries(counts).flatMap(([kind, count]) =>
    count > 0 ? [`${counted(count, 'test')} ${kind}`] : [],
  );
  const pending = determined ? '' : ' Results are still to come, so ask again.';
  return paragraphs([
    [
      style.strong(
        `${parts.join(', ') || (determined ? 'Nothing changed' : 'No change is known yet')}.${pending}`,
      ),
      ...(reset ? [`${reset} These are the present failures.`] : []),
    ],
    report.changes.map((change) => changeLine(change, style)),
    leftOutLines(report.leftOut, { changes: 'change' }),
    failuresOutside > 0
      ? [`${counted(failuresOutside, 'test fails', 'tests fail')} outside this scope.`]
      : [],
    [`Next: redproof changes --since ${safeLine(cursor)}`],
  ]);
}
