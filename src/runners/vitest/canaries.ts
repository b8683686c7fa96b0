import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Canaries, Canary, RunnerInstall } from '../contract.ts';
import { canarySource, linkRunner } from '../shared/canary-project.ts';

/** For the canaries that run in a page too. */
export const COMMON_HEADER = `import { afterEach, beforeAll, beforeEach, describe, expect, test } from 'vitest';
import { invariant, value } from './source.js';
expect.extend({ toBeOne: (actual) => ({ pass: actual === 1, message: () => 'not one' }) });
const withFixture = test.extend({ one: async ({}, use) => { expect(value).toBe(1); await use(1); } });
`;

const HEADER = `import assert from 'node:assert';
import { createRequire } from 'node:module';
${COMMON_HEADER}const native = createRequire(import.meta.url);
`;

const CHECK = 'expect(value).toBe(1)';
const inSuite = (hook: string, title: string): string =>
  `describe('', () => { ${hook}(() => { ${CHECK}; }); test('${title}', () => {}); })`;

/** A test that passes while `value` is 1, and ends in the given way when it is 2. */
export type CanaryRow = [title: string, code: string, outcome: string];

export const COMMON_FAILURES: CanaryRow[] = [
  ['pass', `test('pass', () => {})`, 'passed'],
  ['skip', `test('skip', ({ skip }) => { if (value !== 1) skip(); })`, 'skipped'],
  ['expect', `test('expect', () => { ${CHECK}; })`, 'assertion'],
  ['custom matcher', `test('custom matcher', () => { expect(value).toBeOne(); })`, 'assertion'],
  ['snapshot', `test('snapshot', () => { expect(value).toMatchInlineSnapshot('1'); })`, 'assertion'],
  ['soft', `test('soft', () => { expect.soft(value).toBe(1); expect.soft(value).toBeOne(); })`, 'assertion'],
  ['promise', `test('promise', () => expect(Promise.resolve(value)).resolves.toBe(1))`, 'assertion'],
  ['count', `test('count', () => { expect.assertions(value); expect(1).toBe(1); })`, 'assertion'],
  ['invariant', `test('invariant', () => { invariant(); })`, 'exception'],
  ['throw', `test('throw', () => { if (value !== 1) throw new TypeError(); })`, 'exception'],
  [
    'matcher crash',
    `test('matcher crash', () => { expect(value === 1 ? 1 : null).toBeLessThan(2); })`,
    'exception',
  ],
  ['timeout', `test('timeout', () => value === 1 || new Promise(() => {}), value === 1 ? 0 : 1)`, 'timeout'],
  ['inverted', `test.fails('inverted', () => { expect(value).toBe(2); })`, 'inverted'],
  ['fixture', `withFixture('fixture', ({ one }) => {})`, 'fixture-failed'],
  ...['beforeEach', 'afterEach', 'beforeAll'].map((hook): CanaryRow => [
    hook,
    inSuite(hook, hook),
    'hook-failed',
  ]),
];

const FAILURES: CanaryRow[] = [
  ...COMMON_FAILURES,
  ['node:assert', `test('node:assert', () => { assert.equal(value, 1); })`, 'assertion'],
];

export function writeCanaries(folder: string, install: RunnerInstall): Canaries {
  const mutation = { file: 'source.js', text: canarySource(2) };
  const files: Record<string, string> = { 'source.js': canarySource(1), 'native.cjs': 'module.exports = 1;' };
  const check = (name: string, rows: CanaryRow[], changed = mutation): Canary => {
    files[`${name}.test.js`] = HEADER + rows.map(([, code]) => `${code};\n`).join('');
    const outcomes = Object.fromEntries(rows.map(([title, , outcome]) => [title, outcome]));
    return { file: `${name}.test.js`, mutation: changed, outcomes };
  };
  const checks = [
    check('failures', FAILURES),
    check('unhandled', [
      ['rejection', `test('rejection', () => { if (value !== 1) Promise.reject(1); })`, 'unhandled'],
    ]),
    check('load', [['load', `invariant(); test('load', () => {})`, 'load-failed']]),
    check(
      'native',
      [['require', `test('require', () => { expect(native('./native.cjs')).toBe(1); })`, 'assertion']],
      {
        file: 'native.cjs',
        text: 'module.exports = 2;',
      },
    ),
  ];
  files['package.json'] = '{ "type": "module" }';
  files['vitest.config.js'] = 'export default { test: { retry: 1 } };';
  for (const [name, text] of Object.entries(files)) writeFileSync(join(folder, name), text);
  linkRunner(folder, 'vitest', install.folder);
  return { launch: { args: [], env: {}, nodeOptions: [] }, checks };
}
