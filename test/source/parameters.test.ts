import { expect, test } from 'vitest';
import { scriptOf } from '../../src/source/nodes.ts';
import { alteredAt, signaturesOf } from '../../src/source/parameters.ts';

test.each([
  [true, 'another parameter', 'function f(a) { HERE }', 'function f(b) {}'],
  [true, 'a method', 'class A { f(a) { HERE } }', 'class A { f(a, b) {} }'],
  [
    true,
    'a callback inside it',
    'const f = (a) => a.map((x) => HERE)',
    'const f = ({ a }) => a.map((x) => x)',
  ],
  [false, 'only types', 'function f(a: A) { HERE }', 'const f = (a?: B) => {}'],
  [false, 'another function', 'function g(a) {} function f(a) { HERE }', 'function g(b) {} function f(a) {}'],
  [
    false,
    'a new callback before it',
    'function f() { g((x) => HERE) }',
    'function f() { h(() => 1); g((x) => x) }',
  ],
  [false, 'a function that is gone', 'function f(a) { HERE }', 'function g(b) {}'],
])('altered parameters are %s for %s', (expected, _, before, after) => {
  const [old = [], now = []] = [before, after].map((text) => signaturesOf(scriptOf('a.ts', text)!));
  expect(alteredAt(old, now, { line: 1, column: before.indexOf('HERE') + 1 }) !== undefined).toBe(expected);
});
