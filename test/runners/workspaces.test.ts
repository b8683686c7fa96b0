import { execFileSync } from 'node:child_process';
import { expect, test } from 'vitest';
import { readSettings } from '../../src/project/settings.ts';
import { discoverWorkspaces } from '../../src/runners/discovery/workspaces.ts';
import { folderWith, linkTo, type Files } from '../support/folder.ts';

const scripted = (line: string, more: object = {}): object => ({ scripts: { test: line }, ...more });

async function found(files: Files): Promise<string[]> {
  const root = folderWith(files);
  execFileSync('git', ['init', '--quiet'], { cwd: root });
  const { workspaces, leftOut, problems } = await discoverWorkspaces(
    root,
    readSettings(root),
    Object.keys(files),
  );
  return [
    ...workspaces.map(({ name, runner }) => `${name} ${runner}`),
    ...leftOut.map(({ folder, cause }) => `${folder} left out: ${cause}`),
    ...problems.map(({ workspace, kind }) => `${workspace} problem: ${kind}`),
  ];
}

const MEMBERS = {
  'examples/a/package.json': scripted('vitest'),
  'examples/b/package.json': scripted('jest'),
};

test.each<[string, Files]>([
  ['npm', { 'package.json': scripted('npm test --workspaces', { workspaces: ['./examples/*/'] }) }],
  [
    'Yarn',
    {
      'package.json': scripted('yarn workspaces foreach run test', {
        workspaces: { packages: ['examples/*'] },
      }),
    },
  ],
  ['Bun', { 'package.json': scripted("bun run --filter '*' test", { workspaces: ['examples/**'] }) }],
  [
    'pnpm',
    {
      'package.json': scripted('pnpm -r test'),
      'pnpm-workspace.yaml': "packages:\n  - 'examples/*' # all\n",
    },
  ],
])(
  'what a %s manifest declares is a workspace wherever it lies, and a root that delegates is none',
  async (_name, files) => {
    expect(await found({ ...files, ...MEMBERS })).toEqual(['examples/a vitest', 'examples/b jest']);
  },
);

test.each<[string, Files, string[]]>([
  ['an empty project', {}, ['. node-test']],
  [
    'fixtures and examples are no workspaces and no problems',
    { 'package.json': scripted('vitest'), ...MEMBERS, 'test/cases/x/package.json': '{' },
    [
      '. vitest',
      'examples/a left out: sample',
      'examples/b left out: sample',
      'test/cases/x left out: sample',
    ],
  ],
  [
    'the settings overrule that',
    { ...MEMBERS, 'redproof.json': { workspaces: { 'examples/a': {} } } },
    ['examples/a vitest', 'examples/b left out: sample'],
  ],
  [
    'an excluded member',
    {
      'package.json': { workspaces: ['p/*', '!p/old'] },
      'p/new/package.json': scripted('jest'),
      'p/old/package.json': scripted('jest'),
      'p/old/a.test.js': '',
    },
    ['p/new jest', 'p/old left out: excluded'],
  ],
  [
    'a copy in an ignored build folder',
    { 'package.json': scripted('vitest'), '.gitignore': 'dist/\n', 'dist/package.json': scripted('vitest') },
    ['. vitest', 'dist left out: ignored'],
  ],
  ['a config that no manifest declares', { 'test/e2e/vitest.config.ts': '' }, ['test/e2e vitest']],
  [
    'a test that lies in no workspace',
    { 'p/package.json': scripted('jest'), 'scripts/a.test.js': '' },
    ['. node-test', 'p jest'],
  ],
  [
    'other tools are named, and what runs no tests is not',
    {
      'package.json': scripted('playwright test && vitest'),
      'a/package.json': scripted('ava'),
      'b/package.json': scripted('tsc && MODE=ci ./run-tests.sh'),
      'c/package.json': scripted('echo "Error: no test specified" && exit 1'),
      'd/package.json': '{',
    },
    [
      '. vitest',
      'a ava',
      '. problem: unsupported-runner',
      'a problem: unsupported-runner',
      'b problem: unsupported-runner',
      'd problem: bad-manifest',
    ],
  ],
  [
    'a tool for type tests beside the runner',
    { 'package.json': scripted('jest && tsd') },
    ['. jest', '. problem: unsupported-runner'],
  ],
  [
    'a broken pnpm manifest',
    { 'pnpm-workspace.yaml': 'packages: [' },
    ['. node-test', '. problem: bad-manifest'],
  ],
])('%s', async (_name, files, expected) => {
  expect(await found(files)).toEqual(expected);
});

test('a member outside the root is named and not loaded, and one that is reached twice is loaded once', async () => {
  const outside = folderWith({ 'package.json': scripted('jest') });
  expect(
    await found({
      'package.json': { workspaces: ['p/*', '../other'] },
      'p/a/package.json': scripted('vitest'),
      'p/again': linkTo('p/a'),
      'p/far': linkTo(outside),
      'p/loop': linkTo('p/loop'),
    }),
  ).toEqual(['p/a vitest', '. problem: outside-root', '. problem: outside-root']);
});
