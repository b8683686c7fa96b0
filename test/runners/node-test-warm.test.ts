import { expect, test } from 'vitest';
import type { MutateAnswer } from '../../src/index.ts';
import type { RunFacts } from '../../src/model/facts.ts';
import { PATIENT } from '../support/facts.ts';
import type { Files } from '../support/folder.ts';
import { createProject } from '../support/project.ts';
import { sessionOn, valued } from '../support/session.ts';
import { NODE_TEST, targetOf } from '../support/subjects.ts';

/** A worker's first run has a process of its own, and its later ones share a warm process. */
async function workersFor(body: string, files: Files = {}, name = 'test/a.test.js') {
  const { engine } = sessionOn(NODE_TEST, { a: body }, files);
  const { session, file } = await targetOf(engine, name);
  return () => {
    const worker = session.worker();
    return (value: number) => worker.run({ file, variant: valued(value), limit: PATIENT, guard: 'changed' });
  };
}

const essenceOf = ({ tests, errors, applied, ending }: RunFacts): unknown => ({
  ending,
  errors,
  applied,
  tests: tests.map(({ name, state, errors: own }) => [
    name,
    state,
    own.map(({ kind, phase, frames }) => [kind, phase, frames]),
  ]),
});

test('a warm run gives the facts of a new process, whatever ran before it', async () => {
  const open = await workersFor(
    `import { mock } from 'node:test';
    import os from 'node:os';
    import { inner } from 'box';
    const order = [];
    test('starts after the file has loaded', () => { assert.deepEqual([late, order], [1, ['before', 'each']]); });
    beforeAll(() => { order.push('before'); });
    beforeEach(() => { order.push('each'); });
    const late = 1;
    describe('suite', async () => {
      await null;
      test('fails', () => { assert.equal(value, 1); });
      test('fails in a callback', (t, done) => { setTimeout(() => { assert.equal(value, 1); done(); }, 1); });
    });
    await test('holds subtests', async (t) => { await t.test('inner', () => {}); });
    test('inherits nothing', () => {
      assert.deepEqual([globalThis.left, inner.left, os.type() === 'left', Date.now() === 77], [undefined, undefined, false, false]);
      globalThis.left = inner.left = 1;
      mock.method(os, 'type', () => 'left');
      // Under Node 20 this draws a warning, which ends a warm process.
      if (!process.version.startsWith('v20')) mock.timers.enable({ apis: ['Date'], now: 77 });
    });
    test('is the program', () => { assert.deepEqual([process.argv.slice(1), process.execArgv, process.send], [[import.meta.filename], [], undefined]); });`,
    {
      'node_modules/box/package.json': { name: 'box', type: 'module', exports: './index.js' },
      'node_modules/box/index.js': 'export const inner = {};',
    },
  );
  const run = open();
  const runs = [await run(1), await run(2), await run(1), await run(2)];
  expect(runs.map(({ runInProcess, leftClean }) => [runInProcess, leftClean])).toEqual(
    [1, 2, 3, 4].map((at) => [at, true]),
  );
  expect(runs.map(({ tests }) => tests.filter(({ state }) => state !== 'passed').length)).toEqual([
    0, 2, 0, 2,
  ]);
  const [passing, failing] = [runs[0]!, await open()(2)].map(essenceOf);
  expect(runs.slice(1).map(essenceOf)).toEqual([failing, passing, failing]);
});

test('a run that a new process might end otherwise is abandoned', async () => {
  const ends = {
    'listener for the exit': "process.on('exit', () => { process.exitCode = 1; })",
    'exit code': 'process.exitCode = 1',
    exit: 'process.exit(0)',
    'late error': "setTimeout(() => { throw new Error('late'); }, 30)",
    'late test': "setTimeout(() => test('late', () => {}), 30)",
    'timer that goes on': 'setInterval(() => {}, 1000)',
    'hook that fails': "afterAll(() => { throw new Error('after'); })",
    'promise that never settles': "test('hangs', () => new Promise(() => {}))",
    'JSON without its attribute': "await import('../package.json').catch(() => {})",
    'hidden state': "console.count('left')",
    'CommonJS module that is imported': "await import('../src/common.cjs')",
  };
  const cases = Object.values(ends).map((code, at) => `if (value === ${at + 2}) { ${code}; }`);
  const open = await workersFor(`test('passes', () => {});\n${cases.join('\n')}`, { 'src/common.cjs': '' });
  const run = open();
  const seen: Record<string, unknown> = {};
  for (const [at, name] of Object.keys(ends).entries())
    seen[name] = [(await run(1)).runInProcess, (await run(at + 2)).abandoned];
  expect(seen).toEqual(Object.fromEntries(Object.keys(ends).map((name) => [name, [1, true]])));
});

const FEE = 'const fee = (n) => n + 1 + 2 + 3 + 4 + 5 + 6;';
// Only a warm process has a channel.
const LOG = "fs.appendFileSync(process.env.SCRATCH + '/warm', process.channel ? process.pid + '\\n' : '');";
test.each([
  ['in CommonJS needs one warm process', '', 1],
  ['that listens for the exit gives up on warm processes after three', "process.on('exit', () => {});", 3],
])('mutate on a test file %s', async (_, more, processes) => {
  const project = createProject(
    {
      'package.json': { scripts: { test: 'node --test' } },
      'redproof.json': { mutate: { operators: ['arithmetic'] } },
      'src/fee.js': `${FEE}\nmodule.exports = fee;`,
      'test/fee.test.js': `const [fs, assert, test] = ['node:fs', 'node:assert', 'node:test'].map(require); ${LOG} ${more}
        test('fee', () => { assert.deepEqual([require.main, require('../src/fee.js')(0)], [module, 21]); });`,
    },
    { runner: null },
  );
  expect(await project.json<MutateAnswer>('mutate', '--jobs', '1')).toMatchObject({
    counts: { killed: 6, error: 0 },
  });
  expect(new Set(project.read('../warm').trim().split('\n')).size).toBe(processes);
});

test('a process that waits longer than usual for a timer has not lingered', async () => {
  const open = await workersFor(`test('waits', () => { setTimeout(() => {}, 4_500); });`);
  expect((await open()(1)).tests).toEqual([expect.not.objectContaining({ lingered: true })]);
});
