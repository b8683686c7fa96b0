import type { DefectsResult } from '../defects/result.ts';
import { filterOf, inScope, type Filtered, type DefectFilter } from '../defects/scope.ts';
import { storedDefectsResult } from '../defects/stored-results.ts';
import { loadDefinitions } from '../definitions/load.ts';
import type { Context } from '../experiment/context.ts';
import { omissionNotes, omissionsOf } from '../freshness/results/omissions.ts';
import { ProjectSnapshot } from '../freshness/results/project-snapshot.ts';
import type { Warning } from '../model/warning.ts';
import { readStore } from '../store/access.ts';
import { answer, type Answer } from './shared/answer.ts';
import { contextOf, type CommonOptions } from './shared/context.ts';
import { queryDaemonOrHere } from './shared/hand-over.ts';
import { pagerOf, type Paged, type PageOptions } from './shared/paging.ts';

export const MAX_LISTED_DEFECTS = 500;

export interface DefectsOptions extends CommonOptions, Pick<DefectFilter, 'paths'>, PageOptions {
  /** List the faulty definitions first, so that a list that is cut still shows them. */
  check?: boolean;
}

export type DefectsAnswer = Answer<
  'defects',
  DefectsResult & Filtered & Paged<Pick<DefectsResult, 'defects' | 'gaps'>> & { warnings: Warning[] }
>;

/** Lists the named defects with their stored evidence, and checks their anchors. Executes no project code. */
export async function defects(options: DefectsOptions = {}): Promise<DefectsAnswer> {
  const context = contextOf(options);
  return queryDaemonOrHere('defects', options, context, () => defectsHere(options, context));
}

export async function defectsHere(options: DefectsOptions, context: Context): Promise<DefectsAnswer> {
  const page = pagerOf(options, MAX_LISTED_DEFECTS);
  const { settings } = context;
  const scope = { paths: options.paths };
  const all = loadDefinitions(context.root, settings, context.stateDir);
  const found = await inScope(all, context, scope);
  const entries = options.check
    ? found.toSorted((a, b) => Number(a.state === 'not-proven') - Number(b.state === 'not-proven'))
    : found;

  return readStore(context, async (store, warnings) => {
    const snapshot = await ProjectSnapshot.take(context, store);
    const result = storedDefectsResult({ all, entries }, { store, snapshot, settings });
    return answer('defects', {
      ...result,
      ...page({ defects: result.defects, gaps: result.gaps }, { defects: MAX_LISTED_DEFECTS }),
      ...filterOf(scope, context, all.length - entries.length),
      warnings: [...warnings, ...omissionNotes(await omissionsOf(snapshot, context))],
    });
  });
}
