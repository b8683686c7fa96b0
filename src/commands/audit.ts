import { tallyAudit, type AuditedCommit, type AuditTally } from '../fixes/audit/tally.ts';
import { auditCommits } from '../fixes/audit/audit.ts';
import { historyOf, isRelativeDate, readsAsFix, sampleOf } from '../fixes/audit/history.ts';
import { Refusal } from '../model/refusal.ts';
import { inShard } from '../model/shard.ts';
import type { Warning } from '../model/warning.ts';
import { openRepository } from '../project/git/repository.ts';
import { answer, type Answer } from './shared/answer.ts';
import { contextOf, type CommonOptions } from './shared/context.ts';
import { leftOutWarnings } from './shared/left-out.ts';
import { markOf, shardOf, type ShardMark, type ShardOptions } from './shared/shard.ts';
import { wholeNumber } from './shared/usage.ts';

export interface AuditOptions extends CommonOptions, ShardOptions {
  /** A date such as `2025-01-31`, or words such as `6 months ago`. By default, 12 months ago. */
  since?: string;
  /** How many commits to draw. By default, 25. */
  sample?: number;
  /** By default, 1. */
  seed?: number;
  /**
   * A regular expression. Commits whose subject matches are considered, instead of those that read
   * as a fix.
   */
  grep?: string;
  /** Also consider commits whose subject says that they mend tests. */
  includeTestFixes?: boolean;
  /** Verify commits with a stored verdict too. */
  all?: boolean;
}

export type AuditAnswer = Answer<
  'audit',
  AuditTally & {
    seed: number;
    since: string;
    /** How many commits the period has, how many of them could be drawn, and how many were. */
    sizes: { history: number; candidates: number; sample: number };
    shallow: boolean;
    commits: AuditedCommit[];
    warnings: Warning[];
    shard: ShardMark;
  }
>;

const MOVING_PERIOD: Warning = {
  kind: 'relative-since',
  reason: 'The period is counted back from today, so the same seed draws other commits on another date.',
  next: 'For a draw that can be repeated, give --since a date such as 2025-01-31.',
};

/** Verifies a seeded sample of past fixes. Rejects with a `Refusal` if it cannot answer. */
export async function audit(options: AuditOptions = {}): Promise<AuditAnswer> {
  const { since = '12 months ago', all = false } = options;
  const [size, seed] = [
    wholeNumber('sample', options.sample, 1) ?? 25,
    wholeNumber('seed', options.seed, 0) ?? 1,
  ];
  const [shard, isWanted] = [shardOf(options), subjectRule(options)];
  const context = contextOf(options);
  const repository = await openRepository(context.root);
  const { head, shallow, candidates, size: history } = await historyOf(repository, since, isWanted);
  const drawn = sampleOf(candidates, size, seed);
  const commits = await auditCommits(
    { repository, head, all, sample: drawn.filter(({ sha }) => inShard(sha, shard)) },
    context,
  );
  return answer('audit', {
    seed,
    since,
    sizes: { history, candidates: candidates.length, sample: drawn.length },
    shallow,
    ...tallyAudit(commits),
    commits,
    warnings: [
      ...(await leftOutWarnings(context)),
      ...(isRelativeDate(options.since ?? '') ? [MOVING_PERIOD] : []),
    ],
    shard: await markOf(
      shard,
      context.root,
      drawn.map(({ sha }) => sha),
    ),
  });
}

function subjectRule({ grep, includeTestFixes }: AuditOptions): (subject: string) => boolean {
  if (grep === undefined) return (subject) => readsAsFix(subject, includeTestFixes);
  try {
    const pattern = new RegExp(grep, 'i');
    return (subject) => pattern.test(subject);
  } catch {
    throw new Refusal(
      'usage',
      'The option `grep` is no regular expression.',
      'Write it as JavaScript does, without the slashes.',
    );
  }
}
