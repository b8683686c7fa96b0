import type { Canaries } from '../contract.ts';
import { writeCanaryProject, type CanaryRow } from '../shared/canary-project.ts';

const FAILURES: CanaryRow[] = [
  ['skip', `test('skip', (t) => { if (value !== 1) t.skip(); })`, 'skipped'],
  ['todo', `test('todo', { todo: value !== 1 }, check)`, 'skipped'],
  ['t.assert', `test('t.assert', (t) => { t.assert.equal(value, 1); })`, 'assertion'],
  ['plan', `test('plan', (t) => { t.plan(value); t.assert.ok(true); })`, 'assertion'],
  ['callback', `test('callback', (t, done) => { setImmediate(() => { check(); done(); }); })`, 'assertion'],
  ['parent', `test('parent', (t) => t.test('subtest', check))`, 'assertion'],
  [['parent', 'subtest'], '', 'assertion'],
  [
    'string',
    `test('string', (t) => { t.plan(1); if (value !== 1) throw 'x'; t.assert.ok(1); })`,
    'exception',
  ],
  ['timeout', `test('timeout', { timeout: value === 1 ? Infinity : 1 }, wait)`, 'timeout'],
  ['hidden hook', `test('hidden hook', (t) => { t.after(check); check(); })`, 'hook-failed'],
];

export function writeCanaries(folder: string): Canaries {
  const checks = writeCanaryProject(folder, {
    header: `import { after, afterEach, before, beforeEach, describe, test } from 'node:test';`,
    hooks: ['beforeEach', 'afterEach', 'before', 'after'],
    failures: FAILURES,
    late: `test('late', () => { setTimeout(check, 20); })`,
  });
  return { launch: { args: [], env: {}, nodeOptions: [] }, checks };
}
