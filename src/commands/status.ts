import type { Daemon } from '../daemon/daemon.ts';
import type { Context } from '../experiment/context.ts';
import { Scope } from '../freshness/scope.ts';
import { Survey } from '../freshness/survey.ts';
import { readStore } from '../store/access.ts';
import { answer, type Answer } from './answer.ts';
import { contextOf, type CommonOptions } from './context.ts';
import { viaDaemon } from './hand-over.ts';
import { pagerOf } from './paging.ts';
import { resultsData, selectionOf, type ResultsData, type ResultsOptions } from './results.ts';

export interface SummaryOptions extends CommonOptions, ResultsOptions {}

export interface StatusOptions extends SummaryOptions {
  /** The test files at or under these paths, and those that depend on them. */
  paths: string[];
}

export type SummaryAnswer = Answer<'summary', ResultsData>;
export type StatusAnswer = Answer<'status', ResultsData>;

/** The stored results of the whole project, and whether they are current. Executes no project code. */
export async function summary(options: SummaryOptions = {}): Promise<SummaryAnswer> {
  const context = contextOf(options);
  return viaDaemon('summary', options, context, () =>
    storedResults('summary', { ...options, paths: [] }, context),
  );
}

/**
 * The stored results of the tests under some paths or that depend on them. Executes no project
 * code.
 */
export async function status(options: StatusOptions): Promise<StatusAnswer> {
  const context = contextOf(options);
  return viaDaemon('status', options, context, () => storedResults('status', options, context));
}

export function storedResults<Command extends string>(
  command: Command,
  options: StatusOptions,
  context: Context,
  daemon?: Daemon,
): Promise<Answer<Command, ResultsData>> {
  const page = pagerOf(options);
  return readStore(context, async (store, warnings) => {
    const survey = await Survey.take(context, store);
    const filter = selectionOf(options.paths, survey, context, daemon);
    const scope = new Scope(survey, filter, context.settings);
    return answer(
      command,
      await resultsData(survey, scope, { context, page, filter, warnings, daemon, tests: options.tests }),
    );
  });
}
