import { expect, test } from 'vitest';
import { Lines } from '../../src/project/lines.ts';
import { scriptOf } from '../../src/source/nodes.ts';
import { testFinder } from '../../src/source/test-titles.ts';

const TEXT = `describe('a', () => {
  test('same', () => {});
  test('same', () => {});
  test.each(rows)('adds %i to $name', () => {});
  for (const row of rows) test(row.title, () => { emitter.on(name, () => {}); });
});
describe('b', () => {
  test('same', () => {});
  test(one, () => {});
  test(other, () => {});
  test(\`row \${at}\`, () => {});
  shared();
});
function shared() { test('in a helper', () => {}); }`;

test.each([
  [['a', 'same'], 2, 3],
  [['b', 'same'], 1, 8],
  [['a', 'adds 1 to x'], 1, 4],
  [['a', 'any row'], 1, 5],
  [['b', 'row 3'], 1, 11],
  [['b', 'one of two computed titles'], 1, undefined],
  [['c', 'in a helper'], 1, 14],
  [['b', 'in a helper'], 1, 14],
  [['c', 'gone'], 1, undefined],
])('%j, occurrence %i, is declared on line %s', (name, occurrence, line) => {
  const offset = testFinder(scriptOf('a.js', TEXT)!.program)({ name, occurrence });
  expect(offset === undefined ? offset : new Lines(TEXT).at(offset).line).toBe(line);
});
