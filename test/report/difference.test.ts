import fc from 'fast-check';
import { expect, test } from 'vitest';
import { failureDifference } from '../../src/report/difference.ts';
import { comparedValues } from '../../src/runtime/errors.ts';

test('however long two values are, what is shown of them holds the part that differs', () => {
  const property = fc.property(
    fc.nat(5_000),
    fc.nat(5_000),
    fc.constantFrom('x', 'row\n'),
    (before, after, filler) => {
      const [expected, actual] = ['ONE', 'TWO'].map(
        (word) => filler.repeat(before) + word + filler.repeat(after),
      );
      const lines = failureDifference({
        message: `${actual} is not ${expected}`,
        ...comparedValues(expected!, actual!),
      });
      const shown = (kind: string): string =>
        lines.flatMap((line) => (line.kind === kind ? line.text : [])).join('\n');
      expect([shown('removed'), shown('added')]).toEqual([
        expect.stringContaining('ONE'),
        expect.stringContaining('TWO'),
      ]);
      expect(lines.map(({ text }) => text).join('\n').length).toBeLessThan(3_000);
    },
  );
  fc.assert(property, { seed: 1, numRuns: 60 });
});
