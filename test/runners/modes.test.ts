import { describe, expect, test } from 'vitest';
import type { ProveAnswer, RunAnswer } from '../../src/index.ts';
import { definition, edit, SHOP } from '../support/definitions.ts';
import { PATIENT, statesOf } from '../support/facts.ts';
import { createProject } from '../support/project.ts';
import { engineOn, SUBJECTS, targetOf } from '../support/subjects.ts';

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
    'vitest.config.js': `export default { test: { isolate: false, maxWorkers: 2, globalSetup: 'setup.js', coverage: { enabled: true, thresholds: { lines: 100 } } } };`,
  });
  const reason = expect.stringMatching(/coverage thresholds; .*global teardown.*share a process/);
  expect(await project.json<RunAnswer>('run')).toMatchObject({ warnings: [{ kind: 'not-checked', reason }] });
});

describe.each(SUBJECTS.filter(({ runner, usable }) => runner === 'vitest' && usable))(
  'with isolate: false and one worker, $title',
  (subject) => {
    const HEAD = `import { expect, test } from 'vitest'; import { items, rate } from './src/state.js';\n`;
    /** Without a cache, Vitest runs the larger file first. */
    const ranked = (rank: number, text: string): string => `${HEAD}${text}\n`.padEnd(2000 - rank * 100, '/');
    const projectWith = (files: Record<string, string>) =>
      createProject(
        {
          'vitest.config.js': `export default { test: { isolate: false, fileParallelism: false, cache: false } };`,
          'src/state.js': `export const items = [];
let cached;
function compute() { return 1; }
export const rate = () => (cached ??= compute());`,
          ...files,
        },
        { runner: subject.install },
      );
    const failedIn = ({ failures }: RunAnswer): string[] =>
      failures.map(({ file, name }) => [file, ...name].join(' ')).toSorted();

    test('a file sees what earlier files left, and depends on them', async () => {
      const project = projectWith({
        'z.test.js': ranked(1, `test('leaves', () => { items.push(rate()); });`),
        'broken.test.js': ranked(2, `throw new Error('no');`),
        'a.test.js': ranked(
          3,
          `test('needs it', () => expect(items).toEqual([1]));
test('is disturbed', () => expect(items).toEqual([]));`,
        ),
      });
      const plain = await subject.plainRun(project);
      expect(plain.filter(({ file }) => file === 'a.test.js')).toMatchObject([
        { state: 'passed' },
        { state: 'failed' },
      ]);
      const first = await project.json<RunAnswer>('run');
      expect(failedIn(first)).toEqual(['a.test.js is disturbed', 'broken.test.js']);
      expect(first.problems).toMatchObject([{ kind: 'load-failed', file: 'broken.test.js' }]);
      expect(JSON.stringify(first.warnings)).not.toContain('share a process');
      project.write({ 'notes.md': '' });
      expect(await project.json<RunAnswer>('run')).toMatchObject({ executed: 0 });

      project.write({
        'more/new.test.js': ranked(0, `test('adds', () => { items.push(0); });`).replace('./', '../'),
      });
      expect(failedIn(await project.json<RunAnswer>('run'))).toContain('a.test.js needs it');
    });

    test('a refresh keeps the shared run until a module of it is edited', async () => {
      const noting = `${HEAD}import fs from 'node:fs';
test('rate', () => { fs.appendFileSync(process.env.SCRATCH + '/rates', String(rate())); });`;
      const project = projectWith({ 'a.test.js': noting, 'b.test.js': noting, 'c.test.js': noting });
      const engine = engineOn(project, undefined, true);
      const ratesAfter = async (file: string): Promise<string> => {
        await engine.run(await targetOf(engine, file), {
          variant: [],
          limit: PATIENT,
          plain: { update: false },
        });
        return project.read('../rates');
      };
      expect(await ratesAfter('a.test.js')).toBe('111');
      await engine.refresh(Date.now());
      expect(await ratesAfter('b.test.js')).toBe('111');
      project.write({ 'src/state.js': project.read('src/state.js').replace('return 1', 'return 2') });
      await engine.refresh(Date.now());
      expect(await ratesAfter('c.test.js')).toBe('111222');
    });

    test.skipIf(subject.isOlder)('an update writes the snapshots of the named file alone', async () => {
      const snapshot = `test('rate', () => expect(rate()).toMatchInlineSnapshot(\`7\`));`;
      const project = projectWith({ 'a.test.js': HEAD + snapshot, 'b.test.js': HEAD + snapshot });
      expect(await project.json<RunAnswer>('run', '--update', 'a.test.js')).toMatchObject({ passing: true });
      expect([project.read('a.test.js'), project.read('b.test.js')]).toEqual([
        HEAD + snapshot.replace('7', '1'),
        HEAD + snapshot,
      ]);
      expect(await project.json<RunAnswer>('run', '--update')).toMatchObject({ passing: true });
    });
  },
);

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
    project.write({ 'test/b.test.js': `${HEAD}test('clears', () => { delete globalThis.items; });` });
    expect(failuresOf(await project.json<RunAnswer>('run'))).toContain('charges');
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
