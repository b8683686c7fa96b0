import type { Context } from '../experiment/context.ts';
import { runMatchingTests } from '../freshness/partial-run.ts';
import { runTests, type CompletedTestRun } from '../freshness/run.ts';
import { ProjectSnapshot } from '../freshness/results/project-snapshot.ts';
import { Refusal } from '../model/refusal.ts';
import { writeStore } from '../store/access.ts';
import { answer, type Answer } from './shared/answer.ts';
import { contextOf, type CommonOptions } from './shared/context.ts';
import { runInDaemonOrHere } from './shared/hand-over.ts';
import { pagerOf } from './shared/paging.ts';
import { resultsData, type ResultsData, type ResultsOptions } from './shared/results.ts';
import { markOf, shardOf, type ShardMark, type ShardOptions } from './shared/shard.ts';
import { pathsOfWord } from './shared/test-words.ts';

export interface RunOptions extends CommonOptions, ResultsOptions, ShardOptions {
  /** Run only the test files at or under these paths, and those that depend on them. What is no path
   * chooses the test files whose paths hold it. */
  paths?: string[];
  /** Run only the tests whose name, after those of its suites, matches this regular expression. Nothing is stored. */
  testNamePattern?: string;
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
  const { all, failed, update, testNamePattern } = options;
  const [page, shard, matching] = [pagerOf(options), shardOf(options), patternOf(options)];
  return writeStore(context, async (store, warnings) => {
    const snapshot = await ProjectSnapshot.take(context, store);
    const paths = options.paths?.flatMap((word) => pathsOfWord(word, snapshot, context));
    const selection = { paths: paths?.length ? paths : undefined, workspace: context.workspace };
    const report = async (done: CompletedTestRun): Promise<RunAnswer> => {
      refuseIfNothingLoads(done);
      const filter = { ...selection, failed: failed || undefined, shard: options.shard, testNamePattern };
      const { tests } = options;
      const data = await resultsData(done.snapshot, done.scope, { context, page, filter, warnings, tests });
      const files = shard ? done.snapshot.fileStates().map(({ key }) => key) : [];
      const mark = await markOf(shard, context.root, [JSON.stringify(selection), ...files]);
      return answer('run', { ...data, executed: done.executed, shard: mark });
    };
    if (matching === undefined)
      return report(await runTests(context, store, snapshot, { ...selection, shard, all, failed, update }));
    const partial = await runMatchingTests(context, snapshot, { ...selection, failed, matching }, report);
    refuseIfNothingMatches(partial);
    return partial;
  });
}

function patternOf({ testNamePattern: pattern, update, shard }: RunOptions): string | undefined {
  if (pattern === undefined) return undefined;
  // Some runners would drop the snapshots of the tests that are left out.
  if (update || shard !== undefined)
    throw new Refusal(
      'usage',
      `${update ? '--update' : '--shard'} works on whole test files, and so not with -t.`,
      'Name the test file instead.',
    );
  try {
    return new RegExp(pattern).source;
  } catch (error) {
    throw new Refusal(
      'usage',
      `${(error as Error).message}.`,
      'Put a backslash before each character such as ( or [.',
    );
  }
}

function refuseIfNothingMatches({ counts: { states }, problems, filter }: RunAnswer): void {
  const { skipped: _skipped, ...ran } = states;
  if (Object.values(ran).some((count) => count > 0) || problems.some(({ kind }) => kind !== 'no-tests'))
    return;
  throw new Refusal(
    'unknown-test',
    `No test in scope that runs has a name that matches /${filter?.testNamePattern}/.`,
    'The pattern is a regular expression, and is tried on the titles of a test’s suites followed by its own.',
  );
}

function refuseIfNothingLoads({ snapshot, scope }: CompletedTestRun): void {
  const allLaunchFiles = scope.allLaunchFiles();
  if (allLaunchFiles.some(({ listing }) => !listing?.problem)) return;
  const problem = allLaunchFiles[0]?.listing?.problem ?? scope.problems(snapshot.discovery.problems)[0];
  if (problem) throw new Refusal(problem.kind, problem.reason, problem.next);
}
