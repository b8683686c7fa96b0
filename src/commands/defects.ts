import type { DefectsResult } from '../defects/result.ts';
import { filterOf, inScope, type Filtered, type Scope } from '../defects/scope.ts';
import { describeDefects } from '../defects/tally.ts';
import { loadDefinitions } from '../definitions/load.ts';
import { answer, type Answer } from './answer.ts';
import { contextOf, type CommonOptions } from './context.ts';
import { wholeNumber } from './usage.ts';

const MAX_LISTED_DEFECTS = 500;
const MAX_LISTED_GAPS = 1_000;

export interface DefectsOptions extends CommonOptions, Pick<Scope, 'paths'> {
  /** List the faulty definitions first, so that a list that is cut still shows them. */
  check?: boolean;
  /** The most items in each list: at most, and by default, 500 definitions. */
  limit?: number;
  /** How many items of each list to skip. */
  offset?: number;
}

export interface Page {
  offset: number;
  /** How many items each list lacks. The counts stay whole. */
  leftOut: { defects: number; gaps: number };
}

export type DefectsAnswer = Answer<'defects', DefectsResult & Filtered & Page>;

/** Lists the named defects and checks their anchors. Executes no project code. */
export async function defects(options: DefectsOptions = {}): Promise<DefectsAnswer> {
  const limit = wholeNumber('limit', options.limit, 1, MAX_LISTED_DEFECTS);
  const offset = wholeNumber('offset', options.offset, 0) ?? 0;
  const context = contextOf(options);
  const scope = { paths: options.paths };
  const all = loadDefinitions(context.root, context.settings, context.stateDir);
  const entries = await inScope(all, context, scope);
  const result = describeDefects(
    options.check
      ? entries.toSorted((a, b) => Number(a.state === 'not-proven') - Number(b.state === 'not-proven'))
      : entries,
  );
  const listed = result.defects.slice(offset, offset + (limit ?? MAX_LISTED_DEFECTS));
  const gaps = result.gaps.slice(offset, offset + (limit ?? MAX_LISTED_GAPS));
  return answer('defects', {
    ...result,
    defects: listed,
    gaps,
    ...filterOf(scope, context, all.length - entries.length),
    offset,
    leftOut: { defects: result.defects.length - listed.length, gaps: result.gaps.length - gaps.length },
  });
}
