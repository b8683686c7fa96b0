import { expect, test } from 'vitest';
import { withEmptyStore } from '../../src/store/access.ts';
import { MOST_EARLIER } from '../../src/store/earlier-entries.ts';
import type { Shelf, Store } from '../../src/store/store.ts';

const put = (shelf: Shelf<string>, data: string, key = 'key'): void =>
  shelf.put(key, data, { inputs: [{ kind: 'variable', key: data, digest: data }] });
const has = (shelf: Shelf<string>, wanted: string, key = 'key'): boolean =>
  shelf.recall(key, ({ data }) => data === wanted) !== undefined;
const variablesOf = (store: Store): string[] => store.variables().map(({ key }) => key);

test('a key keeps its most recently used entries, and the inputs of no others', () =>
  withEmptyStore(async (store) => {
    const shelf = store.shelf<string>('results');
    const names = Array.from({ length: MOST_EARLIER.ofOneKey + 1 }, (_, at) => `tree ${at}`);
    for (const name of [...names, 'tree 0', 'last']) put(shelf, name);
    store.tidy(() => true);
    expect(names.filter((name) => !has(shelf, name))).toEqual(['tree 1']);
    expect(variablesOf(store).toSorted()).toEqual(['last', ...names.filter((name) => name !== 'tree 1')]);
  }));

test('the earlier entries of all keys together stay within their size', () =>
  withEmptyStore(async (store) => {
    const shelf = store.shelf<string>('results');
    const large = 'x'.repeat(MOST_EARLIER.bytes * 0.4);
    for (const key of ['a', 'b', 'c']) shelf.put(key, large, { inputs: [] });
    shelf.keepOnly(() => false);
    store.tidy(() => true);
    expect(['a', 'b', 'c'].map((key) => has(shelf, large, key))).toEqual([false, true, true]);
  }));

test('a forced result outdates all earlier ones of its key', () =>
  withEmptyStore(async (store) => {
    const shelf = store.shelf<string>('results');
    put(shelf, 'passed');
    store.markForced();
    put(shelf, 'failed');
    expect(has(shelf, 'passed')).toBe(false);
  }));
