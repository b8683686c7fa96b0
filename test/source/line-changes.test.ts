import fc from 'fast-check';
import { expect, test } from 'vitest';
import { lineChanges } from '../../src/source/line-changes.ts';

test('undoing every change gives the old lines back', () => {
  const lines = fc.array(fc.constantFrom('a', 'b', '}', ''), { maxLength: 12 });
  const text = (of: string[], ending: string): string => of.map((line) => line + ending).join('');
  fc.assert(
    fc.property(lines, lines, (before, after) => {
      const undone: string[] = [...after];
      for (const { line, added, removed } of lineChanges(
        text(before, '\r\n'),
        text(after, '\n'),
      ).toReversed())
        expect(undone.splice(line - 1, added.length, ...removed)).toEqual(added);
      expect(undone).toEqual(before);
    }),
    { seed: 2, numRuns: 2_000 },
  );
});

test('a new block does not take the closing line of its neighbour', () => {
  expect(lineChanges('a {\n}\n', 'a {\n}\nb {\n}\n')).toEqual([
    { line: 3, removed: [], added: ['b {', '}'] },
  ]);
});
