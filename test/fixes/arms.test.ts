import {
  existsSync,
  lstatSync,
  readFileSync,
  realpathSync,
  statSync,
  utimesSync,
  writeFileSync,
} from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { contextOf } from '../../src/commands/shared/context.ts';
import { Arms, type Arm } from '../../src/fixes/arms/arms.ts';
import { chooseChange } from '../../src/fixes/change/change.ts';
import { changedFilesOf } from '../../src/fixes/change/changed-files.ts';
import { baseRecipe, fixRecipe } from '../../src/fixes/comparison.ts';
import type { VerifyAnswer } from '../../src/index.ts';
import { openRepository } from '../../src/project/git/repository.ts';
import { linkTo, type Files } from '../support/folder.ts';
import { createProject, type Project } from '../support/project.ts';
import { ADD, shopOf } from '../support/shop.ts';

const bare = (files: Files): Project => createProject(files, { runner: null });
const read = ({ root }: Arm, file: string): string => readFileSync(join(root, file), 'utf8');
const required = ({ root }: Arm, name: string, from = '.'): unknown =>
  createRequire(join(root, from, '-'))(name);

async function armsOf(root: string): Promise<{ fix: Arm; base: Arm; arms: Arms }> {
  const repository = await openRepository(root);
  const change = await chooseChange(repository, {});
  const arms = await Arms.open(contextOf({ root }), repository);
  onTestFinished(() => arms.close());
  const base = await arms.build(baseRecipe(change, await changedFilesOf(change)));
  return { fix: await arms.build(fixRecipe(change)), base, arms };
}

test.each(['committed', 'uncommitted'])(
  'the base is the old tree under the new test side, for %s work',
  async (kind) => {
    const odd = 'test/-ü "a"\n[b].txt';
    const project = bare({
      '.gitattributes': '* export-ignore\n',
      'data.bin': new Uint8Array([0, 1]),
      'gone.txt': 'old',
      'test/gone.txt': 'old',
      'test/data': linkTo('elsewhere'),
      'elsewhere/a.txt': 'kept',
    });
    project.write({ 'test/data': null });
    project.write({
      'data.bin': new Uint8Array([0, 2]),
      'gone.txt': null,
      'test/gone.txt': null,
      'test/data/a.txt': 'new',
      [odd]: 'odd',
    });
    if (kind === 'committed') project.commit('Change');
    // Git would like to note the new time in its index.
    utimesSync(join(project.root, '.gitignore'), 1, 1);
    const [before, index] = [project.snapshot(), statSync(join(project.root, '.git/index')).mtimeMs];

    const { fix, base, arms } = await armsOf(project.root);
    const view = (arm: Arm): unknown[] =>
      ['data.bin', 'gone.txt', 'test/gone.txt', 'test/data/a.txt', 'elsewhere/a.txt', odd].map(
        (file) => existsSync(join(arm.root, file)) && read(arm, file),
      );
    expect(view(fix)).toEqual(['\0\u0002', false, false, 'new', 'kept', 'odd']);
    expect(view(base)).toEqual(['\0\u0001', 'old', false, 'new', 'kept', 'odd']);

    await arms.close();
    expect(existsSync(fix.root)).toBe(false);
    expect([project.snapshot(), statSync(join(project.root, '.git/index')).mtimeMs]).toEqual([before, index]);
  },
);

test('every way to a package of the repository leads to its old code', async () => {
  const passOn = "module.exports = require('@shop/core');";
  const project = bare({
    'package.json': { dependencies: { copied: 'file:./packages/core' } },
    'packages/core/package.json': { name: '@shop/core' },
    'packages/core/index.js': "module.exports = 'old';",
    'packages/app/package.json': { dependencies: { '@shop/core': 'workspace:*' } },
    'packages/web/package.json': {},
    'node_modules/@shop/core': linkTo('packages/core'),
    'node_modules/@all': linkTo('packages'),
    'node_modules/.bin/core': linkTo('node_modules/@shop/core/index.js'),
    'node_modules/copied/index.js': "module.exports = 'copy';",
    'node_modules/plugin/package.json': { peerDependencies: { '@shop/core': '*' } },
    'node_modules/plugin/index.js': passOn,
    'node_modules/preset/package.json': { dependencies: { plugin: '*' } },
    'node_modules/preset/index.js': "module.exports = require('plugin');",
    'node_modules/.pnpm/stored@1/node_modules/stored/index.js': passOn,
    'node_modules/.pnpm/stored@1/node_modules/@shop/core': linkTo('packages/core'),
    'packages/app/node_modules/@shop/core/index.js': "module.exports = 'injected';",
    'packages/web/node_modules/nested': linkTo('packages/core'),
    'packages/web/node_modules/stored': linkTo('node_modules/.pnpm/stored@1/node_modules/stored'),
  });
  project.commit('Fix', { 'packages/core/index.js': "module.exports = 'new';" });
  const before = project.snapshot();
  const { base } = await armsOf(project.root);

  const names = ['@shop/core', '@all/core', 'copied', 'plugin', 'preset', 'nested', 'stored'];
  expect(names.filter((name) => required(base, name, 'packages/web') !== 'old')).toEqual([]);
  expect(required(base, '@shop/core', 'packages/app')).toBe('old');
  expect(read(base, 'node_modules/.bin/core')).toContain('old');
  expect(project.snapshot()).toEqual(before);
});

