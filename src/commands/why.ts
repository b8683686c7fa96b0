import type { Context } from '../experiment/context.ts';
import { problemsOfProject } from '../freshness/problems.ts';
import { Scope } from '../freshness/scope.ts';
import { Survey } from '../freshness/survey.ts';
import { explain, type Explanation } from '../freshness/why.ts';
import type { Problem } from '../model/problem.ts';
import type { Warning } from '../model/warning.ts';
import { readStore } from '../store/access.ts';
import { answer, type Answer } from './answer.ts';
import { contextOf, type CommonOptions } from './context.ts';
import { viaDaemon } from './hand-over.ts';
import { pagerOf, type Paged, type PageOptions } from './paging.ts';
import { knownPath } from './results.ts';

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
  return viaDaemon('why', options, context, () => whyHere(options, context));
}

export async function whyHere(options: WhyOptions, context: Context): Promise<WhyAnswer> {
  const page = pagerOf(options);
  const { settings, workspace } = context;
  return readStore(context, async (store, warnings) => {
    const survey = await Survey.take(context, store);
    const path = knownPath(options.path, survey, context);
    const scope = new Scope(survey, { paths: [path], workspace }, settings);
    const { unrecorded, ...lists } = explain(path, survey, scope.standings(), {
      settings,
      memory: store.memory,
    });
    const problems = scope.problems(problemsOfProject(survey));
    return answer('why', { path, ...page({ ...lists, problems }), unrecorded, warnings });
  });
}
