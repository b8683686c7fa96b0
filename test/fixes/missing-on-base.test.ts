import { expect, test } from 'vitest';
import { isTestSide } from '../../src/model/test-side.ts';
import type { ChangedFile } from '../../src/fixes/change/changed-files.ts';
import { missingOnBaseIn } from '../../src/fixes/bridge/missing-on-base.ts';
import { Modules } from '../../src/fixes/arms/modules.ts';
import { addedCodeOf } from '../../src/fixes/bridge/added-code.ts';
import { folderWith } from '../support/folder.ts';

const BEFORE: Record<string, string> = {
  'src/fee.js': 'export const fee = 1; export const moved = 2;',
  'src/index.js': "export * from './fee.js'; export * as fees from './fee.js';",
  'src/old.cjs': 'exports.old = 1;',
  'src/base.js': 'export class Base { total() {} }',
  'src/cart.js':
    "import { Base } from './base.js'; export class Cart extends Base {} export const make = () => ({ get() {} });",
};
const AFTER: Record<string, string> = {
  'src/fee.js': "export const fee = 2, LIMIT = 3; export { moved } from './moved.js';",
  'src/moved.js': 'export const moved = 3;',
  'src/old.cjs': 'exports.old = 2; exports.fresh = 1;',
  'src/cart.js':
    "import { Base } from './base.js'; export class Cart extends Base { total() {} empty() {} } export const make = () => ({ get() {}, reset() {} });",
};
const HELPER = `import { fee, LIMIT } from '../src/fee.js';
export const limit = () => LIMIT;
export const plain = () => fee;
export * from '../src/index.js';`;

/** What the test on the second line lacks. The one after it uses everything, which must not count. */
function missingOf(head: string, body: string): string | undefined {
  const text = `${head}\ntest('it', async () => { ${body} });\ntest('other', () => [LIMIT, ns, new Cart().empty()]);`;
  const tests = { 'test/a.test.js': text, 'test/helper.js': HELPER };
  const fix = new Modules(folderWith({ ...BEFORE, ...AFTER, ...tests }));
  const base = new Modules(folderWith({ ...BEFORE, ...tests }));
  const files = Object.entries(AFTER).map(([file, newText]): ChangedFile => {
    const oldText = BEFORE[file];
    return { file, role: 'source', before: oldText ? 'file' : undefined, after: 'file', oldText, newText };
  });
  const search = { addedCode: addedCodeOf(files, fix), fix, base, isHelper: isTestSide };
  const lack = missingOnBaseIn('test/a.test.js', [2, 3], search).get(2);
  return lack?.bridgeable ?? lack?.unbridgeable;
}

const NAMED = "import { fee, moved, LIMIT as MOST } from '../src/fee.js';";
const WHOLE = "import * as ns from '../src/index.js';";
const CART = "import { Cart, make } from '../src/cart.js';";

test.each([
  ['a renamed import', NAMED, 'MOST', 'LIMIT'],
  ['a local function', `${NAMED} const a = () => b(); function b() { return MOST }`, 'a()', 'LIMIT'],
  ['a hook', `${NAMED} beforeEach(() => MOST);`, 'fee', 'LIMIT'],
  ['a namespace of a barrel', WHOLE, 'ns.LIMIT', 'LIMIT'],
  ['a namespace that is handed on', WHOLE, 'Object.keys(ns)', 'LIMIT'],
  ['an exported namespace', "import { fees } from '../src/index.js';", 'fees.LIMIT', 'fees.LIMIT'],
  ['a dynamic import', '', "const { LIMIT } = await import('../src/fee.js'); LIMIT", 'LIMIT'],
  [
    'a module that a hook loads',
    "let m; beforeEach(async () => { m = await import('../src/fee.js') });",
    'm.LIMIT',
    'LIMIT',
  ],
  ['require', '', "require('../src/old.cjs').fresh", 'fresh'],
  ['the default of CommonJS', "import old from '../src/old.cjs';", 'old.fresh', 'fresh'],
  ['an alias of the runner', "import { LIMIT } from '~/fee';", 'LIMIT', 'LIMIT'],
  ['a helper', "import { limit } from './helper.js';", 'limit()', 'LIMIT'],
  ["a helper's barrel", "import { LIMIT } from './helper.js';", 'LIMIT', 'LIMIT'],
  ['a new file', "import { moved } from '../src/moved.js';", '', 'src/moved.js'],
  ['a new program', '', "spawn('node', ['src/moved.js'])", 'src/moved.js'],
  ['a new member', CART, 'new Cart().empty()', 'empty'],
  ['a new method of a factory', CART, 'make().reset()', 'reset'],
])('sees what is missing through %s', (_, head, body, lacking) => {
  expect(missingOf(head, body)).toBe(lacking);
});

test.each([
  ['an import that only another test uses', NAMED, 'fee'],
  ['an export that moved behind its old name', NAMED, 'moved'],
  ['an old member of a namespace', WHOLE, "ns.fee; const { moved } = ns; spyOn(ns, 'fee')"],
  ['a helper whose other export needs it', "import { plain } from './helper.js';", 'plain()'],
  ['an override of an inherited method', CART, 'new Cart().total(); make().get()'],
  ['a title of the same name', CART, "step('empty', () => new Cart())"],
  ['a key of the same name', NAMED, 'f({ MOST: 1 }).MOST'],
])('finds nothing missing for %s', (_, head, body) => {
  expect(missingOf(head, body)).toBeUndefined();
});
