// The Markdown and CSV reports of `audit`, and the GitHub issues that it can file.
import type { AuditAnswer } from '../commands/audit.ts';
import type { GapIssue } from '../commands/comment.ts';
import { auditHeadline, blindCommits, sampleFacts, tallyFacts } from './audit-words.ts';
import { csv } from './formats/renderers/csv.ts';
import {
  blocks,
  code,
  fenced,
  fitted,
  folded,
  MAX_MARKDOWN_LENGTH,
  plain,
  prose,
  table,
} from './markdown/markup.ts';
import { todayNote } from './terminal/verify.ts';
import { safeLine } from './words.ts';

export function auditMarkdown(report: AuditAnswer, most: number): string {
  const blind = blindCommits(report).map((commit) => [
    code(commit.sha.slice(0, 7)),
    plain(commit.subject),
    prose(todayNote(commit) ?? ''),
  ]);
  const undecided = report.inconclusive.map(({ reasonCode, commits }) => [
    code(reasonCode),
    commits
      .slice(0, 20)
      .map((sha) => code(sha.slice(0, 7)))
      .join(' '),
  ]);
  return blocks([
    `**${auditHeadline(report)}** ${plain(sampleFacts(report).join(' '))}`,
    table(
      ['Measure', 'Result'],
      tallyFacts(report).map(([label, text]) => [label, plain(text)]),
    ),
    table(['Blind fix', 'Subject', 'Today'], blind, most),
    folded('Why commits were inconclusive', table(['Reason', 'Commits'], undecided, most)),
  ]);
}

export function auditCsv({ commits }: AuditAnswer): string {
  return csv(
    [
      'sha',
      'date',
      'subject',
      'verdict',
      'evidence',
      'new code',
      'today',
      'reason code',
      'caught tests',
      'non-discriminating tests',
      'inconclusive tests',
      'ms',
    ],
    commits.map(
      ({ sha, date, subject, verdict, evidence, newCode, today, reasonCode, counts, durationMs }) => [
        sha,
        date,
        subject,
        verdict,
        evidence,
        newCode,
        today,
        reasonCode,
        counts.caught,
        counts['non-discriminating'],
        counts.inconclusive,
        durationMs,
      ],
    ),
  );
}

/** An issue for each blind fix whose bug the present tests would still miss. */
export function gapIssues({ commits }: AuditAnswer): GapIssue[] {
  return commits
    .filter(({ today }) => today === 'open')
    .map(({ sha, subject, tests = [] }) => {
      const rows = tests.map(({ file, name, notes = [] }) => [
        `${plain(name.join(' › '))}<br>${code(file)}`,
        notes.map(({ text }) => prose(text)).join(' '),
      ]);
      const body = (most: number): string =>
        blocks([
          `**No test would notice if the bug fixed in ${sha} came back.** The tests that came with "${plain(subject)}" also pass on the code before it, and so do the present ones.`,
          table(['Test of that commit', 'Why it passes anyway'], rows, most),
          'Add a test that fails without the fix, commit it, and see the gap repaired with:',
          fenced([`npx redproof verify ${sha.slice(0, 12)}`], 'sh'),
        ]);
      // An issue's title is not Markdown, but GitHub finds mentions and references in it. An
      // invisible word joiner prevents that.
      const title = `No test guards ${sha.slice(0, 7)}: ${safeLine(subject).slice(0, 200).replaceAll(/[@#]/g, '$&\u2060')}`;
      return { sha, title, body: fitted(body, MAX_MARKDOWN_LENGTH - 100) };
    });
}
