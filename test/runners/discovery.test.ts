import { expect, test } from 'vitest';
import type { Workspace } from '../../src/model/workspace.ts';
import { readSettings } from '../../src/project/settings.ts';
import { workspacesAbove } from '../../src/runners/discovery/discovery.ts';
import { folderWith, linkTo, writeFiles, type Files } from '../support/folder.ts';

const FILE = 'apps/web/test/a.test.js';
const scripted = (line: string): object => ({ scripts: { test: line } });

function above(files: Files, file = FILE): Workspace[] {
  const root = folderWith({ [FILE]: '', ...files });
  return workspacesAbove(root, readSettings(root), file);
}

test.each<[string, Files, string[]]>([
  ['nothing at all', {}, ['. node-test']],
  ['a dependency alone', { 'package.json': { devDependencies: { mocha: '1', jest: '1' } } }, ['. jest']],
  ['an import alone', { [FILE]: "import { test } from 'vitest';" }, ['. vitest']],
  [
    'an import in another workspace',
    { 'lib/package.json': scripted('vitest'), 'lib/a.test.js': "import { test } from 'vitest';" },
    ['. node-test'],
  ],
  ['a broken manifest', { 'package.json': scripted('jest'), 'apps/package.json': '{' }, ['. jest']],
  [
    'a root that only delegates',
    { 'package.json': scripted('pnpm -r test'), 'apps/web/package.json': scripted('ava') },
    ['apps/web ava'],
  ],
  [
    'a config below a script',
    { 'package.json': scripted('vitest'), 'apps/web/vitest.config.mts': '' },
    ['apps/web vitest config', '. vitest'],
  ],
  ['a config in the manifest', { 'apps/package.json': { jest: {} } }, ['apps jest config']],
  [
    'a Vite config with tests',
    { 'apps/vite.config.ts': 'export default {\n  test: {} };' },
    ['apps vitest config'],
  ],
  [
    'a Vite config without',
    { 'apps/vite.config.ts': '// {a, test: {}}\nexport default { a: { test: /svg/ } };' },
    ['. node-test'],
  ],
  [
    'browser tests before unit tests',
    { 'package.json': scripted('playwright test && vitest') },
    ['. vitest'],
  ],
  [
    'a browser config beside a dependency',
    { 'playwright.config.ts': '', 'package.json': { devDependencies: { vitest: '4' } } },
    ['. vitest config'],
  ],
  [
    'a script beside another config',
    { 'vitest.config.ts': '', 'package.json': scripted('jest') },
    ['. jest'],
  ],
  [
    'a folder in the settings',
    { 'package.json': scripted('jest'), 'redproof.json': { workspaces: { apps: { jobs: 1 } } } },
    ['apps jest', '. jest'],
  ],
])('%s', (_name, files, expected) => {
  expect(
    above(files).map(({ name, runner, configOnly }) => `${name} ${runner}${configOnly ? ' config' : ''}`),
  ).toEqual(expected);
});

test('each different start of the runner is one launch', () => {
  const [workspace] = above({ 'package.json': scripted('vitest && TZ=UTC vitest && vitest && jest') });
  expect(workspace?.launches).toEqual([
    { args: [], env: {}, nodeOptions: [] },
    { args: [], env: { TZ: 'UTC' }, nodeOptions: [] },
    { args: [], env: {}, nodeOptions: [], runner: 'jest' },
  ]);
});

test('settings outrank the script', () => {
  const given = {
    runner: 'jest',
    config: 'ci.js',
    tests: 't/*',
    env: { B: '2' },
    nodeOptions: '--c',
    jobs: 1,
  };
  expect(
    above({
      'package.json': scripted('vitest && A=1 B=1 jest -i'),
      'redproof.json': { workspaces: { '.': given } },
    }),
  ).toEqual([
    {
      name: '.',
      runner: 'jest',
      configOnly: false,
      jobs: 1,
      launches: [
        { args: ['-i'], env: { A: '1', B: '2' }, nodeOptions: ['--c'], config: 'ci.js', patterns: ['t/*'] },
      ],
    },
  ]);
});

test('nothing outside the root is a workspace, through a link either', () => {
  const outside = folderWith({ 'package.json': scripted('jest') });
  expect(above({}, '../a.test.js')).toEqual([]);
  expect(above({ link: linkTo(outside) }, 'link/a.test.js')).toMatchObject([
    { name: '.', runner: 'node-test' },
  ]);
});

test('neither another tree nor a later command gets what was remembered', () => {
  const root = folderWith({ 'package.json': scripted('jest') });
  const settings = readSettings(root);
  expect(workspacesAbove(root, settings, FILE)[0]?.runner).toBe('jest');
  expect(workspacesAbove(folderWith({ 'package.json': scripted('ava') }), settings, FILE)[0]?.runner).toBe(
    'ava',
  );
  writeFiles(root, { 'package.json': scripted('vitest') });
  expect(workspacesAbove(root, readSettings(root), FILE)[0]?.runner).toBe('vitest');
});
