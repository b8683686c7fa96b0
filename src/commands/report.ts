import { storedDefectsResult } from '../defects/stored-results.ts';
import type { DefectsResult } from '../defects/result.ts';
import { loadDefinitions } from '../definitions/load.ts';
import type { Context } from '../experiment/context.ts';
import { tallyAudit, type AuditedCommit, type AuditTally } from '../fixes/audit/tally.ts';
import { lastAudit } from '../fixes/audit/audit.ts';
import { problemsOfProject } from '../freshness/results/problems.ts';
import { TestScope } from '../freshness/results/scope.ts';
import { ProjectSnapshot } from '../freshness/results/project-snapshot.ts';
import { Refusal } from '../model/refusal.ts';
import { CoverageIndex } from '../mutants/coverage.ts';
import { MutantStore, mutatedFiles } from '../mutants/store.ts';
import { resultsOf, type MutateResult } from '../mutants/mutate.ts';
import { chooseMutants } from '../mutants/sources.ts';
import { readStore } from '../store/access.ts';
import type { Store } from '../store/store.ts';
import { answer, type Answer } from './shared/answer.ts';
import { contextOf, type CommonOptions } from './shared/context.ts';
import { pagerOf } from './shared/paging.ts';
import { resultsData, type ResultsData } from './shared/results.ts';

/** A member is null if nothing is stored for it. */
export type ReportAnswer = Answer<
  'report',
  {
    results: ResultsData;
    defects: DefectsResult | null;
    audit: (AuditTally & { commits: AuditedCommit[] }) | null;
    mutate: Omit<MutateResult, 'executed'> | null;
  }
>;

/** Gathers all stored results, and checks whether they are current. Executes no project code. */
export async function report(options: CommonOptions = {}): Promise<ReportAnswer> {
  const context = contextOf(options);
  return readStore(context, async (store, warnings) => {
    const snapshot = await ProjectSnapshot.take(context, store);
    const filter = { workspace: context.workspace };
    const asked = { context, page: pagerOf({}), filter, warnings, tests: true };
    const commits = lastAudit(store);
    return answer('report', {
      results: await resultsData(snapshot, new TestScope(snapshot, filter, context.settings), asked),
      defects: storedDefects(context, store, snapshot),
      audit: commits.length > 0 ? { ...tallyAudit(commits), commits } : null,
      mutate: await storedMutants(context, store, snapshot),
    });
  });
}

function storedDefects(
  { root, settings, stateDir }: Context,
  store: Store,
  snapshot: ProjectSnapshot,
): DefectsResult | null {
  try {
    const all = loadDefinitions(root, settings, stateDir);
    return storedDefectsResult({ all, entries: all }, { store, snapshot, settings });
  } catch (error) {
    if (error instanceof Refusal && error.code === 'no-definitions') return null;
    throw error;
  }
}

async function storedMutants(
  context: Context,
  store: Store,
  snapshot: ProjectSnapshot,
): Promise<ReportAnswer['mutate']> {
  const paths = mutatedFiles(store);
  if (paths.length === 0) return null;
  const chosen = await chooseMutants(context, snapshot, { paths });
  const mutantStore = new MutantStore(store, snapshot, chosen.sources);
  return resultsOf(
    chosen,
    mutantStore,
    new CoverageIndex(mutantStore, snapshot, chosen.sources),
    problemsOfProject(snapshot),
  );
}
