import fc from 'fast-check';
import { expect, test } from 'vitest';
import { placementOf } from '../../src/lsp/placement.ts';

const lines = fc
  .array(fc.constantFrom('a', 'b', '}', '', '😀 c'), { maxLength: 12 })
  .map((some) => [...some, 'end']);
const saved = fc.tuple(fc.constantFrom('', '\uFEFF'), fc.constantFrom('\n', '\r\n'));

test('a mark only ever moves to a line with the same text, and back again', () => {
  const property = fc.property(
    lines,
    lines,
    saved,
    saved,
    (seen, held, [mark, ending], [heldMark, heldEnding]) => {
      const placement = placementOf(mark + seen.join(ending), heldMark + held.join(heldEnding));
      expect(placement.isEdited).toBe(seen.join('\n') !== held.join('\n'));
      for (const [index, text] of seen.entries()) {
        const line = placement.editorLine(index + 1);
        if (line !== undefined) expect([held[line], placement.daemonLine(line)]).toEqual([text, index + 1]);
      }
      expect(placement.editorLine(seen.length)).toBe(held.length - 1);
    },
  );
  fc.assert(property, { seed: 1, numRuns: 500 });
});

test('a byte order mark counts only if the editor keeps it in its text', () => {
  const span = { line: 1, column: 3, endColumn: 4 };
  const starts = ['a b', '\uFEFFa b'].map(
    (held) => placementOf('\uFEFFa b', held).range(span)?.start.character,
  );
  expect(starts).toEqual([2, 3]);
});
