// The HTML report's section on test results.
import type { ListedTest } from '../../freshness/results/tally.ts';
import { spellPlace } from '../../model/place.ts';
import type { ReportSections } from '../sections.ts';
import { counted } from '../words.ts';
import { badge, bar, diff, html, prose, table, type Content, type Html, type Tone } from './markup.ts';

type Results = NonNullable<ReportSections['results']>;

const TONES: Record<ListedTest['state'], Tone> = {
  passed: 'good',
  failed: 'bad',
  crashed: 'bad',
  interrupted: 'warn',
  'not-run': 'warn',
  skipped: 'dim',
};

export function resultsSection({
  counts: { states },
  tests = [],
  failures,
  problems,
  warnings,
  notCurrent,
  leftOut,
}: Results): Content {
  const causes = new Map(notCurrent.map(({ file, causes: [cause] }) => [file, cause]));
  const folders = grouped(tests, ({ file }) => file.replace(/\/?[^/]+$/, '') || '.');
  return [
    tests.length > 0
      ? barOf(tests)
      : bar(
          Object.entries(states).map(
            ([state, count]) => [state, count, TONES[state as ListedTest['state']]] as const,
          ),
        ),
    failures.map(
      ({ file, name, message, expected, actual, place, freshness }) =>
        html`<article class="finding">
          <h3>
            ${name.join(' › ') || 'The whole file'} ${freshness !== 'current' && badge('warn', freshness)}
          </h3>
          <p class="dim"><code>${place ? spellPlace(place) : file}</code></p>
          <pre>${message}</pre>
          ${expected !== undefined && diff([`actual: ${actual}`], [`expected: ${expected}`])}
        </article>`,
    ),
    leftOut.failures > 0 &&
      html`<p class="dim">
        ${counted(leftOut.failures, 'more failure is', 'more failures are')} marked below without a message.
      </p>`,
    table(
      ['Not covered', 'Next'],
      problems.map(({ reason, next }) => [prose(reason), prose(next)]),
    ),
    table(
      ['Warning', 'Next'],
      warnings.map(({ reason, next }) => [prose(reason), prose(next)]),
    ),
    folders.map(([folder, inFolder]) => {
      const files = grouped(
        inFolder,
        ({ file, project }) => `${file.replace(/^.*\//, '')}${project && ` [${project}]`}`,
      );
      const rows = files.map(([name, inFile]) => fileRow(name, inFile, causes.get(inFile[0]?.file ?? '')));
      return html`<details
        class="row"
        ${(folders.length === 1 || inFolder.some(needsAttention)) && html` open`}
      >
        <summary>${summaryOf(`${folder}/`, inFolder)}</summary>
        ${rows}
      </details>`;
    }),
  ];
}

function fileRow(name: string, tests: readonly ListedTest[], cause: string | undefined): Html {
  const items = tests.map(
    (test) =>
      html`<li class="${TONES[test.state]}">
        ${test.name.join(' › ') || 'The whole file'}${test.state !== 'passed' && ` (${test.state})`}
      </li>`,
  );
  return html`<details class="row">
    <summary>${summaryOf(name, tests)}</summary>
    ${cause && html`<p class="dim">Not current: ${cause}.</p>`}
    <ul>
      ${items}
    </ul>
  </details>`;
}

function summaryOf(name: string, tests: readonly ListedTest[]): Html {
  const freshness = ['stale', 'unknown'].filter((kind) => tests.some((test) => test.freshness === kind));
  return html`<code>${name}</code>${freshness.map((kind) => badge('warn', kind))}<span class="dim count"
      >${counted(tests.length, 'test')}</span
    >${barOf(tests, true)}`;
}

/** An old pass is never shown in the colour of a current one. */
function barOf(tests: readonly ListedTest[], small = false): Html {
  const count = (wanted: (test: ListedTest) => boolean): number => tests.filter(wanted).length;
  const isRed = ({ state }: ListedTest): boolean => TONES[state] === 'bad';
  return bar(
    [
      ['passed', count((test) => !needsAttention(test) && test.state === 'passed'), 'good'],
      ['failed', count(isRed), 'bad'],
      ['not current', count((test) => needsAttention(test) && !isRed(test)), 'warn'],
      ['skipped', count((test) => !needsAttention(test) && test.state === 'skipped'), 'dim'],
    ],
    small,
  );
}

function needsAttention({ state, freshness }: ListedTest): boolean {
  return freshness !== 'current' || (state !== 'passed' && state !== 'skipped');
}

function grouped(
  tests: readonly ListedTest[],
  keyOf: (test: ListedTest) => string,
): [string, ListedTest[]][] {
  const groups = new Map<string, ListedTest[]>();
  for (const test of tests) if (!groups.get(keyOf(test))?.push(test)) groups.set(keyOf(test), [test]);
  return [...groups];
}
