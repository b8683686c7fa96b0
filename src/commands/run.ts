import type { Context } from '../experiment/context.ts';
import { runTests, type CompletedTestRun } from '../freshness/run.ts';
import { ProjectSnapshot } from '../freshness/results/project-snapshot.ts';
import { Refusal } from '../model/refusal.ts';
import { writeStore } from '../store/access.ts';
import { answer, type Answer } from './shared/answer.ts';
import { contextOf, type CommonOptions } from './shared/context.ts';
import { runInDaemonOrHere } from './shared/hand-over.ts';
import { pagerOf } from './shared/paging.ts';
import { resultsData, selectionOf, type ResultsData, type ResultsOptions } from './shared/results.ts';
import { markOf, shardOf, type ShardMark, type ShardOptions } from './shared/shard.ts';

export interface RunOptions extends CommonOptions, ResultsOptions, ShardOptions {
  /** Run only the test files at or under these paths, and those that depend on them. */
  paths?: string[];
  /** Run current files too. */
  all?: boolean;
  /** Run the files that failed when they last ran, and no others. */
  failed?: boolean;
  /** Run every file in scope, and write snapshots. */
  update?: boolean;
}

export type RunAnswer = Answer<
  'run',
  ResultsData & {
    /** How many test files were run. */
    executed: number;
    shard: ShardMark;
  }
>;

/** Runs the test files whose results are not current. Rejects with a `Refusal` if it cannot answer. */
export async function run(options: RunOptions = {}): Promise<RunAnswer> {
  const context = contextOf(options);
  return runInDaemonOrHere('run', options, context, () => runHere(options, context));
}

export async function runHere(options: RunOptions, context: Context): Promise<RunAnswer> {
  const { all, failed, update } = options;
  const [page, shard] = [pagerOf(options), shardOf(options)];
  return writeStore(context, async (store, warnings) => {
    const snapshot = await ProjectSnapshot.take(context, store);
    const selection = selectionOf(options.paths, snapshot, context);
    const done = await runTests(context, store, snapshot, { ...selection, shard, all, failed, update });
    refuseIfNothingLoads(done);
    const filter = { ...selection, failed: failed || undefined, shard: options.shard };
    const data = await resultsData(done.snapshot, done.scope, {
      context,
      page,
      filter,
      warnings,
      tests: options.tests,
    });
    const files = shard ? done.snapshot.fileStates().map(({ key }) => key) : [];
    const mark = await markOf(shard, context.root, [JSON.stringify(selection), ...files]);
    return answer('run', { ...data, executed: done.executed, shard: mark });
  });
}

function refuseIfNothingLoads({ snapshot, scope }: CompletedTestRun): void {
  const allLaunchFiles = scope.allLaunchFiles();
  if (allLaunchFiles.some(({ listing }) => !listing?.problem)) return;
  const problem = allLaunchFiles[0]?.listing?.problem ?? scope.problems(snapshot.discovery.problems)[0];
  if (problem) throw new Refusal(problem.kind, problem.reason, problem.next);
}
