import { mkdirSync, readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { globSync } from 'tinyglobby';
import { expect, test } from 'vitest';
import type { MutateAnswer, ProveAnswer, RunAnswer } from '../../src/index.ts';
import { userCacheFolder } from '../../src/process/user-cache.ts';
import { settled, startDaemon } from '../support/daemon.ts';
import type { Files } from '../support/folder.ts';
import { createProject, type Project } from '../support/project.ts';
import { replace } from '../support/shop.ts';
import { BABEL_CONFIG } from '../support/subjects.ts';

const manifest = (jest: object, more: object = {}): Files => ({
  'package.json': { scripts: { test: 'jest' }, jest, ...more },
});
const compilerOptions = { strict: true, types: ['jest'], skipLibCheck: true, lib: ['es2020'] };
const jestProject = (files: Files): Project => createProject(files, { runner: 'jest30' });

function feeShop(extension: string, files: Files, type = ''): Project {
  const test = { file: `test/fee.test.${extension}`, name: 'charges' };
  const defect = (id: string, old: string, text: string): object => ({
    id,
    defect: id,
    test,
    mutation: { file: `src/fee.${extension}`, old, new: text },
  });
  return jestProject({
    [`src/fee.${extension}`]: `export function fee(items${type}) {\n  if (items > 10) return 0;\n  return 5;\n}\n`,
    [test.file]: `import { fee } from '../src/fee${extension === 'js' ? '.js' : ''}';\ntest('charges', () => { expect(fee(10)).toBe(5); });\n`,
    'a.defects.json': {
      defects: [defect('boundary', '> 10', '>= 10'), defect('unreached', 'return 0', 'return 1')],
    },
    ...files,
  });
}

async function statesIn(project: Project): Promise<string[]> {
  return (await project.json<ProveAnswer>('prove')).defects.map(
    ({ state, reasonCode }) => `${state} ${reasonCode}`,
  );
}

function logOf(project: Project, name: string): string[] {
  return readFileSync(join(project.scratch, name), 'utf8').trim().split('\n');
}

/** A cache of the project's own, which shares only the record of the canaries with the other tests. */
function cacheWithCanaries({ scratch }: Project): string {
  const canaries = join(userCacheFolder(), 'canaries');
  for (const folder of [canaries, join(scratch, 'cache/redproof')]) mkdirSync(folder, { recursive: true });
  symlinkSync(canaries, join(scratch, 'cache/redproof/canaries'), 'junction');
  return join(scratch, 'cache');
}

const EXPECTED = ['detected assertion', 'invalid-experiment not-reached'];

test('ES modules without a transform are mutated', async () => {
  const script = 'node --experimental-vm-modules node_modules/jest/bin/jest.js';
  expect(
    await statesIn(feeShop('js', manifest({ transform: {} }, { type: 'module', scripts: { test: script } }))),
  ).toEqual(EXPECTED);
});

test('so is TypeScript under @swc/jest, in jsdom', async () => {
  const files = manifest({ testEnvironment: 'jsdom', transform: { '\\.ts$': '@swc/jest' } });
  expect(await statesIn(feeShop('ts', files, ': number'))).toEqual(EXPECTED);
});

test('under ts-jest a probe passes the type check, and a file of types alone is an input', async () => {
  const project = feeShop(
    'ts',
    {
      ...manifest({ preset: 'ts-jest' }),
      'tsconfig.json': { compilerOptions },
      'src/count.ts': 'export type Count = number;',
    },
    `: import('./count').Count`,
  );
  expect(await statesIn(project)).toEqual(EXPECTED);
  project.write({ 'src/count.ts': 'export type Count = string;' });
  expect(await project.json('defects')).toMatchObject({ notCurrent: 2 });
});

test('ts-jest judges the types of a mutation as on disk, whatever its probes do to them', async () => {
  const defect = (id: string, old: string, text: string): object => ({
    id,
    defect: id,
    test: { file: 'test/size.test.ts', name: 'measures' },
    mutation: { file: 'src/size.ts', old, new: text },
  });
  const project = jestProject({
    ...manifest({ preset: 'ts-jest' }),
    // The checker meets the source only when a test imports it.
    'tsconfig.json': {
      compilerOptions,
      include: ['test'],
    },
    'redproof.json': { mutate: { operators: ['arithmetic', 'conditional'] } },
    'src/size.ts': `export function size(of: string | number) {
  if (typeof of === 'string') return of.length + 1;
  return of * 2;
}`,
    'test/size.test.ts': `import { size } from '../src/size';
test('measures', () => { const found: number = size('ab'); expect(found).toBe(3); });`,
    'a.defects.json': {
      defects: [
        defect('value', '+ 1', '+ 2'),
        defect('own-types', 'of.length + 1', 'of.length + (1 as string).valueOf()'),
        defect('types-of-the-importer', 'of * 2', '`${of}`'),
        defect('narrowing', "typeof of === 'string'", "typeof of !== 'number'"),
      ],
    },
  });
  expect(await statesIn(project)).toEqual([
    'detected assertion',
    'invalid-experiment load-failed',
    'invalid-experiment load-failed',
    'survived passed',
  ]);
  const { mutants } = await project.json<MutateAnswer>('mutate');
  expect(mutants.map((mutant) => `${mutant.new}: ${mutant.evidence ?? mutant.state}`)).toEqual([
    'true: load',
    'false: assertion',
    'of.length - 1: assertion',
    'of / 2: not-reached',
  ]);
  // The second was killed behind its switch, where no types are checked.
  expect(await project.json('accept', mutants[1]!.id, mutants[2]!.id)).toMatchObject({
    code: 'needs-test',
    reason: expect.stringContaining(`rejects the mutant ${mutants[1]!.id}`),
  });

  project.commit('Measure');
  replace(project, 'src/size.ts', 'of.length + 1', 'of.length');
  replace(project, 'test/size.test.ts', 'toBe(3)', 'toBe(2)');
  expect(await project.json('verify', '--hunks')).toMatchObject({
    verdict: 'caught',
    hunks: [{ state: 'held' }],
  });
});

test('under ts-jest a mutant that passes where it runs is killed by a file whose types it breaks', async () => {
  const project = jestProject({
    ...manifest({ preset: 'ts-jest' }),
    'tsconfig.json': { compilerOptions },
    'redproof.json': { mutate: { operators: ['object'] } },
    'src/make.ts': 'export const make = () => ({ size: 1 });',
    'test/runs.test.ts': "import { make } from '../src/make';\ntest('runs', () => { make(); });",
    'test/loads.test.ts':
      "import { make } from '../src/make';\ntest('loads', () => { expect(() => make().size).toBeDefined(); });",
  });
  expect(await project.json('mutate')).toMatchObject({
    mutants: [{ new: '{}', state: 'killed', evidence: 'load', test: { file: 'test/loads.test.ts' } }],
  });
});

test('under ts-jest a function body counts only for the tests whose types it can reach', async () => {
  const body = (name: string): string => `export function ${name}() {\n  return 1;\n}\n`;
  const project = jestProject({
    ...manifest({ preset: 'ts-jest' }),
    'tsconfig.json': { compilerOptions },
    'src/typed.ts': body('typed'),
    'src/apart.ts': body('apart'),
    'src/alias.ts': "export type Typed = ReturnType<typeof import('./typed').typed>;",
    'test/a.test.ts':
      "import type { Typed } from '../src/alias';\nconst one: Typed = 1;\ntest('a', () => { expect(one).toBe(1); });",
  });
  expect(await project.json('run')).toMatchObject({ passing: true });
  replace(project, 'src/apart.ts', 'return 1', "return 'text'");
  expect(await project.json('summary')).toMatchObject({ passing: true });
  replace(project, 'src/apart.ts', 'export', 'declare global { const expect: number }\nexport');
  expect(await project.json('summary')).toMatchObject({ counts: { freshness: { stale: 1 } } });
  project.write({ 'src/apart.ts': body('apart') });
  replace(project, 'src/typed.ts', 'return 1', "return 'text'");
  expect(await project.json('run')).toMatchObject({ counts: { states: { failed: 1 } } });
});

test('under ts-jest with isolatedModules no type kills a mutant, and an edit counts by function', async () => {
  const project = jestProject({
    ...manifest({ preset: 'ts-jest' }),
    'tsconfig.json': { compilerOptions: { ...compilerOptions, isolatedModules: true } },
    'redproof.json': { mutate: { operators: ['object'] } },
    'src/make.ts': 'export const make = (): { size: number } => ({ size: 1 });\nexport const idle = () => 1;',
    'test/make.test.ts': "import { make } from '../src/make';\ntest('makes', () => { make(); });",
  });
  expect(await project.json('mutate')).toMatchObject({ mutants: [{ new: '{}', state: 'survived' }] });
  replace(project, 'src/make.ts', '=> 1', '=> 2');
  expect(await project.json('mutate')).toMatchObject({ executed: 0 });
});

test('mutants share one process and one control, unless a test file names an environment of its own', async () => {
  const logging = (name: string): string => `const { ${name} } = require('../src/${name}.js');
test('adds', () => {
  require('fs').appendFileSync(process.env.SCRATCH + '/${name}', process.pid + '\\n');
  expect(${name}(5, 3)).toBe(10);
});`;
  const source = (name: string): string => `exports.${name} = (a, b) => a + b + (a - b);`;
  const project = jestProject({
    ...manifest({ transform: {} }),
    'redproof.json': { mutate: { operators: ['arithmetic'] } },
    'src/plain.js': source('plain'),
    'src/custom.js': source('custom'),
    'test/plain.test.js': logging('plain'),
    'test/custom.test.js': `/** @jest-environment ./test/environment.js */\n${logging('custom')}`,
    'test/environment.js': `module.exports = class extends require('jest-environment-node').default {};`,
  });
  const processesOf = async (name: string): Promise<string[]> => {
    expect(await project.json('mutate', `src/${name}.js`, '--jobs', '1')).toMatchObject({
      counts: { killed: 3 },
    });
    return logOf(project, name);
  };
  // The reach run and the control frame the mutants.
  const plain = (await processesOf('plain')).slice(1);
  expect([plain.length, new Set(plain).size]).toEqual([4, 1]);
  expect(new Set(await processesOf('custom')).size).toBeGreaterThanOrEqual(3);
});

test('a transform lasts from command to command while all that it read is unchanged, and never with a mutant', async () => {
  const project = jestProject({
    ...manifest({ transform: { 'src/.*\\.js$': '<rootDir>/stamp.js' } }),
    'redproof.json': { mutate: { operators: ['arithmetic'] } },
    'stamp.js': `const { readFileSync } = require('fs');
const early = readFileSync(__dirname + '/early.txt', 'utf8');
exports.process = (text) => {
  const read = [early, readFileSync(__dirname + '/late.txt', 'utf8'), process.env.STAMP, require('./word.js')];
  return { code: text + 'exports.stamp = ' + JSON.stringify(read.join() + ' ' + Math.random()) };
};`,
    'early.txt': 'a',
    'late.txt': 'a',
    'word.js': `module.exports = 'a';`,
    'src/sum.js': 'exports.sum = (left, right) => left + right;',
    'test/sum.test.js': `const { stamp, sum } = require('../src/sum.js');
test('sums', () => {
  require('fs').appendFileSync(process.env.SCRATCH + '/stamps', stamp + '\\n');
  expect(sum(1, 2)).toBe(3);
});`,
  });
  Object.assign(project.env, { STAMP: 'a', XDG_CACHE_HOME: cacheWithCanaries(project) });
  const stampAfter = async (edits: Files, ...args: string[]): Promise<string> => {
    project.write(edits);
    expect(await project.json('run', ...args)).toMatchObject({ passing: true, executed: 1 });
    return logOf(project, 'stamps').at(-1) ?? '';
  };
  expect(await stampAfter({})).toBe(await stampAfter({}, '--all'));
  // The last result came from the cache, and depends on what the transform read all the same.
  expect(await stampAfter({ 'late.txt': 'b' })).toMatch(/^a,b,a,a /);
  expect(await stampAfter({ 'early.txt': 'b' })).toMatch(/^b,b,a,a /);
  project.env.STAMP = 'b';
  expect(await stampAfter({})).toMatch(/^b,b,b,a /);
  expect(await stampAfter({ 'word.js': `module.exports = 'b';` })).toMatch(/^b,b,b,b /);

  expect(await project.json('mutate', 'src')).toMatchObject({ counts: { killed: 1 } });
  const kept = globSync('redproof/jest/**', { cwd: project.env.XDG_CACHE_HOME, absolute: true })
    .map((path) => readFileSync(path, 'utf8'))
    .join();
  expect([kept.includes('left + right'), kept.includes('left - right')]).toEqual([true, false]);
});

test('an edit to a comment reruns only the tests whose modules a plugin outside Babel has handled', async () => {
  const files = (name: string): Files => ({
    [`src/${name}.js`]: '// Gives one.\nexports.one = () => 1;',
    [`test/${name}.test.js`]: `test('one', () => { expect(require('../src/${name}.js').one()).toBe(1); });`,
  });
  const project = jestProject({
    ...manifest({}),
    ...files('plain'),
    ...files('plugged'),
    'babel.config.cjs': `module.exports = { overrides: [{ test: './src/plugged.js', plugins: [() => ({ visitor: {} })] }] };`,
  });
  expect(await project.json('run')).toMatchObject({ passing: true });
  for (const name of ['plain', 'plugged']) replace(project, `src/${name}.js`, 'Gives', 'Returns');
  expect(await project.json('summary')).toMatchObject({ notCurrent: [{ file: 'test/plugged.test.js' }] });
});

test('the daemon follows saves on Jest with a spare worker, and its temporary folder does not grow', async () => {
  const project = feeShop('js', {
    ...manifest({}),
    'babel.config.cjs': BABEL_CONFIG,
    'a.defects.json': null,
  });
  const cached = (): number =>
    globSync('**/jest-transform-cache-*/**', { cwd: project.env.TMPDIR, dot: true }).length;
  await startDaemon(project);
  await settled(project);
  replace(project, 'src/fee.js', 'return 5', 'return 6');
  expect(await settled(project)).toMatchObject({ passing: false });
  replace(project, 'src/fee.js', 'return 6', 'return 2 + 3');
  expect(await settled(project)).toMatchObject({ passing: true });
  // The code and the source map of the last text, at most.
  expect(cached()).toBeLessThanOrEqual(2);
});

test('run follows projects, retries, mocks and snapshots as Jest does, and writes nothing', async () => {
  const project = jestProject({
    ...manifest({
      projects: ['a', 'b'].map((displayName) => ({
        displayName,
        testMatch: [`<rootDir>/${displayName}/*.test.js`],
      })),
    }),
    'babel.config.cjs': BABEL_CONFIG,
    'a/retry.test.js': `jest.retryTimes(1); let tries = 0;\ntest('second', () => { expect(++tries).toBe(2); });\ntest('never', () => { expect(1).toBe(2); });`,
    'b/rate.js': 'export const rate = () => 1;',
    'b/mock.test.js': `import { rate } from './rate'; jest.mock('./rate');\ntest('mocked', () => { expect(rate()).toMatchSnapshot(); });`,
    'b/__snapshots__/mock.test.js.snap':
      '// Jest Snapshot v1, https://jestjs.io/docs/snapshot-testing\n\nexports[`mocked 1`] = `undefined`;\nexports[`obsolete 1`] = `1`;',
  });
  const before = project.snapshot();
  const failing = async (): Promise<string[]> =>
    (await project.json<RunAnswer>('run')).failures.map(
      ({ project: name, name: [title] }) => `${name} ${title}`,
    );
  expect(await failing()).toEqual(['a never']);
  expect(project.snapshot()).toEqual(before);
  project.write({ 'b/__mocks__/rate.js': 'export const rate = () => 9;' });
  expect(await failing()).toEqual(['a never', 'b mocked']);
  replace(project, 'b/__snapshots__/mock.test.js.snap', 'undefined', '9');
  expect(await failing()).toEqual(['a never']);
});

test('doctor names each workspace with what can be measured there, and a runner that it cannot run', async () => {
  const project = jestProject({
    'package.json': { workspaces: ['apps/*'] },
    'apps/a/package.json': { scripts: { test: 'jest' } },
    'apps/a/a.test.js': `throw new Error('doctor runs no test');`,
    'apps/b/package.json': { scripts: { test: 'ava' } },
  });
  expect(await project.json('doctor')).toMatchObject({
    exit: 0,
    workspaces: [
      {
        name: 'apps/a',
        install: expect.stringMatching(/^Jest 30/),
        canaries: 'agree',
        testFiles: 1,
        selection: 'function',
      },
      { name: 'apps/b', runner: 'ava', commands: [] },
    ],
    problems: [{ kind: 'unsupported-runner', workspace: 'apps/b' }],
  });
});
