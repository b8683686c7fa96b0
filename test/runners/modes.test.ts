import { describe, expect, test } from 'vitest';
import type { ProveAnswer, RunAnswer } from '../../src/index.ts';
import { definition, edit, SHOP } from '../support/definitions.ts';
import { PATIENT, statesOf } from '../support/facts.ts';
import { createProject } from '../support/project.ts';
import { engineOn, targetOf } from '../support/subjects.ts';

const NODE_MAJOR = Number.parseInt(process.versions.node);

test.each(['vitest3', 'vitest4'] as const)(
  'the pool of threads of %s runs its tests in a thread, under the guard',
  async (runner) => {
    const project = createProject(
      {
        'vitest.config.js': `export default { test: { pool: 'threads' } };`,
        'kept.txt': '',
        'src/act.js': 'export const act = () => {};',
        'a.test.js': `import { isMainThread } from 'node:worker_threads'; import { expect, test } from 'vitest';
import { act } from './src/act.js';
test('thread', () => { act(); expect(isMainThread).toBe(false); });
test('chdir', () => process.chdir('src'));`,
      },
      { runner },
    );
    const engine = engineOn(project);
    const target = await targetOf(engine, 'a.test.js');
    const plain = await engine.run(target, { variant: [], limit: PATIENT, guard: 'baseline' });
    expect(statesOf(plain)).toEqual({ thread: 'passed', chdir: 'failed' });
    const text = `import fs from 'node:fs'; export const act = () => fs.rmSync('kept.txt');`;
    const variant = [{ file: 'src/act.js', text }];
    const { effects } = await engine.run(target, { variant, limit: PATIENT, guard: 'changed' });
    expect(effects?.refused).toMatchObject({ action: 'delete', subject: 'kept.txt' });
  },
);

test('what fails the plain command after its last test is named as not checked', async () => {
  const project = createProject({
    ...SHOP,
    'setup.js': `export function teardown() { throw new Error('no'); }`,
    'vitest.config.js': `export default { test: { isolate: false, globalSetup: 'setup.js', coverage: { enabled: true, thresholds: { lines: 100 } } } };`,
  });
  const reason = expect.stringMatching(/coverage thresholds; .*global teardown.*share a process/);
  expect(await project.json<RunAnswer>('run')).toMatchObject({ warnings: [{ kind: 'not-checked', reason }] });
});

describe.skipIf(NODE_MAJOR < 24)('node:test', () => {
  const HEAD = `import assert from 'node:assert'; import test from 'node:test'; import { fee } from '../src/fee.js';\n`;
  const projectWith = (options: string, files: Record<string, string | object>) =>
    createProject(
      {
        'package.json': { type: 'module', scripts: { test: `node --test ${options}` } },
        'src/fee.js': SHOP['src/fee.js'],
        ...files,
      },
      { runner: null },
    );
  const failuresOf = ({ failures, problems }: RunAnswer): unknown[] => [
    ...failures.flatMap(({ name }) => name),
    ...problems.map(({ kind, file }) => `${kind} ${file}`),
  ];

  test('without isolation, a test sees what an earlier file left', async () => {
    const project = projectWith('--test-isolation=none', {
      'test/a.test.js': `${HEAD}test('leaves', () => { globalThis.items = 10; });`,
      'test/broken.test.js': `throw new Error('no');`,
      'test/fee.test.js': `${HEAD}test('charges', () => assert.equal(fee(globalThis.items ?? 99), 5));
test('is disturbed', () => assert.equal(globalThis.items, undefined));`,
      'test/fee.defects.json': { defects: [definition('boundary', { mutation: edit('> 10', '>= 10') })] },
    });
    expect(failuresOf(await project.json<RunAnswer>('run'))).toEqual([
      'is disturbed',
      'load-failed test/broken.test.js',
    ]);
    expect(await project.json<RunAnswer>('run')).toMatchObject({ executed: 0 });
    expect((await project.json<ProveAnswer>('prove')).defects).toMatchObject([{ state: 'detected' }]);
  });

  test('a global set-up runs once, gives the tests its variables, and is torn down', async () => {
    const setup = (items: number): string => `import fs from 'node:fs';
const note = (text) => fs.appendFileSync(process.env.SCRATCH + '/notes', text);
export function globalSetup() { process.env.ITEMS = '${items}'; note('up '); }
export function globalTeardown() { note('down '); }`;
    const charges = `${HEAD}test('charges', () => assert.equal(fee(Number(process.env.ITEMS ?? 99)), 5));`;
    const project = projectWith('--test-global-setup=./setup.js', {
      'setup.js': setup(1),
      'test/a.test.js': charges,
      'test/b.test.js': charges,
    });
    expect(await project.json<RunAnswer>('run')).toMatchObject({ passing: true, executed: 2 });
    expect(await project.json<RunAnswer>('run')).toMatchObject({ executed: 0 });
    expect(project.read('../notes')).toBe('up down ');
    project.write({ 'setup.js': setup(11) });
    expect(failuresOf(await project.json<RunAnswer>('run'))).toEqual(['charges', 'charges']);
  });
});
