import { expect, test } from 'vitest';
import { init } from '../../src/commands/init.ts';
import { textOf } from '../../src/project/files.ts';
import { readSettings } from '../../src/project/settings.ts';
import { markedWorkspace, workspacesAbove } from '../../src/runners/discovery/discovery.ts';
import { missingPaths } from '../../src/runners/node-test/script-paths.ts';
import { scriptEnvironment } from '../../src/runners/shared/environment.ts';
import { folderWith } from '../support/folder.ts';

const scripts = {
  test: 'jest',
  'test:e2e': 'jest --config e2e.json',
  'test:cli': 'node --test cli',
  ui: 'cypress run',
};

function launchesIn(root: string): string[] {
  const { runner: first, launches } = markedWorkspace(root, readSettings(root), '.')!;
  return launches.map(({ runner = first, args, config = '', env }) =>
    [runner, ...args, config, ...Object.values(env)].filter(Boolean).join(' '),
  );
}

test('init offers each script, and what it adds leaves the present entry to the present suite', async () => {
  const root = folderWith({
    'package.json': { scripts },
    'redproof.json': '{ "workspaces": { "./": { /* fast */ "config": "unit.json" } } }',
  });
  const { integrations } = await init({ root, write: ['scripts'] });
  expect(integrations.map(({ name, state }) => `${name} ${state}`)).toEqual([
    'scripts written',
    'scripts written',
  ]);
  expect(textOf(`${root}/redproof.json`)).toContain('/* fast */');
  expect(launchesIn(root)).toEqual([
    'jest unit.json',
    'jest --config e2e.json test:e2e',
    'node-test cli test:cli',
  ]);
  expect((await init({ root, write: ['scripts'] })).integrations).toEqual([]);
});

test('a test script that starts two runners has a launch for each', () => {
  const root = folderWith({ 'package.json': { scripts: { test: 'vitest run && node --test cli' } } });
  expect(launchesIn(root)).toEqual(['vitest run', 'node-test cli']);
});

test('a glob that matches nothing is reported, though another matches', () => {
  const launch = { args: ['test/*.js', 'dist/**/*.test.js'], env: {}, nodeOptions: [] };
  expect(missingPaths(folderWith({ 'test/a.js': '' }), launch)).toEqual(['dist/**/*.test.js']);
});

test("a script gets its own package's variables, and none of the script that started Redproof", () => {
  const root = folderWith({
    'package.json': { name: '@a/b', bin: './cli.js', config: { db: { port: 5 } }, scripts },
  });
  const env = scriptEnvironment(root, { npm_lifecycle_event: 'ui' });
  expect(
    Object.fromEntries(Object.entries(env).filter(([name]) => /^npm_(?:package|lifecycle)/.test(name))),
  ).toEqual({
    npm_package_name: '@a/b',
    npm_package_bin_b: 'cli.js',
    npm_package_config_db_port: '5',
    npm_package_json: expect.stringContaining(root),
    npm_lifecycle_event: 'ui',
    npm_lifecycle_script: 'cypress run',
  });
});

test('a root without a test script or a config follows the first script that starts its runner', () => {
  const root = folderWith({
    'package.json': {
      devDependencies: { jest: '30' },
      scripts: { 'test:lint': 'eslint .', 'test:e2e': 'jest --config e2e.json', 'test:all': 'jest' },
    },
  });
  const [workspace] = workspacesAbove(root, readSettings(root), 'a.test.js');
  expect(workspace?.launches.map(({ args }) => args)).toEqual([['--config', 'e2e.json']]);
});
