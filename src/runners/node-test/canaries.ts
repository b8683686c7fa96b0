import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Canaries, Canary } from '../contract.ts';

const HEADER = `import { after, afterEach, before, beforeEach, describe, test } from 'node:test';
import assert from 'node:assert';
import { createRequire } from 'node:module';
import { invariant, value } from './source.js';
const check = () => assert.equal(value, 1);
const wait = () => new Promise((resolve) => setTimeout(resolve, value === 1 ? 0 : 50));
`;

const source = (value: number): string => `import assert from 'node:assert';
export const value = ${value};
export const invariant = () => assert.ok(value === 1);
`;

type Row = [name: string | string[], code: string, outcome: string];

const withHook = (hook: string): Row => [
  [hook, 'test'],
  `describe('${hook}', () => { ${hook}(check); test('test', () => {}); })`,
  'hook-failed',
];

/** Each passes while `value` is 1, and ends in the given way when it is 2. */
const FAILURES: Row[] = [
  ['pass', `test('pass', () => {})`, 'passed'],
  ['skip', `test('skip', (t) => { if (value !== 1) t.skip(); })`, 'skipped'],
  ['todo', `test('todo', { todo: value !== 1 }, check)`, 'skipped'],
  ['assert', `test('assert', check)`, 'assertion'],
  ['t.assert', `test('t.assert', (t) => { t.assert.equal(value, 1); })`, 'assertion'],
  ['plan', `test('plan', (t) => { t.plan(value); t.assert.ok(true); })`, 'assertion'],
  ['callback', `test('callback', (t, done) => { setImmediate(() => { check(); done(); }); })`, 'assertion'],
  ['parent', `test('parent', (t) => t.test('subtest', check))`, 'assertion'],
  [['parent', 'subtest'], '', 'assertion'],
  ['invariant', `test('invariant', () => { invariant(); })`, 'exception'],
  ['throw', `test('throw', () => { if (value !== 1) throw new TypeError(); })`, 'exception'],
  [
    'string',
    `test('string', (t) => { t.plan(1); if (value !== 1) throw 'x'; t.assert.ok(1); })`,
    'exception',
  ],
  ['timeout', `test('timeout', { timeout: value === 1 ? Infinity : 1 }, wait)`, 'timeout'],
  ['hidden hook', `test('hidden hook', (t) => { t.after(check); check(); })`, 'hook-failed'],
  ...['beforeEach', 'afterEach', 'before', 'after'].map(withHook),
];

export function writeCanaries(folder: string): Canaries {
  const files: Record<string, string> = {
    'package.json': '{ "type": "module" }',
    'source.js': source(1),
    'native.cjs': 'module.exports = 1;',
  };
  const check = (title: string, rows: Row[], mutation = { file: 'source.js', text: source(2) }): Canary => {
    const file = `${title}.test.js`;
    files[file] = HEADER + rows.map(([, code]) => `${code};\n`).join('');
    const outcomes = Object.fromEntries(
      rows.map(([name, , outcome]) => [[name].flat().join(' > '), outcome]),
    );
    return { file, mutation, outcomes };
  };
  const required = `test('require', () => { assert.equal(createRequire(import.meta.url)('./native.cjs'), 1); })`;
  const checks = [
    check('failures', FAILURES),
    check('unhandled', [['late', `test('late', () => { setTimeout(check, 20); })`, 'unhandled']]),
    check('load', [['load', `invariant(); test('load', () => {})`, 'load-failed']]),
    check('exit', [['exit', `test('exit', () => { if (value !== 1) process.exit(0); })`, 'crashed']]),
    check('native', [['require', required, 'assertion']], {
      file: 'native.cjs',
      text: 'module.exports = 2;',
    }),
  ];
  for (const [name, text] of Object.entries(files)) writeFileSync(join(folder, name), text);
  return { launch: { args: [], env: {}, nodeOptions: [] }, checks };
}
