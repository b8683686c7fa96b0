// Chooses which of a key's stored entries speaks for the files as they are now.
import type { Shelf, Stored } from '../../store/store.ts';
import { checkStored, type Checker } from './checker.ts';

/**
 * Gives a function from a key to its entry. That is the latest entry, unless it is stale or does not fit and
 * an earlier one, or one of another worktree, is current and fits. A latest entry in doubt, such as a crash,
 * always stands, because it may have been made of these very files.
 */
export function entryChooser<Data>(
  shelf: Shelf<Data>,
  checker: Checker,
): (key: string, fits?: (data: Data) => boolean) => Recalled<Data> | undefined {
  const latest = shelf.all();
  const chosen = new Map<string, Recalled<Data> | undefined>();
  const choose = (key: string, fits: (data: Data) => boolean): Recalled<Data> | undefined => {
    const holds = ({ data, record }: Stored<Data>): boolean =>
      data !== undefined && fits(data) && checkStored(checker, record).freshness === 'current';
    const last = latest.get(key);
    if (last && (last.record.doubt || holds(last))) return last;
    const earlier = shelf.recall(key, holds);
    return earlier ? { ...earlier, replaced: last?.record } : last;
  };
  return (key, fits = () => true) => {
    if (!chosen.has(key)) chosen.set(key, choose(key, fits));
    return chosen.get(key);
  };
}

export interface Recalled<Data> extends Stored<Data> {
  /** If the entry is not the latest: the record of the latest. */
  replaced?: Stored<Data>['record'];
}
