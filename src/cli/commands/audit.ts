import type { Command } from 'commander';
import { audit, type AuditOptions } from '../../commands/audit.ts';
import { fileIssues } from '../../commands/comment.ts';
import { Refusal } from '../../model/refusal.ts';
import { GitHub } from '../../project/git/github.ts';
import { gapIssues } from '../../report/audit-documents.ts';
import { auditText, issuesText } from '../../report/terminal/audit.ts';
import { withWarnings } from '../../report/terminal/notes.ts';
import type { Reply, SharedOptions } from '../command.ts';
import { auditGates } from '../../commands/shared/gates.ts';
import { reportsIn } from '../reports.ts';
import { integer, sharded } from '../values.ts';

export const reports = reportsIn('markdown', 'html', 'csv');

export function define(command: Command): void {
  sharded(command)
    .option('--since <date>', 'the start of the period (default: 12 months ago)')
    .option('--sample <n>', 'how many commits to draw (default: 25)', integer)
    .option('--seed <n>', 'the seed of the random sample (default: 1)', integer)
    .option('--grep <re>', 'consider commits whose subject matches, instead of those that read as a fix')
    .option('--include-test-fixes', 'also consider commits whose subject says that they mend tests')
    .option('--all', 'verify commits with a stored verdict too')
    .option('--issues', 'print an issue for each blind fix that the present tests still miss')
    .option('--apply', 'with --issues: file each issue on GitHub unless it was filed before');
}

export async function run(command: Command, { options, failOn }: SharedOptions): Promise<Reply> {
  const { issues, apply, ...own } = command.opts<AuditOptions & { issues?: true; apply?: true }>();
  if (apply && !issues)
    throw new Refusal('usage', '--apply needs --issues.', 'Read what --issues prints, then give both.');
  // Create the client first, so that a missing token is refused before the audit starts.
  const github = apply && new GitHub(process.env, options.signal);
  const document = await audit({ ...options, ...own });
  const gates = auditGates(document, failOn);
  if (!issues)
    return {
      document,
      text: (style) => withWarnings(auditText(document, style), document.warnings, style),
      gates,
    };
  const listed = github ? await fileIssues(gapIssues(document), github, options.signal) : gapIssues(document);
  return { document: { ...document, issues: listed }, text: () => issuesText(listed), gates };
}
