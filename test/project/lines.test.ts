import { expect, test } from 'vitest';
import { Lines } from '../../src/project/lines.ts';

test('a byte order mark takes no column', () => {
  const text = '\uFEFFa + b\nc';
  const lines = new Lines(text);
  expect(['\uFEFF', 'a', '+', 'c'].map((part) => lines.at(text.indexOf(part)))).toEqual([
    { line: 1, column: 1 },
    { line: 1, column: 1 },
    { line: 1, column: 3 },
    { line: 2, column: 1 },
  ]);
  expect(text[lines.offsetOf(1, 3)]).toBe('+');
});
