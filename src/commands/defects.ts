import type { DefectsResult } from '../defects/result.ts';
import { filterOf, inScope, type Filtered, type DefectFilter } from '../defects/scope.ts';
import { storedDefectsResult } from '../defects/stored-results.ts';
import { loadDefinitions } from '../definitions/load.ts';
import type { Context } from '../experiment/context.ts';
import { omissionNotes, omissionsOf } from '../freshness/results/omissions.ts';
import { ProjectSnapshot } from '../freshness/results/project-snapshot.ts';
import type { Repair } from '../defects/repair/repair.ts';
import type { DefinitionEntry } from '../definitions/definition.ts';
import type { TestName } from '../model/identity.ts';
import { Refusal } from '../model/refusal.ts';
import type { UnprovenCode } from '../review/unproven-code.ts';
import type { Warning } from '../model/warning.ts';
import { readStore } from '../store/access.ts';
import { answer, type Answer } from './shared/answer.ts';
import { contextOf, type CommonOptions } from './shared/context.ts';
import { queryDaemonOrHere, whileDaemonPauses } from './shared/hand-over.ts';
import { pagerOf, type Paged, type PageOptions } from './shared/paging.ts';

export const MAX_LISTED_DEFECTS = 500;

export interface DefectsOptions extends CommonOptions, Pick<DefectFilter, 'paths'>, PageOptions {
  /** List the faulty definitions first, so that a list that is cut still shows them. */
  check?: boolean;
  /** First rewrite each definition whose code or test has moved or been renamed, if it is then detected again. */
  repair?: boolean;
  /** Also name the tests and the executed code that no named defect concerns. */
  gaps?: boolean;
}

export type DefectsAnswer = Answer<
  'defects',
  DefectsResult &
    Filtered &
    Paged<Pick<DefectsResult, 'defects' | 'gaps'>> & {
      warnings: Warning[];
      /** Given with `repair`. */
      repairs?: Repair[];
      /** Given with `gaps`. */
      unproven?: Paged<{ tests: (TestName & { file: string })[]; code: UnprovenCode[] }>;
    }
>;

/**
 * Lists the named defects with their stored evidence, and checks their anchors. Only `repair` and `gaps` execute
 * project code.
 */
export async function defects(options: DefectsOptions = {}): Promise<DefectsAnswer> {
  const context = contextOf(options);
  if (!options.repair && !options.gaps)
    return queryDaemonOrHere('defects', options, context, () => defectsHere(options, context));
  // Wrong options are refused before the work.
  pagerOf(options, MAX_LISTED_DEFECTS);
  const { gapsHere, repairHere } = await import('./defects-upkeep.ts');
  return whileDaemonPauses(context, async () => {
    const repairs = options.repair ? await repairHere(options, context) : undefined;
    const unproven = options.gaps ? await gapsHere(options, context) : undefined;
    return { ...(await defectsHere(options, context)), repairs, unproven };
  });
}

/** A project without definitions has nothing but gaps, so that is no reason to refuse. */
export function definitionsFor(
  { gaps }: DefectsOptions,
  { root, settings, stateDir }: Context,
): DefinitionEntry[] {
  try {
    return loadDefinitions(root, settings, stateDir);
  } catch (error) {
    if (gaps && error instanceof Refusal && error.code === 'no-definitions') return [];
    throw error;
  }
}

export async function defectsHere(options: DefectsOptions, context: Context): Promise<DefectsAnswer> {
  const page = pagerOf(options, MAX_LISTED_DEFECTS);
  const { settings } = context;
  const scope = { paths: options.paths };
  const all = definitionsFor(options, context);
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
