import { build } from 'rolldown';
import { expect, test } from 'vitest';
import type { MutateAnswer, ProveAnswer, RunAnswer } from '../../src/index.ts';
import type { Files } from '../support/folder.ts';
import { createProject } from '../support/project.ts';
import { ADD, executed, MINUS, shopOf, witnessed } from '../support/shop.ts';
import { NODE_TEST, subjectOf } from '../support/subjects.ts';

const scripted = (line: string): Files => ({ 'package.json': { type: 'module', scripts: { test: line } } });
const ARITHMETIC = { mutate: { include: 'src', operators: 'arithmetic' } };
const statesOf = ({ mutants }: MutateAnswer): string[] => mutants.map(({ old, state }) => `${old}: ${state}`);

test('a suite that cannot be run gates until the settings skip it, and is named even then', async () => {
  const project = shopOf(NODE_TEST, scripted('node --test && playwright test'));
  expect(await project.json('run')).toMatchObject({
    exit: 1,
    passing: false,
    problems: [{ skip: 'playwright' }],
  });
  project.write({ 'redproof.json': { skip: ['playwright', 'cypress'] } });
  expect(await project.json('run')).toMatchObject({ exit: 0, passing: true, skippedSuites: ['playwright'] });
  expect(await project.json('why', ADD)).toMatchObject({ problems: [], warnings: [{ kind: 'skipped' }] });
  expect((await project.run('verify')).stdout).toContain('leaves out the tests of playwright');
});

test('under an unknown wrapper only evident tests run, and one that starts a thread becomes current', async () => {
  const thread = `import { Worker } from 'node:worker_threads';
test('starts', () => new Promise((done) => new Worker('./src/add.js').on('exit', done)));`;
  const project = shopOf(NODE_TEST, {
    ...scripted('node tools/go.js'),
    ...witnessed('test/seed.js', ''),
    ...witnessed('test/thread.js', thread),
    'test/neg.test.js': null,
  });
  expect(await project.json('run')).toMatchObject({ passing: true, warnings: [{ kind: 'unknown-wrapper' }] });
  expect(executed(project)).toEqual([ADD, 'test/thread.js']);
  project.write(witnessed('test/seed.js', "test('now a test', () => {});"));
  await project.json<RunAnswer>('run');
  expect(executed(project)).toEqual(['test/seed.js']);
});

test('a guessed launch leaves out the tests of another tool, and names them', async () => {
  const project = shopOf(NODE_TEST, {
    ...scripted('turbo test'),
    'e2e/fixtures.js': "export { test } from '@playwright/test';",
    'e2e/a.test.js': "import { test } from '@playwright/test';",
    'e2e/b.test.js': "import { expect, test } from './fixtures.js';",
  });
  expect(await project.json('run')).toMatchObject({
    passing: true,
    notCollected: ['e2e/a.test.js', 'e2e/b.test.js'],
  });
  project.write({ 'e2e/fixtures.js': "export { test, test as expect } from 'node:test';" });
  expect(await project.json('run')).toMatchObject({ passing: true, notCollected: ['e2e/a.test.js'] });
});

test('behind an unknown wrapper a Vitest file without tests does not fail, and the wrapper is named', async () => {
  const project = shopOf(subjectOf('vitest4'), {
    ...scripted('house-scripts test'),
    'vitest.config.js': 'export default {};',
    'test/cases.spec.js': 'export const cases = [];',
  });
  expect(await project.json('run')).toMatchObject({ passing: true, warnings: [{ kind: 'unknown-wrapper' }] });
});

test('verify names the cause for a commit whose runner the project no longer has', async () => {
  const project = shopOf(NODE_TEST, scripted('jest'));
  project.write({
    'src/add.js': 'export const add = (a, b) => b + a;',
    ...witnessed(ADD, "test('new', () => {});"),
  });
  const fix = project.commit('fix: add');
  project.write(scripted('node --test'));
  expect(await project.json('verify', fix)).toMatchObject({
    code: 'runner-not-installed',
    next: expect.stringContaining('moved to another runner'),
  });
});

