// The sentences about an audit that the terminal, Markdown and HTML reports share.
import type { AuditAnswer } from '../commands/audit.ts';
import type { AuditedCommit, AuditTally, Rate } from '../fixes/audit/tally.ts';
import { counted, percent } from './words.ts';

export type Audit = AuditTally & { commits: AuditedCommit[] };

export const NO_GAPS_KNOWN = 'Widen the period with --since, or choose the subjects with --grep.';

export function auditHeadline({ commits, rates: { allEvidence }, today }: Audit): string {
  if (commits.length === 0)
    return 'No commit of the period reads as a fix and changes both source and tests.';
  if (allEvidence.of === 0)
    return `None of ${counted(commits.length, 'past fix', 'past fixes')} could be rated.`;
  const open =
    today.open.length > 0 ? `; ${counted(today.open.length, 'gap is', 'gaps are')} still open` : '';
  return `The tests of ${allEvidence.caught} of ${counted(allEvidence.of, 'past fix', 'past fixes')} would have caught the bug${open}.`;
}

export function sampleFacts({ sizes, seed, since, msPerCommit, shallow, shard }: AuditAnswer): string[] {
  const pace = sizes.sample > 0 ? `; ${(msPerCommit / 1_000).toFixed(1)} s a commit` : '';
  return [
    `${sizes.sample} drawn with seed ${seed} from ${counted(sizes.candidates, 'candidate')} among ${counted(sizes.history, 'commit')} since ${since}${pace}.`,
    ...(shard ? [`This is shard ${shard.index}/${shard.count} of the sample.`] : []),
    ...(shallow ? ['This clone is shallow, so it may lack part of the period.'] : []),
  ];
}

export function tallyFacts({
  byCommit,
  byTest,
  rates,
  notRated,
  smallSample,
  commits,
}: Audit): [label: string, text: string][] {
  if (commits.length === 0) return [];
  const listed = (counts: Record<string, number>): string =>
    Object.entries(counts)
      .flatMap(([name, count]) => (count > 0 ? [counted(count, name, name)] : []))
      .join(', ') || 'none';
  return [
    ['By assertions', rateWords(rates.assertions)],
    ['By all evidence', rateWords(rates.allEvidence)],
    [
      'Not rated',
      listed({
        'new code': notRated.newCode,
        'no fix': notRated.notAFix,
        undecided: notRated.undecided,
        declined: notRated.declined,
      }),
    ],
    ['Commits', listed(byCommit)],
    ['Tests', listed(byTest)],
    ...(smallSample
      ? [
          ['Warning', 'So few commits say little about the project; raise --sample, or widen --since.'] as [
            string,
            string,
          ],
        ]
      : []),
  ];
}

/** The blind commits, starting with those whose bug the present tests would still miss. */
export function blindCommits({ commits, today }: Audit): AuditedCommit[] {
  return [...today.open, ...today.unknown, ...today.repaired].flatMap((sha) =>
    commits.filter((commit) => commit.sha === sha),
  );
}

function rateWords({ caught, of, rate, interval }: Rate): string {
  if (rate === null || !interval) return 'none decided';
  return `${percent(rate)} caught (${caught} of ${of}; 95% interval ${percent(interval[0])} to ${percent(interval[1])})`;
}
