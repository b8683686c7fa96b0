// The HTML report's sections on named defects, a verified change and an audit.
import type { DefectsResult } from '../../defects/result.ts';
import type { TestVerdict } from '../../judge/fix.ts';
import type { AuditedCommit } from '../../fixes/audit/tally.ts';
import type { VerifyResult } from '../../fixes/result.ts';
import type { ChangeVerdict } from '../../judge/change.ts';
import { DEFECT_STATES, type DefectState } from '../../model/verdicts.ts';
import { blindCommits, tallyFacts, type Audit } from '../audit-words.ts';
import { alikeNote, rowsOf } from '../verify-rows.ts';
import { hunkReason, todayNote } from '../terminal/verify.ts';
import { counted } from '../words.ts';
import { badge, bar, diff, html, prose, table, type Content, type Html, type Tone } from './markup.ts';

const DEFECT_TONES: Record<DefectState, Tone> = {
  detected: 'good',
  survived: 'bad',
  unclear: 'warn',
  'invalid-experiment': 'warn',
  'anchor-missing': 'bad',
  'invalid-definition': 'bad',
  'not-proven': 'dim',
};
const TONES: Record<ChangeVerdict | TestVerdict, Tone> = {
  caught: 'good',
  blind: 'bad',
  flaky: 'warn',
  inconclusive: 'warn',
  'non-discriminating': 'dim',
  skipped: 'dim',
};
const MOST_PERIODS = 12;

export function testCell({ file, name }: { file: string; name: string[] }): Html {
  return html`${name.join(' › ') || 'The whole file'}<br /><code class="dim">${file}</code>`;
}

export function defectsSection({ counts, defects, gaps }: DefectsResult): Content {
  const isDone = ({ state, freshness }: DefectsResult['defects'][number]): boolean =>
    state === 'detected' && freshness === 'current';
  const rows = defects
    .toSorted((a, b) => Number(isDone(a)) - Number(isDone(b)))
    .map((one) => [
      [
        badge(DEFECT_TONES[one.state], one.state),
        one.state !== 'not-proven' && one.freshness !== 'current' && badge('warn', one.freshness),
      ],
      html`<code>${one.id}</code
        ><br />${prose(one.defect)}${!isDone(one) && [html`<p class="dim">${prose(one.causes[0] ?? one.reason)}</p>`, one.edits.map(({ before, after }) => diff(before, after))]}`,
      one.test && testCell(one.test),
    ]);
  const unnamed = gaps.reduce((sum, { tests }) => sum + tests, 0);
  return [
    bar(DEFECT_STATES.map((state) => [state, counts[state], DEFECT_TONES[state]] as const)),
    table(['State', 'Defect', 'Test'], rows),
    gaps.length > 0 &&
      html`<details>
        <summary>${counted(unnamed, 'test')} that no definition names</summary>
        ${table(
          ['File', 'Tests'],
          gaps.map(({ file, tests }) => [html`<code>${file}</code>`, tests]),
        )}
      </details>`,
  ];
}

export function verifySection(report: VerifyResult): Content {
  const { counts, tests, hunks = [] } = report;
  const notable = rowsOf(tests);
  const tones = { held: 'good', loose: 'bad', unknown: 'warn' } as const;
  return [
    tests.length > 0 &&
      bar(
        Object.entries(counts).map(
          ([verdict, count]) => [verdict, count, TONES[verdict as TestVerdict]] as const,
        ),
      ),
    report.today && html`<p>${todayNote(report)}</p>`,
    table(
      ['Verdict', 'Test', 'Why'],
      notable.map((test) => [
        badge(TONES[test.verdict], test.verdict),
        testCell(test),
        [
          prose(test.reason),
          ...(test.notes ?? []).map(({ text }) => prose(` ${text}`)),
          ` ${alikeNote(test)}`,
        ],
      ]),
    ),
    table(
      ['State', 'Hunk', 'Undone alone'],
      hunks.map((hunk) => [
        badge(tones[hunk.state], hunk.state),
        html`<code>${hunk.file}:${hunk.line}</code>${diff(hunk.removed, hunk.added)}`,
        hunkReason(hunk),
      ]),
    ),
  ];
}

export function auditSection(audit: Audit): Content {
  const { byCommit, commits } = audit;
  const blind = blindCommits(audit);
  const rows = [...blind, ...commits.filter((commit) => !blind.includes(commit))].map((commit) => [
    badge(TONES[commit.verdict], commit.verdict),
    html`<code>${commit.sha.slice(0, 7)}</code>
      ${commit.subject}${commit.verdict !== 'caught' && html`<p class="dim">${prose(todayNote(commit) ?? commit.reason)}</p>`}`,
    html`<span class="count">${commit.date.slice(0, 10)}</span>`,
  ]);
  return [
    bar(
      Object.entries(byCommit).map(
        ([verdict, count]) => [verdict, count, TONES[verdict as ChangeVerdict]] as const,
      ),
    ),
    html`<dl>
      ${tallyFacts(audit).map(
        ([label, text]) =>
          html`<dt>${label}</dt>
            <dd>${text}</dd>`,
      )}
    </dl>`,
    trend(commits),
    table(['Verdict', 'Commit', 'Date'], rows),
  ];
}

/** A column for each month that has a commit, or for each year if the months are many. */
function trend(commits: readonly AuditedCommit[]): Content {
  const periodsBy = (length: number): string[] =>
    [...new Set(commits.map(({ date }) => date.slice(0, length)))].toSorted();
  const periods = periodsBy(periodsBy(7).length > MOST_PERIODS + 1 ? 4 : 7);
  const inPeriod = periods.map((period) => commits.filter(({ date }) => date.startsWith(period)));
  const most = Math.max(...inPeriod.map(({ length }) => length));
  const columns = inPeriod.map((own, at) => {
    const cells = (['dim', 'warn', 'bad', 'good'] as const).map(
      (tone) =>
        html`<i
          class="${tone}"
          style="height:${(100 * own.filter(({ verdict }) => TONES[verdict] === tone).length) / most}%"
        ></i>`,
    );
    const words = `${own.filter(({ verdict }) => verdict === 'caught').length} of ${own.length} caught`;
    return html`<div title="${words}">
      <div role="img" aria-label="${periods[at]}: ${words}">${cells}</div>
      <span>${periods[at]}</span>
    </div>`;
  });
  return (
    periods.length > 1 &&
    html`<h3>Verdicts over time</h3>
      <div class="trend">${columns}</div>`
  );
}
