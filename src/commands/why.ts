import type { Context } from '../experiment/context.ts';
import { omissionNotes, omissionsOf } from '../freshness/results/omissions.ts';
import { problemsOfProject } from '../freshness/results/problems.ts';
import { TestScope } from '../freshness/results/scope.ts';
import { ProjectSnapshot } from '../freshness/results/project-snapshot.ts';
import { explain, type Explanation } from '../freshness/why.ts';
import type { Problem } from '../model/problem.ts';
import { Refusal } from '../model/refusal.ts';
import type { Warning } from '../model/warning.ts';
import type { LineTests } from '../mutants/line-tests.ts';
import { readStore, writeStore } from '../store/access.ts';
import { answer, type Answer } from './shared/answer.ts';
import { contextOf, type CommonOptions } from './shared/context.ts';
import { queryDaemonOrHere, whileDaemonPauses } from './shared/hand-over.ts';
import { pagerOf, type Paged, type PageOptions } from './shared/paging.ts';
import { placeOf, type GivenPlace } from './shared/places.ts';
import { knownPath } from './shared/results.ts';

export interface WhyOptions extends CommonOptions, PageOptions {
  /** A file may be followed by `:LINE` or `:FIRST-LAST`. */
  path: string;
}

export type WhyAnswer = Answer<
  'why',
  {
    path: string;
    unrecorded: number;
    warnings: Warning[];
    /** Given for a path with lines: the tests that execute those. */
    executedBy?: NonNullable<GivenPlace['lines']> &
      Pick<LineTests, 'known'> &
      Paged<Pick<LineTests, 'tests'>>;
  } & Paged<Pick<Explanation, 'tests' | 'dependents'> & { problems: Problem[] }>
>;

/**
 * Says which inputs made a test file stale, or which tests an edit to a file would rerun. That executes no project
 * code. To say which tests execute a line, it runs those that may, unless their reach is stored.
 */
export async function why(given: WhyOptions): Promise<WhyAnswer> {
  const context = contextOf(given);
  const { path, lines } = placeOf(given.path, context);
  const options = { ...given, path };
  const explained = await queryDaemonOrHere('why', options, context, () => whyHere(options, context));
  if (!lines) return explained;
  const [{ traceStatements }, { testsOfLines }] = await Promise.all([
    import('../mutants/trace.ts'),
    import('../mutants/line-tests.ts'),
  ]);
  return whileDaemonPauses(context, () =>
    writeStore(context, async (store) => {
      const snapshot = await ProjectSnapshot.take(context, store);
      const { executions, result } = await traceStatements(context, store, snapshot, [explained.path]);
      const unread = result.skipped.find(({ reasonCode }) => reasonCode !== 'not-mutable');
      if (unread)
        throw new Refusal(
          'unknown-path',
          `The lines of ${unread.file} cannot be traced. ${unread.reason}`,
          'Name a line of a source file, or the file alone.',
        );
      const { tests, known } = testsOfLines(executions, lines);
      return { ...explained, executedBy: { ...lines, known, ...pagerOf(options)({ tests }) } };
    }),
  );
}

export async function whyHere(options: WhyOptions, context: Context): Promise<WhyAnswer> {
  const page = pagerOf(options);
  const { settings, workspace } = context;
  return readStore(context, async (store, warnings) => {
    const snapshot = await ProjectSnapshot.take(context, store);
    const path = knownPath(options.path, snapshot, context);
    const scope = new TestScope(snapshot, { paths: [path], workspace }, settings);
    const { unrecorded, ...lists } = explain(path, snapshot, scope.fileStates(), {
      settings,
      memory: store.memory,
    });
    const problems = scope.problems(problemsOfProject(snapshot));
    const notes = [...warnings, ...omissionNotes(await omissionsOf(snapshot, context))];
    return answer('why', { path, ...page({ ...lists, problems }), unrecorded, warnings: notes });
  });
}
