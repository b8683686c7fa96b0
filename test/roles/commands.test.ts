import { expect, test } from 'vitest';
import type { MutateAnswer, VerifyAnswer } from '../../src/index.ts';
import { createProject, type Project } from '../support/project.ts';
import type { Files } from '../support/folder.ts';

const nodeProject = (files: Files): Project =>
  createProject(
    { 'package.json': { type: 'module', scripts: { test: 'node --test test/a.test.js' } }, ...files },
    { runner: null },
  );
const testOf = (imports: string, body: string): string =>
  `import assert from 'node:assert/strict';\nimport { test } from 'node:test';\n${imports}\ntest('a', () => { ${body} });\n`;

test('mutate takes source under any name, and says why a path that was asked for has no mutant', async () => {
  const project = nodeProject({
    'redproof.json': { mutate: { exclude: ['src/old.js'] } },
    'src/index.js': "export * from './ab-test.js';\n",
    'src/ab-test.js': 'export const on = true;\n',
    'src/old.js': 'export const old = true;\n',
    'src/pages/fixtures/list.js': 'export const listed = true;\n',
    'cypress/login.js': 'visit(true);\n',
    'test/a.test.js': testOf("import { on } from '../src/index.js';", 'assert.ok(on);'),
  });
  const mutate = async (...paths: string[]): Promise<string[]> => {
    const { mutants, skipped } = await project.json<MutateAnswer>('mutate', ...paths);
    return [
      ...mutants.map(({ file, state }) => `${file} ${state}`),
      ...skipped.map(({ file, reasonCode }) => `${file} ${reasonCode}`),
    ];
  };
  expect(await mutate()).toEqual(['src/ab-test.js killed', 'src/pages/fixtures/list.js role-in-doubt']);
  expect(
    (
      await mutate('src/pages/fixtures/list.js', 'src/index.js', 'src/old.js', 'cypress', 'test/a.test.js')
    ).toSorted(),
  ).toEqual([
    'cypress not-mutable',
    'cypress/login.js not-source',
    'src/index.js not-mutable',
    'src/old.js not-included',
    'src/pages/fixtures/list.js not-reached',
    'test/a.test.js not-source',
  ]);
});

test('verify is not blind while a changed file could be source, and catches the bug once it is known to be', async () => {
  const [list, uses] = [
    'src/pages/fixtures/list.js',
    "import { pages } from '../src/pages/fixtures/list.js';",
  ];
  const fix = {
    [list]: 'export const pages = (n) => n * 2;\n',
    'src/version.js': 'export const version = 2;\n',
    'test/a.test.js': testOf(uses, 'assert.equal(pages(3), 6);'),
  };
  const base = {
    [list]: 'export const pages = (n) => n + 2;\n',
    'src/version.js': 'export const version = 1;\n',
    'test/a.test.js': testOf(uses, 'assert.equal(pages(2), 4);'),
  };
  const project = nodeProject(base);
  project.commit('Fix', fix);
  const inDoubt = await project.json<VerifyAnswer>('verify');
  expect(inDoubt).toMatchObject({ verdict: 'inconclusive', reasonCode: 'role-in-doubt' });
  expect(inDoubt.reason).toContain(list);

  project.commit('Import it', { ...base, 'src/index.js': "export * from './pages/fixtures/list.js';\n" });
  project.commit('Fix', fix);
  expect(await project.json('verify')).toMatchObject({ verdict: 'caught' });
});
