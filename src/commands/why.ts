import type { Context } from '../experiment/context.ts';
import { omissionNotes, omissionsOf } from '../freshness/results/omissions.ts';
import { problemsOfProject } from '../freshness/results/problems.ts';
import { TestScope } from '../freshness/results/scope.ts';
import { ProjectSnapshot } from '../freshness/results/project-snapshot.ts';
import { explain, type Explanation } from '../freshness/why.ts';
import type { Problem } from '../model/problem.ts';
import type { Warning } from '../model/warning.ts';
import { readStore } from '../store/access.ts';
import { answer, type Answer } from './shared/answer.ts';
import { contextOf, type CommonOptions } from './shared/context.ts';
import { queryDaemonOrHere } from './shared/hand-over.ts';
import { pagerOf, type Paged, type PageOptions } from './shared/paging.ts';
import { knownPath } from './shared/results.ts';

export interface WhyOptions extends CommonOptions, PageOptions {
  path: string;
}

export type WhyAnswer = Answer<
  'why',
  { path: string; unrecorded: number; warnings: Warning[] } & Paged<
    Pick<Explanation, 'tests' | 'dependents'> & { problems: Problem[] }
  >
>;

/** Says which inputs made a test file stale, or which tests an edit to a file would rerun. Executes no project code. */
export async function why(options: WhyOptions): Promise<WhyAnswer> {
  const context = contextOf(options);
  return queryDaemonOrHere('why', options, context, () => whyHere(options, context));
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
