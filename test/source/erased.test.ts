import { expect, test } from 'vitest';
import { sameAtRunTime } from '../../src/source/erased.ts';

test.each([
  ['annotations', 'const id = (v: string): string => v;', 'const id = <T>(v?: T): T => v as T;'],
  ['comments, quotes and layout', "f('a', 0x10)", '// why\nf(\n  ("a"),\n  16,\n);'],
  ['new types', 'export const a = 1;', 'export interface A {}\nexport type B = A;\nexport const a = 1;'],
  ['an import that only types use', "import { f } from 'x'; f();", "import { f, T } from 'x'; f<T>();"],
  ['overloads', 'function f(a) {}', 'function f(a: 1): void;\nfunction f(this: X, a: 1) {}'],
  ['modifiers', 'class A { a = 1 }', 'class A implements B { private readonly a = 1; declare b: 2 }'],
])('takes %s for no change', (_, before, after) => {
  expect(sameAtRunTime('a.ts', before, after)).toBe(true);
});

test.each([
  ['an optional chain', 'a.b', 'a?.b'],
  ['an optional call', 'a?.b()', 'a?.b?.()'],
  ['precedence', '(a + b) * c', 'a + b * c'],
  ['a pattern', '/a/.test(b)', '/a/i.test(b)'],
  ['a big integer', 'f(1n)', "f('1n')"],
  ['a parameter property', 'class A { constructor(a) {} }', 'class A { constructor(private a) {} }'],
  ['an enum', 'enum A { a }', 'enum A { a = 1 }'],
  ['an import for its effect', 'f();', "import './x'; f();"],
  ['an import that was a type', "import type { A } from 'x'; new A();", "import { A } from 'x'; new A();"],
  ['a pragma', '/** @jsxImportSource a */ f()', '/** @jsxImportSource b */ f()'],
  ['a decorated type', 'class A { @d a: B }', 'class A { @d a: C }'],
  ['a syntax error', 'f(', 'f( '],
])('does not take %s for a change of types', (_, before, after) => {
  expect(sameAtRunTime('a.ts', before, after)).toBe(false);
});
