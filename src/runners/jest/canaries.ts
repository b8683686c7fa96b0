import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Canaries, RunnerInstall } from '../contract.ts';
import { linkRunner } from '../shared/canary-project.ts';
import { isAtLeast, versionOf } from '../shared/packages.ts';

const HEADER = `const assert = require('assert');
const { invariant, value } = require('./source.js');
const check = () => { expect(value).toBe(1); };
expect.extend({ toBeOne: (actual) => ({ pass: actual === 1, message: () => 'not one' }) });
`;

const source = (value: number): string => `exports.value = ${value};
exports.invariant = () => { require('assert').ok(exports.value === 1); };
`;

/** By title: what declares the test, and how it ends when `value` is 2. Each passes while that is 1. */
type Rows = Record<string, [code: (title: string) => string, outcome: string]>;

const body =
  (code: string, declare = 'test') =>
  (title: string): string =>
    `${declare}('${title}', ${code});`;
const hooked = (title: string): string =>
  `describe('', () => { ${title}(check); test('${title}', () => {}); });`;

const FILES: Record<string, Rows> = {
  'failures.test.js': {
    pass: [body('() => {}'), 'passed'],
    expect: [body('check'), 'assertion'],
    'custom matcher': [body('() => { expect(value).toBeOne(); }'), 'assertion'],
    snapshot: [body('() => { expect(value).toMatchInlineSnapshot(`1`); }'), 'assertion'],
    promise: [body('() => expect(Promise.resolve(value)).resolves.toBe(1)'), 'assertion'],
    count: [body('() => { expect.assertions(value); expect(1).toBe(1); }'), 'assertion'],
    done: [body('(done) => { Promise.resolve().then(check).then(done, done); }'), 'assertion'],
    'node:assert': [body('() => { assert.equal(value, 1); }'), 'assertion'],
    invariant: [body('invariant'), 'exception'],
    throw: [body('() => { if (value !== 1) throw new TypeError(); }'), 'exception'],
    'throw a string': [body(`() => { if (value !== 1) throw 'Exceeded timeout'; }`), 'exception'],
    'matcher crash': [body('() => { expect(value === 1 ? 1 : null).toBeLessThan(2); }'), 'exception'],
    timeout: [body('() => new Promise((done) => value === 1 && done()), value === 1 ? 0 : 20'), 'timeout'],
    inverted: [body('() => { expect(value).toBe(2); }', 'test.failing'), 'inverted'],
    beforeEach: [hooked, 'hook-failed'],
    afterEach: [hooked, 'hook-failed'],
    beforeAll: [hooked, 'hook-failed'],
    afterAll: [hooked, 'hook-failed'],
    uncaught: [body('() => new Promise((done) => { setTimeout(check); setTimeout(done, 5); })'), 'unhandled'],
  },
  'load.test.js': { load: [(title) => `invariant(); test('${title}', () => {});`, 'load-failed'] },
};

/** By title: the first version of Jest to have what a canary needs. Jest 26 overlooks a failed `afterAll`. */
const SINCE: Record<string, string> = { inverted: '28.1', afterAll: '27' };

export function writeCanaries(folder: string, install: RunnerInstall): Canaries {
  const write = (file: string, text: string): void => writeFileSync(join(folder, file), text);
  // Jest's default transformer needs a Babel that a project with another transformer may lack.
  write('package.json', '{ "jest": { "transform": {}, "testEnvironment": "node" } }');
  write('source.js', source(1));
  linkRunner(folder, 'jest', install.folder);

  const version = versionOf(install.folder);
  const checks = Object.entries(FILES).map(([file, rows]) => {
    const tests = Object.entries(rows).filter(([title]) => isAtLeast(version, SINCE[title] ?? '0'));
    write(file, HEADER + tests.map(([title, [code]]) => `${code(title)}\n`).join(''));
    const outcomes = Object.fromEntries(tests.map(([title, [, outcome]]) => [title, outcome]));
    return { file, mutation: { file: 'source.js', text: source(2) }, outcomes };
  });
  return { launch: { args: [], env: {}, nodeOptions: [] }, checks };
}
