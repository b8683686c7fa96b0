// Verifies a sample of past commits, and stores their verdicts.
import type { Context } from '../../experiment/context.ts';
import { EVIDENCE } from '../../judge/fix.ts';
import { Checker, checkStored } from '../../freshness/check/checker.ts';
import { sealSurroundings } from '../../freshness/record/seal.ts';
import { clipReason } from '../../model/reason.ts';
import { orRefusal, Refusal, type RefusalCode } from '../../model/refusal.ts';
import type { Repository } from '../../project/git/repository.ts';
import { readStore, writeStore } from '../../store/access.ts';
import type { Shelf, Store } from '../../store/store.ts';
import type { AuditedCommit } from './tally.ts';
import { changeOf } from '../change/change.ts';
import { isNoFix } from '../change/change-kind.ts';
import type { PastCommit } from './history.ts';
import type { VerifyResult } from '../result.ts';
import { verifyChange } from '../verify.ts';

export interface AuditPlan {
  repository: Repository;
  head: string;
  sample: readonly PastCommit[];
  /** Verify commits with a stored verdict too. */
  all: boolean;
}

interface Kept {
  commit: AuditedCommit;
  head: string;
  workspace?: string;
}

const NO_TESTS = { caught: 0, flaky: 0, inconclusive: 0, 'non-discriminating': 0, skipped: 0 };
/** Refusals that end the audit, because no other commit could be verified either. */
const FATAL = new Set<RefusalCode>(['no-git', 'canary-disagreed', 'disk-full']);

/** Verifies each commit, and stores its verdict at once, so that an interrupted audit resumes. */
export async function auditCommits(
  { repository, head, sample, all }: AuditPlan,
  context: Context,
): Promise<AuditedCommit[]> {
  const known = all ? new Map<string, AuditedCommit>() : await storedVerdicts(context, head);
  const shas = new Set(sample.map(({ sha }) => sha));
  const commits: AuditedCommit[] = [];
  for (const past of sample) {
    context.onProgress({ activity: 'Auditing commits', done: commits.length, total: sample.length });
    const commit =
      known.get(past.sha) ?? (await audited(past, repository, { ...context, onProgress: () => undefined }));
    commits.push(commit);
    if (known.has(past.sha)) continue;
    await writeStore(context, async (store) => {
      shelfOf(store).put(
        past.sha,
        { commit, head, workspace: context.workspace },
        sealSurroundings(context, store.memory),
      );
    });
  }
  if (sample.length > 0)
    await writeStore(context, async (store) => shelfOf(store).keepOnly((sha) => shas.has(sha)));
  return commits;
}

/** The commits of the last audit, newest first. */
export function lastAudit(store: Store): AuditedCommit[] {
  const commits = [...shelfOf(store).all().values()].flatMap(({ data }) => data?.commit ?? []);
  return commits.toSorted((a, b) => Date.parse(b.date) - Date.parse(a.date));
}

function storedVerdicts(context: Context, head: string): Promise<Map<string, AuditedCommit>> {
  return readStore(context, async (store) => {
    const checker = new Checker(context, store.memory);
    const holding = [...shelfOf(store).all()].flatMap(([sha, { data, record }]) => {
      if (
        !data ||
        data.workspace !== context.workspace ||
        checkStored(checker, record).freshness !== 'current'
      )
        return [];
      // Verify a blind commit again when HEAD has moved, because the present tests may now catch
      // its bug.
      return data.commit.verdict === 'blind' && data.head !== head ? [] : [[sha, data.commit] as const];
    });
    return new Map(holding);
  });
}

async function audited(past: PastCommit, repository: Repository, context: Context): Promise<AuditedCommit> {
  const began = performance.now();
  const wanted = {
    runs: 1,
    strict: false,
    hunks: false,
    save: false,
    today: true,
    notes: 'unless-caught' as const,
  };
  const result = await orRefusal(
    changeOf(repository, past.sha).then((change) => verifyChange(context, change, wanted)),
  );
  context.signal.throwIfAborted();
  const about = { ...past, durationMs: Math.round(performance.now() - began) };
  if (result instanceof Refusal) {
    if (FATAL.has(result.code)) throw result;
    const reason = clipReason(`${result.message} ${result.next}`);
    return {
      ...about,
      verdict: 'inconclusive',
      reasonCode: result.code,
      reason,
      newCode: false,
      notAFix: isNoFix([past.subject]),
      evidence: null,
      counts: NO_TESTS,
    };
  }
  const { verdict, reason, newCode, notAFix, counts, today, todayDetail } = result;
  const changed = result.tests
    .filter((test) => test.changed)
    .map(({ file, name, line, notes }) => ({ file, name, line, notes }));
  return {
    ...about,
    verdict,
    reasonCode: groupOf(result),
    reason,
    newCode,
    notAFix,
    evidence: EVIDENCE.find((kind) => result.evidence[kind] > 0) ?? null,
    counts,
    ...(verdict === 'blind' && { today, todayDetail, tests: changed }),
  };
}

function groupOf({ reasonCode, tests }: VerifyResult): string {
  if (reasonCode !== 'tests-inconclusive') return reasonCode;
  const codes = tests.filter(({ verdict }) => verdict === 'inconclusive').map((test) => test.reasonCode);
  const count = (code: string): number => codes.filter((other) => other === code).length;
  return [...new Set(codes)].toSorted((a, b) => count(b) - count(a))[0] ?? reasonCode;
}

function shelfOf(store: Store): Shelf<Kept> {
  return store.shelf('audit');
}
