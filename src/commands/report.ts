import { standingOf } from '../defects/standing.ts';
import type { DefectsResult } from '../defects/result.ts';
import { loadDefinitions } from '../definitions/load.ts';
import type { Context } from '../experiment/context.ts';
import { tallyAudit, type AuditedCommit, type AuditTally } from '../fixes/audit-tally.ts';
import { lastAudit } from '../fixes/audit.ts';
import { problemsOfProject } from '../freshness/problems.ts';
import { Scope } from '../freshness/scope.ts';
import { Survey } from '../freshness/survey.ts';
import { Refusal } from '../model/refusal.ts';
import { Contacts } from '../mutants/contacts.ts';
import { Ledger, mutatedFiles } from '../mutants/ledger.ts';
import { resultsOf, type MutateResult } from '../mutants/mutate.ts';
import { chooseMutants } from '../mutants/sources.ts';
import { readStore } from '../store/access.ts';
import type { Store } from '../store/store.ts';
import { answer, type Answer } from './answer.ts';
import { contextOf, type CommonOptions } from './context.ts';
import { pagerOf } from './paging.ts';
import { resultsData, type ResultsData } from './results.ts';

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
    const survey = await Survey.take(context, store);
    const filter = { workspace: context.workspace };
    const asked = { context, page: pagerOf({}), filter, warnings, tests: true };
    const commits = lastAudit(store);
    return answer('report', {
      results: await resultsData(survey, new Scope(survey, filter, context.settings), asked),
      defects: storedDefects(context, store, survey),
      audit: commits.length > 0 ? { ...tallyAudit(commits), commits } : null,
      mutate: await storedMutants(context, store, survey),
    });
  });
}

function storedDefects(
  { root, settings, stateDir }: Context,
  store: Store,
  survey: Survey,
): DefectsResult | null {
  try {
    const all = loadDefinitions(root, settings, stateDir);
    return standingOf({ all, entries: all }, { store, survey, settings });
  } catch (error) {
    if (error instanceof Refusal && error.code === 'no-definitions') return null;
    throw error;
  }
}

async function storedMutants(
  context: Context,
  store: Store,
  survey: Survey,
): Promise<ReportAnswer['mutate']> {
  const paths = mutatedFiles(store);
  if (paths.length === 0) return null;
  const chosen = await chooseMutants(context, survey, { paths });
  const ledger = new Ledger(store, survey, chosen.sources);
  return resultsOf(chosen, ledger, new Contacts(ledger, survey, chosen.sources), problemsOfProject(survey));
}
