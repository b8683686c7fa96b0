import { expect, test } from 'vitest';
import { variableDigest, variablesDigest } from '../../src/freshness/check/variables.ts';
import { readSettings } from '../../src/project/settings.ts';
import { readArguments, unknownOptionIn } from '../../src/runners/node-test/arguments.ts';
import { invocationsOf } from '../../src/runners/discovery/test-script.ts';
import { unfollowedScriptsIn } from '../../src/runners/discovery/unfollowed-scripts.ts';
import { folderWith } from '../support/folder.ts';

test.each<[string, Record<string, string>, string[]]>([
  [
    'other views of the same tests are not named',
    {
      test: 'tsc && node scripts/build.js && jest',
      'test:watch': 'jest --watch',
      'test:cov': 'jest --coverage',
      'test:one': 'jest src/cart',
      'test:types': 'tsc --noEmit',
      start: 'node --watch server.js',
    },
    [],
  ],
  [
    'a config of its own is named once, with the setting',
    { ci: 'npm test && npm run test:e2e', test: 'jest', 'test:e2e': 'jest --config e2e.json' },
    ['test:e2e jest test,test:e2e'],
  ],
  [
    'what `test` runs is followed',
    { test: 'run-s test:*', 'test:a': 'c8 vitest', 'test:b': 'vitest -c b.ts' },
    [],
  ],
  ['other variables', { test: 'vitest', zones: 'TZ=Asia/Tokyo vitest' }, ['zones vitest test,zones']],
  ['other paths for Node', { test: 'node --test', slow: 'node --test slow' }, ['slow node-test test,slow']],
  ['another runner', { test: 'vitest', e2e: 'playwright test' }, ['e2e playwright undefined']],
  ['an unknown tool', { test: 'vitest', 'test:smoke': './smoke.sh' }, ['test:smoke ./smoke.sh undefined']],
  ['an unknown step beside the runner', { test: 'vitest && node test/smoke.js' }, ['test node undefined']],
])('scripts that are not followed: %s', (_title, scripts, expected) => {
  const root = folderWith({ 'package.json': { scripts } });
  const found = unfollowedScriptsIn(root, readSettings(root), '.');
  expect(found.map(({ script, tool, scripts: setting }) => `${script} ${tool} ${setting?.join()}`)).toEqual(
    expected,
  );
});

test('Node says which options take a value, and which it rejects', () => {
  const launchOf = (line: string): ReturnType<typeof invocationsOf>[number]['launch'] =>
    invocationsOf('/shop', new Map([['test', line]]))[0]!.launch;
  const launch = launchOf('node --title shop --watch-path src --test --test-only --expose-gc test');
  expect(readArguments(launch)).toMatchObject({
    paths: ['test'],
    nodeOptions: ['--title', 'shop', '--expose-gc', '--test-only'],
  });
  expect(unknownOptionIn(launch)).toBeUndefined();
  expect(unknownOptionIn(launchOf('node --test --test-nonsense 7'))).toContain('bad option: --test-nonsense');
});

test.each(['HISTORY_LIMIT', 'PROMPT_STYLE', 'SSH_HOST', 'npm_config_mode'])('%s counts by value', (name) => {
  const digestOf = (value: string): string =>
    variableDigest(name, { root: '/project', nonInputs: [] }, { [name]: value });
  expect(digestOf('5')).not.toBe(digestOf('6'));
});

test.skipIf(process.platform === 'win32')(
  'what a package manager sets is no input, and what the user sets is',
  () => {
    const digests = (env: NodeJS.ProcessEnv): string[] => [
      variablesDigest('', { root: '/project', nonInputs: [] }, env),
      ...['PATH', 'NODE_PATH', 'COLOR', 'npm_config_user_agent'].map((name) =>
        variableDigest(name, { root: '/project', nonInputs: [] }, env),
      ),
    ];
    const shell = { PATH: '/bin', HOME: '/home' };
    const pnpm = {
      ...shell,
      PATH: './node_modules/.bin:/pnpm/dist/node-gyp-bin:/bin',
      NODE_PATH: '/shop/node_modules/.pnpm/redproof@1/node_modules:/shop/node_modules/.pnpm/node_modules',
      PNPM_PACKAGE_NAME: 'shop',
      npm_command: 'exec',
      npm_config_user_agent: 'pnpm',
    };
    expect(digests(pnpm)).toEqual(digests(shell));
    for (const own of [{ PATH: '/other:/bin' }, { NODE_PATH: 'src' }, { COLOR: '1' }, { EDITOR: 'ed' }])
      expect(digests({ ...shell, ...own })).not.toEqual(digests(shell));
  },
);
