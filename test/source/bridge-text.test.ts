import { createRequire } from 'node:module';
import { join, sep } from 'node:path';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { additionsOf, onlyAddsDeclarations } from '../../src/source/additions.ts';
import { bridgeText } from '../../src/source/bridge-text.ts';
import { forwardingText } from '../../src/source/forwarding-text.ts';
import { scriptOf, type Script } from '../../src/source/nodes.ts';
import { folderWith } from '../support/folder.ts';

function script(text: string, file = 'a.ts'): Script {
  const parsed = scriptOf(file, text);
  if (!parsed) throw new Error(`This does not parse:\n${text}`);
  return parsed;
}

function bridged(before: string, after: string): string {
  const [old, now] = [script(before), script(after)];
  return bridgeText(old, now, additionsOf(old, now));
}

// oxlint-disable-next-line typescript/no-explicit-any
type Exports = Record<string, any>;

/** Node itself loads the text, so a missing or repeated name fails as it would for a user. */
function load(text: string, file = 'a.mjs'): Exports {
  const folder = folderWith({ [file]: text, 'rates.mjs': 'export const low = 1, high = 9;' });
  return createRequire(import.meta.url)(join(folder, file)) as Exports;
}

describe('the bridge', () => {
  test('adds a new export with what it needs, and keeps the old function', () => {
    const module = load(
      bridged(
        "import { low } from './rates.mjs'\nexport const fee = () => low",
        `import { low, high } from './rates.mjs'
        const twice = (n) => n * 2, unused = missing()
        export const LIMIT = twice(high), fee = () => LIMIT`,
      ),
    );
    expect([module.LIMIT, module.fee()]).toEqual([18, 1]);
  });

  test('exports the old text of a function that was private', () => {
    const module = load(
      bridged('function f() { return 1 }', 'export function f() { return 2 }\nexport default f'),
    );
    expect([module.f(), module.default()]).toEqual([1, 1]);
  });

  test('adds members to the old class, with a constant that a static field needs at load', () => {
    const { Cart } = load(
      bridged(
        'export class Cart { size() { return 1 } }',
        `const MOST = 3
        export class Cart { static most = MOST; #seen = 7; size() { return 2 } get full() { return this.#seen + this.size() } }`,
      ),
    );
    expect([Cart.most, new Cart().full]).toEqual([3, 8]);
  });

  test('adds a method to an object, but no row of data', () => {
    const { api } = load(
      bridged('export const api = { a: 1, }', 'export const api = { a: 2, b: 3, c() { return 4 } }'),
    );
    expect([api.a, api.b, api.c()]).toEqual([1, undefined, 4]);
  });

  test('adds CommonJS exports in each style', () => {
    const module = load(
      bridged(
        "const { sep } = require('path')\nfunction fee() { return sep }\nmodule.exports = { fee }",
        `const { sep, posix } = require('path')
        function fee() { return 2 }
        fee.prototype.own = function () { return 5 }
        module.exports = { fee, slash() { return posix.sep } }
        module.exports.LIMIT = 10`,
      ),
      'a.cjs',
    );
    expect([module.fee(), module.slash(), module.LIMIT, module.fee.prototype.own()]).toEqual([
      sep,
      '/',
      10,
      5,
    ]);
  });

  test('passes on what a barrel newly exports', () => {
    const module = load(
      bridged(
        'export const low = 0',
        "export * from './rates.mjs'\nexport { high as top } from './rates.mjs'",
      ),
    );
    expect([module.low, module.high, module.top]).toEqual([0, 9, 9]);
  });

  test('never takes a new value for an old name, and never lacks a new one', () => {
    const forms = fc.constantFrom(
      (name: string, value: number) => `export const ${name} = () => ${value}`,
      (name: string, value: number) => `export function ${name}() { return ${value} }`,
      (name: string, value: number) =>
        `const { v: own_${name} } = { v: () => ${value} }\nexport { own_${name} as ${name} }`,
    );
    const modules = fc.uniqueArray(fc.tuple(fc.constantFrom('a', 'b', 'c', 'd'), forms), {
      selector: ([name]) => name,
    });
    fc.assert(
      fc.property(modules, modules, (before, after) => {
        const text = (parts: typeof before, value: number): string =>
          parts.map(([name, form]) => form(name, value)).join('\n');
        const module = load(bridged(text(before, 1), text(after, 2)));
        expect(Object.fromEntries(Object.entries(module).map(([name, get]) => [name, get()]))).toEqual(
          Object.fromEntries([...after.map(([name]) => [name, 2]), ...before.map(([name]) => [name, 1])]),
        );
      }),
      { seed: 1, numRuns: 60 },
    );
  });
});

test.each([
  [
    true,
    'a function and its import',
    'export function a() {}',
    "import { x } from 'x'; export function a() {} export function b() { x() }",
  ],
  [true, 'a method', 'export class A { a() {} }', 'export class A { b() {} a() {} }'],
  [
    true,
    'a CommonJS export',
    'module.exports = { a }',
    'function b() {} module.exports = { a, b }; exports.c = 1',
  ],
  [
    true,
    'a line in a barrel',
    "export * from './a'",
    "export * from './a'; export { b } from './b'; export * from './c'",
  ],
  [false, 'a line inside a function', 'function a() { x() }', 'function a() { y(); x() }'],
  [false, 'a statement at the top', 'const a = []', 'const a = []; a.push(1)'],
  [false, 'a row of data', 'const a = { b: 1 }', 'const a = { b: 1, c: 2 }'],
  [false, 'another source for an import', "import { a } from 'x'; a()", "import { a } from 'y'; a()"],
])('new code is %s for %s', (expected, _, before, after) => {
  expect(onlyAddsDeclarations(script(before), script(after))).toBe(expected);
});

test.each([
  ['export const a = 1;', `export * from "./old.js";\n`],
  ['export default 1;', `export * from "./old.js";\nexport { default } from "./old.js";\n`],
  [
    'const a = 1; export { a as default };',
    `export * from "./old.js";\nexport { default } from "./old.js";\n`,
  ],
  ['exports.a = 1;', `module.exports = require("./old.js");\n`],
])('a module that stands for a link hands on the exports of `%s`', (text, forwarding) => {
  expect(forwardingText('old.js', text, './old.js')).toBe(forwarding);
});
