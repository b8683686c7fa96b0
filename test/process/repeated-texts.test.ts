import fc from 'fast-check';
import { expect, test } from 'vitest';
import { textPacker, textUnpacker } from '../../src/process/repeated-texts.ts';

const long = (number: number): string => `${number} `.repeat(2_000);

test('every call arrives as it was sent, however many texts come between two uses of one', () => {
  const text = fc.oneof(fc.string(), fc.nat(50).map(long));
  const call = fc.record({
    a: fc.array(fc.record({ variant: fc.array(fc.tuple(text, text)) }), { maxLength: 2 }),
  });
  fc.assert(
    fc.property(fc.array(call), (calls) => {
      const [pack, unpack] = [textPacker(), textUnpacker()];
      expect(
        calls.map((one) => unpack(structuredClone(pack({ ...one, a: one.a.map((part) => ({ ...part })) })))),
      ).toEqual(calls);
    }),
    { seed: 1, numRuns: 30 },
  );
});

test('a long text is sent only once', () => {
  const pack = textPacker();
  const sizes = [1, 2].map(() => JSON.stringify(pack({ a: [{ variant: [['a.js', long(1)]] }] })).length);
  expect(sizes.map((size) => size > 2_000)).toEqual([true, false]);
});
