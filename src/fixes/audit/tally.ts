// Computes an audit's totals, and the share of fixes that their tests caught.
import type { Evidence, TestVerdict } from '../../judge/fix.ts';
import type { PastCommit } from './history.ts';
import type { Today, VerifiedTest } from '../result.ts';
import type { ChangeVerdict } from '../../judge/change.ts';

export interface AuditedCommit extends PastCommit {
  verdict: ChangeVerdict;
  /** For an inconclusive commit, the commonest reason among its tests, or the code of a refusal. */
  reasonCode: string;
  reason: string;
  newCode: boolean;
  /** Absent in a verdict that release 0.1.0 stored. */
  notAFix?: boolean;
  /** The strongest evidence among the tests of a caught commit. Null for any other commit. */
  evidence: Evidence | null;
  counts: Record<TestVerdict, number>;
  /**
   * Given only for a blind commit, as are `todayDetail` and the `tests` that the commit added or
   * edited.
   */
  today?: Today['state'];
  todayDetail?: Omit<Today, 'state'>;
  tests?: Pick<VerifiedTest, 'file' | 'name' | 'line' | 'notes'>[];
  durationMs: number;
}

export interface Rate {
  caught: number;
  /** The number of commits that are caught or blind. */
  of: number;
  /** Null, like the interval, if none was decided. */
  rate: number | null;
  /** The 95% Wilson score interval. */
  interval: [number, number] | null;
}

export interface AuditTally {
  byCommit: Record<ChangeVerdict, number>;
  byTest: Record<TestVerdict, number>;
  rates: { assertions: Rate; allEvidence: Rate };
  /** What the rates leave out. */
  notRated: { newCode: number; notAFix: number; undecided: number; declined: number };
  /** True if too few commits were decided for the rates to mean much. */
  smallSample: boolean;
  inconclusive: { reasonCode: string; commits: string[] }[];
  /** The blind commits, by whether the present tests catch their bug. */
  today: Record<Today['state'], string[]>;
  msPerCommit: number;
}

const Z = 1.959_964;
const LEAST_DECIDED = 20;

export function tallyAudit(commits: readonly AuditedCommit[]): AuditTally {
  const byCommit = { caught: 0, blind: 0, flaky: 0, inconclusive: 0, skipped: 0 };
  const byTest = { caught: 0, flaky: 0, inconclusive: 0, 'non-discriminating': 0, skipped: 0 };
  for (const { verdict, counts } of commits) {
    byCommit[verdict]++;
    for (const [name, count] of Object.entries(counts)) byTest[name as TestVerdict] += count;
  }
  const shas = (wanted: (commit: AuditedCommit) => boolean): string[] =>
    commits.filter(wanted).map(({ sha }) => sha);
  const decided = commits.filter(({ verdict }) => verdict === 'caught' || verdict === 'blind');
  const rated = decided.filter(({ newCode, notAFix }) => !newCode && !notAFix);
  const blind = rated.filter(({ verdict }) => verdict === 'blind').length;
  const codes = new Set(
    commits.filter(({ verdict }) => verdict === 'inconclusive').map(({ reasonCode }) => reasonCode),
  );
  return {
    byCommit,
    byTest,
    rates: {
      assertions: rateOf(rated.filter(({ evidence }) => evidence === 'assertion').length, blind),
      allEvidence: rateOf(rated.length - blind, blind),
    },
    notRated: {
      newCode: decided.filter(({ newCode }) => newCode).length,
      notAFix: decided.filter(({ newCode, notAFix }) => notAFix && !newCode).length,
      undecided: byCommit.flaky + byCommit.inconclusive,
      declined: byCommit.skipped,
    },
    smallSample: rated.length < LEAST_DECIDED,
    inconclusive: [...codes]
      .map((reasonCode) => ({
        reasonCode,
        commits: shas((commit) => commit.verdict === 'inconclusive' && commit.reasonCode === reasonCode),
      }))
      .toSorted((a, b) => b.commits.length - a.commits.length),
    today: {
      open: shas(({ today }) => today === 'open'),
      unknown: shas(({ today }) => today === 'unknown'),
      repaired: shas(({ today }) => today === 'repaired'),
    },
    msPerCommit: Math.round(
      commits.reduce((sum, { durationMs }) => sum + durationMs, 0) / Math.max(1, commits.length),
    ),
  };
}

export function rateOf(caught: number, blind: number): Rate {
  const of = caught + blind;
  if (of === 0) return { caught, of, rate: null, interval: null };
  const centre = (caught + Z ** 2 / 2) / (of + Z ** 2);
  const half = (Z * Math.sqrt((caught * blind) / of + Z ** 2 / 4)) / (of + Z ** 2);
  return {
    caught,
    of,
    rate: caught / of,
    interval: [caught === 0 ? 0 : centre - half, blind === 0 ? 1 : centre + half],
  };
}
