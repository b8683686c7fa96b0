import type { Daemon } from '../daemon/daemon.ts';
import type { Context } from '../experiment/context.ts';
import { TestScope } from '../freshness/results/scope.ts';
import { ProjectSnapshot } from '../freshness/results/project-snapshot.ts';
import { readStore } from '../store/access.ts';
import { answer, type Answer } from './shared/answer.ts';
import { contextOf, type CommonOptions } from './shared/context.ts';
import { queryDaemonOrHere } from './shared/hand-over.ts';
import { pagerOf } from './shared/paging.ts';
import { resultsData, selectionOf, type ResultsData, type ResultsOptions } from './shared/results.ts';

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
  return queryDaemonOrHere('summary', options, context, () =>
    storedResults('summary', { ...options, paths: [] }, context),
  );
}

/**
 * The stored results of the tests under some paths or that depend on them. Executes no project
 * code.
 */
export async function status(options: StatusOptions): Promise<StatusAnswer> {
  const context = contextOf(options);
  return queryDaemonOrHere('status', options, context, () => storedResults('status', options, context));
}

export function storedResults<Command extends string>(
  command: Command,
  options: StatusOptions,
  context: Context,
  daemon?: Daemon,
): Promise<Answer<Command, ResultsData>> {
  const page = pagerOf(options);
  return readStore(context, async (store, warnings) => {
    const snapshot = await ProjectSnapshot.take(context, store);
    const filter = selectionOf(options.paths, snapshot, context, daemon);
    const scope = new TestScope(snapshot, filter, context.settings);
    const asked = {
      context,
      page,
      filter,
      warnings,
      daemon,
      tests: options.tests,
      byFolder: command === 'status',
    };
    return answer(command, await resultsData(snapshot, scope, asked));
  });
}
