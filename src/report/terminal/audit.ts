import type { AuditAnswer } from '../../commands/audit.ts';
import type { FiledIssue, GapIssue } from '../../commands/comment.ts';
import type { AuditedCommit } from '../../fixes/audit/tally.ts';
import { auditHeadline, blindCommits, NO_GAPS_KNOWN, sampleFacts, tallyFacts } from '../audit-words.ts';
import type { Style } from './style.ts';
import { todayNote } from './verify.ts';
import { indented, safeLine, paragraphs } from '../words.ts';

export function auditText(report: AuditAnswer, style: Style): string {
  const { commits, inconclusive, today } = report;
  const titleOf = ({ sha, subject }: AuditedCommit): string => `${sha.slice(0, 7)} ${safeLine(subject)}`;
  const tones = { open: style.bad, unknown: style.warn, repaired: style.good };
  const blind = blindCommits(report).flatMap((commit) => [
    `${tones[commit.today ?? 'unknown'](commit.today ?? '')} ${titleOf(commit)}`,
    ...indented(commit.today === 'open' ? [] : [style.dim(safeLine(todayNote(commit) ?? ''))]),
  ]);
  const undecided = inconclusive.flatMap(({ reasonCode, commits: shas }) => [
    `${reasonCode}: ${shas.map((sha) => sha.slice(0, 7)).join(', ')}`,
    ...indented([
      style.dim(safeLine(commits.find(({ sha }) => sha === shas[0])?.reason.slice(0, 400) ?? '')),
    ]),
  ]);
  const next =
    commits.length === 0
      ? NO_GAPS_KNOWN
      : today.open.length > 0 &&
        'Run `redproof verify COMMIT` for each open gap, and add a test that fails without that fix.';
  return paragraphs([
    [style.strong(auditHeadline(report)), ...sampleFacts(report).map((fact) => style.dim(safeLine(fact)))],
    tallyFacts(report).map(([label, text]) => style.dim(label.padEnd(17)) + text),
    blind.length > 0 ? ['Blind fixes:', ...indented(blind)] : [],
    undecided.length > 0 ? ['Inconclusive, with one example each:', ...indented(undecided)] : [],
    next ? [`Next: ${next}`] : [],
  ]);
}

export function issuesText(issues: readonly (GapIssue | FiledIssue)[]): string {
  const shown = issues.map((issue) =>
    'number' in issue
      ? `#${issue.number} ${issue.filed ? 'was filed' : 'was filed before'}: ${safeLine(issue.title)}`
      : `# ${safeLine(issue.title)}\n\n${issue.body}\n`,
  );
  return shown.join('\n') || 'No gap is known to be open, so there is no issue to file.';
}
