import type { Canaries } from '../contract.ts';
import { writeCanaryProject, type CanaryRow } from '../shared/canary-project.ts';

const FAILURES: CanaryRow[] = [
  ['skip', `test('skip', function () { if (value !== 1) this.skip(); })`, 'skipped'],
  ['callback', `test('callback', (done) => { setImmediate(() => { check(); done(); }); })`, 'assertion'],
  ['string', `test('string', () => { if (value !== 1) throw 'x'; })`, 'exception'],
  ['timeout', `test('timeout', wait).timeout(value === 1 ? 0 : 1)`, 'timeout'],
  ['retry', `let tries = 0; test('retry', () => { if (tries++ === 0) check(); }).retries(1)`, 'assertion'],
];

export function writeCanaries(folder: string): Canaries {
  const checks = writeCanaryProject(folder, {
    header: 'const test = it;',
    hooks: ['beforeEach', 'afterEach', 'before', 'after'],
    failures: FAILURES,
    late: `test('late', () => { if (value !== 1) setTimeout(check, 100); })`,
  });
  const args = ['--no-config', '--no-package', '--parallel', '--timeout', '0', '*.test.js'];
  return { launch: { args, env: { MOCHA_OPTIONS: '' }, nodeOptions: [] }, checks };
}
