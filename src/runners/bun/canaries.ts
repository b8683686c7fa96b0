import type { Canaries } from '../contract.ts';
import { writeCanaryProject, type CanaryRow } from '../shared/canary-project.ts';

const FAILURES: CanaryRow[] = [
  ['expect', `test('expect', () => expect(value).toBe(1))`, 'assertion'],
  ['rejects', `test('rejects', () => expect(Promise.reject(value)).rejects.toBe(1))`, 'assertion'],
  ['snapshot', `test('snapshot', () => { expect(value).toMatchInlineSnapshot('1'); })`, 'assertion'],
  [
    'custom',
    `expect.extend({ toBeOne: (given) => ({ pass: given === 1 }) }); test('custom', () => { expect(value).toBeOne(); })`,
    'assertion',
  ],
  ['count', `test('count', () => { expect.assertions(value); expect(1).toBe(1); })`, 'assertion'],
  ['row 1', `test.each([[1]])('row %i', (one) => { expect(value).toBe(one); })`, 'assertion'],
  ['callback', `test('callback', (done) => { setImmediate(() => { check(); done(); }); })`, 'assertion'],
  ['error', `test('error', () => { if (value !== 1) throw new Error('expect(received)'); })`, 'exception'],
  ['string', `test('string', () => { if (value !== 1) throw 'x'; })`, 'exception'],
  ['retry', `let tries = 0; test('retry', () => { if (tries++ === 0) check(); }, { retry: 1 })`, 'assertion'],
  ['failing', `test.failing('failing', () => { assert.equal(value, 2); })`, 'inverted'],
  ['timeout', `test('timeout', wait, value === 1 ? 60_000 : 1)`, 'timeout'],
];

export function writeCanaries(folder: string): Canaries {
  const checks = writeCanaryProject(folder, {
    header: `import { afterAll, afterEach, beforeAll, beforeEach, describe, expect, test } from 'bun:test';`,
    hooks: ['beforeEach', 'afterEach', 'beforeAll', 'afterAll'],
    failures: FAILURES,
  });
  return { launch: { args: ['--timeout=60000'], env: {}, nodeOptions: [] }, checks };
}