test('caches stay in the arm, env files are links, and other ignored files come only from `prepare`', async () => {
  const project = bare({
    '.gitignore': 'node_modules\n.env*\ndist\nbuilt\n',
    'redproof.json': {
      prepare: `node -e "fs.writeFileSync('built', process.env.CI + fs.readFileSync('a.txt'))"`,
    },
    'a.txt': 'old',
    'config/.env.local': 'SECRET=1',
    'dist/a.txt': 'stale',
    'node_modules/.cache/entry': 'live',
  });
  project.commit('Fix', { 'a.txt': 'new' });
  const { fix, base } = await armsOf(project.root);

  expect([read(fix, 'built'), read(base, 'built')]).toEqual(['1new', '1old']);
  expect(realpathSync(join(base.root, 'config/.env.local'))).toBe(join(project.root, 'config/.env.local'));
  expect(lstatSync(join(base.root, 'node_modules')).isDirectory()).toBe(true);
  expect(['dist', 'node_modules/.cache'].filter((path) => existsSync(join(base.root, path)))).toEqual([]);
});

test('a `prepare` that fails is refused with its output', async () => {
  const project = bare({ 'redproof.json': { prepare: 'echo no compiler && exit 4' } });
  project.commit('Fix');
  await expect(armsOf(project.root)).rejects.toMatchObject({
    code: 'prepare-failed',
    message: 'The `prepare` command exited with code 4 in the base arm. Its output ended: no compiler',
  });
});

test("a subfolder of a worktree inside the main checkout keeps that checkout's install, and its own code", async () => {
  const project = bare({
    'app/package.json': {},
    'core/index.cjs': "module.exports = 'old';",
    'node_modules/core': linkTo('core'),
    'node_modules/tool/index.js': "module.exports = 'tool';",
  });
  project.git('worktree', 'add', '--quiet', 'trees/one');
  project.write({ 'trees/one/core/index.cjs': "module.exports = 'new';" });
  const { fix, base } = await armsOf(join(project.root, 'trees/one/app'));
  expect([required(fix, 'core/index.cjs'), required(base, 'core/index.cjs'), required(base, 'tool')]).toEqual(
    ['new', 'old', 'tool'],
  );
});

test('a submodule is at the commit that each arm records, or as it is on disk', async () => {
  const [library, project] = [bare({ 'a.txt': 'old' }), bare({})];
  project.git('-c', 'protocol.file.allow=always', 'submodule', 'add', '--quiet', library.root, 'vendor');
  project.commit('Add the library');
  writeFileSync(join(project.root, 'vendor/a.txt'), 'new');
  const texts = async (): Promise<string[]> => {
    const { fix, base } = await armsOf(project.root);
    return [read(fix, 'vendor/a.txt'), read(base, 'vendor/a.txt')];
  };
  expect(await texts()).toEqual(['new', 'old']);
  project.git('-C', 'vendor', 'commit', '--quiet', '--all', '--message', 'Fix');
  project.commit('Update the library');
  expect(await texts()).toEqual(['new', 'old']);
});

test('--keep leaves each arm, with its code, where the answer says', async () => {
  const project = shopOf();
  project.commit('Subtract', { 'src/add.js': 'export const add = (a, b) => a - b;\n' });
  project.commit('fix: add', {
    'src/add.js': 'export const add = (a, b) => a + b;\n',
    [ADD]: project.read(ADD).replace("'adds'", "'adds up'"),
  });
  const { verdict, kept = [] } = await project.json<VerifyAnswer>('verify', 'HEAD', '--keep');
  expect(verdict).toBe('caught');
  const signs = kept.map(({ arm, root }) => [
    arm,
    /a (.) b/.exec(readFileSync(join(root, 'src/add.js'), 'utf8'))?.[1],
  ]);
  expect(Object.fromEntries(signs)).toEqual({ fix: '+', base: '-' });
});
