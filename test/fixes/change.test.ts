import { existsSync, utimesSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { expect, test, vi } from 'vitest';
import { verify } from '../../src/commands/verify.ts';
import { chooseChange, type ChangeChoice } from '../../src/fixes/change/change.ts';
import { openRepository } from '../../src/project/git/repository.ts';
import { folderWith, type Files } from '../support/folder.ts';
import { createProject, Project } from '../support/project.ts';

const bare = (files: Files = {}): Project => createProject(files, { runner: null });

async function chosen(root: string, choice: ChangeChoice = {}): Promise<object> {
  const { base, fix, differences } = await chooseChange(await openRepository(root), choice);
  return { base, fix, files: differences.map(({ file }) => file) };
}

test('takes uncommitted work if there is any, and a touched file for none', async () => {
  const project = bare({ 'a.js': '1' });
  const [first, second] = [project.git('rev-parse', 'HEAD'), project.commit('Fix', { 'a.js': '2' })];
  utimesSync(join(project.root, 'a.js'), 1, 1);
  expect(await chosen(project.root)).toEqual({ base: first, fix: second, files: ['a.js'] });
  project.write({ 'b.js': '' });
  expect(await chosen(project.root)).toEqual({ base: second, fix: undefined, files: ['b.js'] });
  expect(await chosen(project.root, { commit: 'HEAD' })).toEqual({
    base: first,
    fix: second,
    files: ['a.js'],
  });
});

test('takes the merge base for a branch, and the first parent for a merge', async () => {
  const project = bare({ 'a.js': '1' });
  const start = project.git('rev-parse', 'HEAD');
  const main = project.commit('Elsewhere', { 'main.js': '' });
  project.git('switch', '--quiet', '--create', 'topic', start);
  const topic = project.commit('Fix', { 'a.js': '2', 'b.js': '' });
  project.write({ 'a.js': '1' });
  expect(await chosen(project.root, { against: 'main' })).toEqual({
    base: start,
    fix: undefined,
    files: ['b.js'],
  });

  project.git('switch', '--quiet', '--force', 'main');
  const files = ['a.js', 'b.js'];
  expect(await chosen(project.root, { commit: 'topic', against: 'main' })).toEqual({
    base: start,
    fix: topic,
    files,
  });
  project.git('merge', '--quiet', '--no-edit', 'topic');
  expect(await chosen(project.root)).toMatchObject({ base: main, files });
});

test('is not led to another repository by the variables of a git hook', async () => {
  const [project, other] = [bare(), bare()];
  const fix = project.commit('Fix', { 'a.js': '' });
  vi.stubEnv('GIT_DIR', join(other.root, '.git'));
  const change = await chosen(project.root).finally(() => vi.unstubAllEnvs());
  expect(change).toMatchObject({ fix });
});

test('refuses what has no base, each with its own cause', async () => {
  const project = bare();
  const refusal = (root: string, choice?: ChangeChoice): Promise<unknown> =>
    chosen(root, choice).catch((error: unknown) => error);
  expect(await refusal(folderWith())).toMatchObject({ code: 'no-repository' });
  expect(await refusal(new Project({ runner: null }).root)).toMatchObject({ code: 'no-commits' });
  expect(await refusal(project.root)).toMatchObject({ code: 'root-commit' });
  expect(await refusal(project.root, { against: '--output=written' })).toMatchObject({ code: 'unknown-ref' });
  expect(existsSync(join(project.root, 'written'))).toBe(false);

  project.commit('Fix');
  const shallow = join(project.scratch, 'shallow');
  project.git('clone', '--quiet', '--depth=1', pathToFileURL(project.root).href, shallow);
  expect(await refusal(shallow)).toMatchObject({
    code: 'shallow-clone',
    message: expect.stringContaining('git fetch --deepen=1'),
  });
});

test.each<[string, Files]>([
  ['no-change', {}],
  ['no-tests', { 'data.json': [2], 'test/a.test.ts': null }],
  ['only-tests', { 'test/a.test.ts': '// more' }],
  [
    'only-docs-or-build',
    { 'README.md': 'Words', '.github/workflows/ci.yml': '', 'test/a.test.ts': '// more' },
  ],
  ['only-types', { 'src/a.ts': '// Why.\nexport const a: number = 1;', 'test/a.test.ts': '// more' }],
])('declines a change with %s, and needs no runner for that', async (reasonCode, files) => {
  const project = bare({ 'src/a.ts': 'export const a = 1;', 'data.json': [1], 'test/a.test.ts': '' });
  project.commit('Change', files);
  expect(await verify({ root: project.root })).toMatchObject({ verdict: 'skipped', reasonCode, tests: [] });
});
