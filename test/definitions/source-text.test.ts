import fc from 'fast-check';
import { expect, test } from 'vitest';
import { SourceText, withLf } from '../../src/definitions/source-text.ts';

const lines = fc.string({ unit: fc.constantFrom('a', '$&', '😀', '\n') });
const mixed = fc.string({ unit: fc.constantFrom('a', '\n', '\r\n') });
const mark = fc.constantFrom('', '\uFEFF');

test('an edit written with LF gives the same file as one written with the file’s own endings', () => {
  const property = fc.property(
    mark,
    fc.constantFrom('\n', '\r\n'),
    lines,
    lines,
    lines,
    lines,
    (bom, ending, head, old, tail, text) => {
      const saved = (middle: string): string => bom + `\n${head}${middle}${tail}`.replaceAll('\n', ending);
      const start = head.length + 1;
      expect(new SourceText('a.js', saved(old)).spliced([{ start, end: start + old.length, text }])).toBe(
        saved(text),
      );
    },
  );
  fc.assert(property, { seed: 1, numRuns: 300 });
});

test('with mixed endings, nothing outside the anchor changes', () => {
  const property = fc.property(mark, mixed, mixed, mixed, mixed, (bom, head, before, after, tail) => {
    const source = new SourceText('a.js', `${bom}${head}${before}X${after}${tail}`);
    const old = withLf(`${before}X${after}`);
    const splices = source.matches(old, 2).map((start) => ({ start, end: start + old.length, text: 'Y' }));
    expect(source.spliced(splices)).toBe(`${bom}${head}Y${tail}`);
  });
  fc.assert(property, { seed: 2, numRuns: 300 });
});

test('a text like nothing in the file gets no nearest line', () => {
  expect(new SourceText('a.js', 'return a + b;\n').nearestLine('retry(request, 3)')).toBeUndefined();
});
