import { Scope } from '../freshness/scope.ts';
import { Survey } from '../freshness/survey.ts';
import { readStore } from '../store/access.ts';
import { answer, type Answer } from './answer.ts';
import { contextOf, type CommonOptions } from './context.ts';
import { pagerOf, type PageOptions } from './paging.ts';
import { resultsData, selectionOf, type ResultsData } from './results.ts';

export interface SummaryOptions extends CommonOptions, PageOptions {}

export interface StatusOptions extends SummaryOptions {
  /** The test files at or under these paths, and those that depend on them. */
  paths: string[];
}

export type SummaryAnswer = Answer<'summary', ResultsData>;
export type StatusAnswer = Answer<'status', ResultsData>;

/** The stored results of the whole project, and whether they are current. Executes no project code. */
export async function summary(options: SummaryOptions = {}): Promise<SummaryAnswer> {
  return answer('summary', await storedResults({ ...options, paths: [] }));
}

/** The same for some paths. */
export async function status(options: StatusOptions): Promise<StatusAnswer> {
  return answer('status', await storedResults(options));
}

function storedResults(options: StatusOptions): Promise<ResultsData> {
  const page = pagerOf(options);
  const context = contextOf(options);
  return readStore(context, async (store, warnings) => {
    const survey = await Survey.take(context, store);
    const filter = selectionOf(options.paths, survey, context);
    return resultsData(survey, new Scope(survey, filter, context.settings), {
      context,
      page,
      filter,
      warnings,
    });
  });
}
