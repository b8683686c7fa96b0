import { expect, test } from 'vitest';
import { carryEdit } from '../../src/source/counterpart.ts';
import { scriptOf } from '../../src/source/nodes.ts';

const OLD = `function fee(n, express) {
  if (express) return { n };
  return n > 10 ? 0 : 5;
}`;

function carried(old: string, text: string, present: string): string | undefined {
  const edit = carryEdit('a.ts', OLD, OLD.replace(old, text), scriptOf('a.ts', present)!);
  return edit && present.slice(0, edit.start) + edit.text + present.slice(edit.end);
}

test.each([
  [
    'a renamed parameter',
    'n > 10',
    'n >= 10',
    'function fee(items, fast) { return items > 10 ? 0 : 5 }',
    'items >= 10 ?',
  ],
  [
    'types and layout',
    'n > 10',
    'n >= 10',
    'function fee(n: number): number {\n return (n>10)\n ? 0\n : 5 }',
    '(n >= 10)\n',
  ],
  [
    'a parameter that only the edit uses',
    'n > 10',
    'express',
    'function fee(a, b) { log(); return a > 10 ? 0 : 5 }',
    'return b ? 0',
  ],
  [
    'a shorthand property',
    '{ n }',
    '{ n, m: n }',
    'function fee(a, b) { if (b) return { n: a }; }',
    '{ n: a, m: a }',
  ],
  [
    'a twin in another function',
    'n > 10',
    'n >= 10',
    'function tip(n) { return n > 10 ? 0 : 5 }\nfunction fee(k) { return k > 10 ? 0 : 5 }',
    'k >= 10',
  ],
])('follows %s', (_, old, text, present, expected) => {
  expect(carried(old, text, present)).toContain(expected);
});

test.each([
  ['another limit', 'function fee(n) { return n > 12 ? 0 : 5 }'],
  ['the same expression in another function', 'function isLarge(n) { return n > 10 }'],
  ['two equal places', 'function fee(n) { if (n > 10) a(); if (n > 10) b(); }'],
])('does not follow to %s', (_, present) => {
  expect(carried('n > 10', 'n >= 10', present)).toBeUndefined();
});
