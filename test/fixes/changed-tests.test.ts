import { expect, test } from 'vitest';
import { changedTests } from '../../src/fixes/change/changed-tests.ts';
import type { TestFacts } from '../../src/model/facts.ts';
import { scriptOf } from '../../src/source/nodes.ts';

/** `lines` gives each test's line by its title. Without `oldTitles`, asking for the old names fails. */
async function changed(
  before: string[],
  after: string[],
  lines: Record<string, number>,
  oldTitles?: string[],
): Promise<string[]> {
  const [oldText, newText] = [before.join('\n'), after.join('\n')];
  const tests = Object.entries(lines).map(
    ([title, line]) => ({ name: [title], occurrence: 1, line }) as TestFacts,
  );
  const file = { script: scriptOf('a.js', newText), oldText, newText, supportChanged: false };
  const found = await changedTests(tests, file, async () => {
    if (!oldTitles) throw new Error('The old names cost a run and were not needed.');
    return oldTitles.map((title) => ({ name: [title], occurrence: 1 }));
  });
  return [...found].flatMap(({ name }) => name);
}

const A = ["test('a', () => {", '  one();', '  two();', '});'];
const B = ["test('b', () => {", '  two();', '});'];

test('a new suite with its import marks only its own tests', async () => {
  const after = ["import x from 'x';", ...A, '', "describe('new', () => {", '  const y = x();', ...B, '});'];
  expect(await changed(A, after, { a: 2, b: 9 })).toEqual(['b']);
});

test('a line removed from a test marks it', async () => {
  expect(await changed([...A, ...B], [...A.toSpliced(1, 1), ...B], { a: 1, b: 4 })).toEqual(['a']);
});

test('a deleted test does not mark its neighbours', async () => {
  expect(
    await changed([...A, "test('gone', f);", ...B], [...A, ...B], { a: 1, b: 5 }, ['a', 'gone', 'b']),
  ).toEqual([]);
});

test('a new row of a list elsewhere is known by its name', async () => {
  const loop = 'for (const row of rows) test(row, f);';
  expect(
    await changed(["const rows = ['a'];", loop], ["const rows = ['a', 'b'];", loop], { a: 2, b: 2 }, ['a']),
  ).toEqual(['b']);
});

test('a row added to a table marks that row, and an edited row marks all', async () => {
  const table = (...rows: string[]): string[] => ['test.each([', ...rows, "])('%s', f);"];
  expect(await changed(table("['a', 1],"), table("['a', 1],", "['b', 2],"), { a: 4, b: 4 }, ['a'])).toEqual([
    'b',
  ]);
  expect(await changed(table("['a', 1],"), table("['a', 3],", "['b', 2],"), { a: 4, b: 4 }, ['a'])).toEqual([
    'a',
    'b',
  ]);
});
