import { wholeNumber } from './usage.ts';

export const MAX_LISTED = 1_000;

export interface PageOptions {
  /** The most items in each list. By default, as many as are allowed. */
  limit?: number;
  /** How many items of each list to skip. */
  offset?: number;
}

/** Lists that may have been cut. The counts beside them stay whole. */
export type Paged<Lists> = Lists & {
  offset: number;
  /** How many items each list lacks. */
  leftOut: Record<keyof Lists, number>;
};

export type Pager = <Lists extends Record<string, unknown[]>>(
  lists: Lists,
  most?: Partial<Record<keyof Lists, number>>,
) => Paged<Lists>;

/**
 * Returns a function that cuts lists to the requested page. Wrong options throw a `Refusal` at
 * once, before any work is done.
 */
export function pagerOf(options: PageOptions, mostLimit: number = MAX_LISTED): Pager {
  const limit = wholeNumber('limit', options.limit, 1, mostLimit);
  const offset = wholeNumber('offset', options.offset, 0) ?? 0;
  return <Lists extends Record<string, unknown[]>>(
    lists: Lists,
    most: Partial<Record<keyof Lists, number>> = {},
  ) => {
    const pages = Object.entries(lists).map(([name, list]) => {
      const page = list.slice(offset, offset + (limit ?? most[name] ?? MAX_LISTED));
      return { name, page, lacks: list.length - page.length };
    });
    return {
      ...Object.fromEntries(pages.map(({ name, page }) => [name, page])),
      offset,
      leftOut: Object.fromEntries(pages.map(({ name, lacks }) => [name, lacks])),
    } as Paged<Lists>;
  };
}