test('mutants and defects apply in a Node child, with the reach of each test', async () => {
  const project = createProject(
    {
      ...NODE_TEST.files,
      'redproof.json': ARITHMETIC,
      'src/add.js': `const [a, b] = process.argv.slice(2).map(Number);
if (b) process.stdout.write(String(a + b));
if (b) Number(a * b);
if (b < 0) Number(a / b);`,
      ...witnessed(
        ADD,
        `import { spawnSync } from 'node:child_process';
const add = (...args) => String(spawnSync(process.execPath, ['src/add.js', ...args], { env: {} }).stdout);
test('adds', () => assert.equal(add(3, 2), '5'));
test('waits', () => assert.equal(add(3), ''));`,
      ),
      'a.defects.json': { defects: [MINUS, { ...MINUS, id: 'other', test: { file: ADD, name: 'waits' } }] },
    },
    { runner: null },
  );
  await project.json('run');
  expect(statesOf(await project.json('mutate'))).toEqual([
    'a + b: killed',
    'a * b: survived',
    'a / b: not-reached',
  ]);
  const { defects } = await project.json<ProveAnswer>('prove');
  expect(Object.fromEntries(defects.map(({ id, reason }) => [id, reason]))).toEqual({
    minus: expect.stringContaining('fails by its own assertion'),
    other: expect.stringContaining('never executed'),
  });
});

test('a defect applies in the Node that the command of tsx starts', async () => {
  const tests = `import { execSync } from 'node:child_process';
test('adds', () => assert.equal(String(execSync('tsx src/add.ts')), '3'));`;
  const files = {
    ...NODE_TEST.files,
    'src/add.ts': 'const [a, b]: number[] = [1, 2];\nprocess.stdout.write(String(a + b));',
    ...witnessed(ADD, tests),
    'a.defects.json': { defects: [{ ...MINUS, mutation: { ...MINUS.mutation, file: 'src/add.ts' } }] },
  };
  expect(await createProject(files, { runner: 'tsx' }).json('prove')).toMatchObject({
    defects: [{ state: 'detected' }],
  });
});

test('a minified build gets mutants and defects through its map, and shows the functions that never ran', async () => {
  const project = createProject(
    {
      ...NODE_TEST.files,
      'redproof.json': ARITHMETIC,
      'src/add.js':
        'export const add = (a, b) => a + b * 1;\nexport function half(a) {\n  return a / 2;\n}\n',
      ...witnessed(
        ADD,
        "import { add } from '../out/all.js';\ntest('adds', () => assert.equal(add(1, 2), 3));",
      ),
      'a.defects.json': { defects: [MINUS] },
    },
    { runner: null },
  );
  await build({
    cwd: project.root,
    input: 'src/add.js',
    output: { file: 'out/all.js', minify: true, sourcemap: true },
  });
  expect(statesOf(await project.json('mutate'))).toEqual([
    'a + b * 1: killed',
    'b * 1: survived',
    'a / 2: not-reached',
  ]);
  expect(await project.json('prove')).toMatchObject({ verified: true });
});

test('a build without a map is named, and is rebuilt by `prepare` unless that executes the source', async () => {
  const source = 'export function add(a, b) {\n  Number(a * b);\n  return a + b;\n}\n';
  const builder = `import * as fs from 'node:fs'; fs.mkdirSync('dist', { recursive: true });
fs.writeFileSync('dist/add.js', '// Built\\n' + fs.readFileSync('src/add.js'));`;
  const project = createProject(
    {
      ...NODE_TEST.files,
      '.gitignore': 'dist\n',
      'redproof.json': ARITHMETIC,
      'build.js': builder,
      'src/add.js': source,
      ...witnessed(
        ADD,
        "import { add } from '../dist/add.js';\ntest('adds', () => assert.equal(add(1, 2), 3));",
      ),
      'a.defects.json': { defects: [MINUS] },
    },
    { runner: null },
  );
  await project.node(['build.js']).ended;
  const before = project.read('dist/add.js');
  await project.json('run');
  const undecided = (words: string): object => ({ state: 'error', reason: expect.stringContaining(words) });
  expect((await project.json<MutateAnswer>('mutate')).mutants[0]).toMatchObject(undecided('dist/add.js'));
  project.write({ 'redproof.json': { ...ARITHMETIC, prepare: 'node build.js && node dist/add.js' } });
  expect((await project.json<MutateAnswer>('mutate')).mutants[0]).toMatchObject(undecided('not safe'));
  project.write({ 'redproof.json': { ...ARITHMETIC, prepare: 'node build.js' } });
  expect(statesOf(await project.json('mutate'))).toEqual(['a * b: survived', 'a + b: killed']);
  expect(await project.json('prove')).toMatchObject({ verified: true });
  expect(project.read('dist/add.js')).toBe(before);
});

test('a snapshot serializer that is a package loads before any suite', async () => {
  const project = shopOf(subjectOf('vitest4'), {
    'node_modules/coins/package.json': { type: 'module', main: 'index.js' },
    'node_modules/coins/index.js': 'export default { test: () => false, serialize: String };',
    'vitest.config.js': "export default { test: { snapshotSerializers: ['coins'] } };",
  });
  expect(await project.json('run', ADD)).toMatchObject({ passing: true });
});
