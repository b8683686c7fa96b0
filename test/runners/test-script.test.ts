import fc from 'fast-check';
import { expect, test, vi } from 'vitest';
import { variablesOf } from '../../src/model/workspace.ts';
import { invocationsOf, type Invocation } from '../../src/runners/discovery/test-script.ts';
import { scriptEnvironment } from '../../src/runners/shared/environment.ts';
import { folderWith } from '../support/folder.ts';

// The lines here are sh's, on Windows too.
vi.stubEnv('npm_config_script_shell', 'sh');

/** Each invocation as `VAR=x [node options] runner args`. */
function started(line: string, others: Record<string, string> = {}): string[] {
  return invocationsOf('/shop', new Map(Object.entries({ ...others, test: line }))).map(
    ({ runner, launch }) =>
      [
        ...Object.entries(launch.env).map(([name, value]) => `${name}=${value}`),
        ...launch.nodeOptions.map((option) => `[${option}]`),
        runner,
        ...launch.args,
      ].join(' '),
  );
}

test.each([
  ['tsc -p . && vitest --run', ['vitest --run']],
  ['TZ=UTC vitest run; TZ=Asia/Tokyo vitest run', ['TZ=UTC vitest run', 'TZ=Asia/Tokyo vitest run']],
  ['A=1 tsc && vitest', ['vitest']],
  ['export A=1 && B=$A$PWD vitest', ['A=1 B=1/shop vitest']],
  ['A=${REDPROOF_UNSET:-low} vitest $REDPROOF_UNSET', ['A=low vitest']],
  ['cross-env NODE_OPTIONS="--a --b" jest --ci', ['NODE_OPTIONS=--a --b jest --ci']],
  ['npx -y vitest@4 run', ['vitest run']],
  ['pnpm exec vitest run', ['vitest run']],
  ['yarn jest', ['jest']],
  [
    'node --experimental-vm-modules node_modules/jest/bin/jest.js -i',
    ['[--experimental-vm-modules] jest -i'],
  ],
  ['node -r dotenv/config ./node_modules/.bin/vitest', ['[-r] [dotenv/config] vitest']],
  [
    'node --import tsx --test --test-timeout 9 test/*.ts',
    ['[--import] [tsx] node-test --test-timeout 9 test/*.ts'],
  ],
  ['tsx --test', ['[--import] [tsx] node-test']],
  ['c8 --reporter lcov node --test', ['node-test']],
  ['nyc --reporter=text mocha -R dot', ['mocha -R dot']],
  ['dotenv -e .env -- cross-env A=1 vitest', ['A=1 vitest']],
  ['vitest run --maxWorkers 2 > out.txt 2>&1 | tee log', ['vitest run --maxWorkers 2']],
  ['sh -c "A=1 vitest"', ['A=1 vitest']],
  ['tsc\nvitest run \\\n  --bail 1 # all', ['vitest run --bail 1']],
  ['(tsc && vitest run) 2> log && { jest; }', ['vitest run', 'jest']],
  ['vitest run &> log', ['vitest run']],
  ['A="${REDPROOF_UNSET:-$PWD/a}" vitest ${PWD:+--bail}', ['A=/shop/a vitest --bail']],
  ['node --test test/**/*.@(js|ts) test/{a,b}/[cd].js', ['node-test test/**/*.@(js|ts) test/{a,b}/[cd].js']],
  ['$(npm bin)/jest --ci', ['jest --ci']],
  ['SET A=1&& time jest', ['A=1 jest']],
  ['bun test', ['bun']],
  ['deno test -A && playwright test', ['deno -A', 'playwright']],
])('%s', (line, expected) => {
  expect(started(line)).toEqual(expected);
});

test.each([
  'pnpm -r test',
  'pnpm --filter web exec vitest',
  'pnpm --workspace-root unit',
  'npm test --workspaces',
  'npm run unit -w web',
  'yarn workspaces foreach run unit',
  'turbo run test',
  'cd web && vitest',
  'npm test',
  'echo "vitest" && exit 1',
  'eslint jest',
  'node scripts/jest.js',
  'vitest bench',
  'vitest ${',
  'for zone in A B; do tsc && TZ=$zone vitest; done',
])('%s starts no runner in this folder', (line) => {
  expect(started(line, { unit: 'vitest' })).toEqual([]);
});

test.each([
  ['A=1 npm run --silent test:unit -- --bail', ['A=1 vitest run --bail']],
  ['pnpm test:unit --bail', ['vitest run --bail']],
  ['bun run test:unit', ['vitest run']],
  ['node --run test:unit', ['vitest run']],
  ['pnpm run "/^test:.*/"', ['vitest run', 'jest']],
  ['run-s test:*', ['vitest run']],
  ['npm-run-all --parallel test:**', ['vitest run', 'jest']],
  ['concurrently -n jest,b "npm:test:unit" "A=1 jest"', ['vitest run', 'A=1 jest']],
])('%s is followed into other scripts', (line, expected) => {
  expect(
    started(line, { 'test:lint': 'eslint .', 'test:unit': 'tsc && vitest run', 'test:old:all': 'jest' }),
  ).toEqual(expected);
});

test('quoted arguments reach the runner untouched', () => {
  const words = fc.array(fc.string({ unit: fc.constantFrom(...'a 2$*&;|>"#='.split('')), minLength: 1 }));
  const property = fc.property(words, (args) => {
    const line = `vitest ${args.map((word) => `'${word}'`).join(' ')}`;
    expect(invocationsOf('/shop', new Map([['test', line]]))[0]?.launch.args).toEqual(args);
  });
  fc.assert(property, { seed: 1, numRuns: 300 });
});

test.each([
  ['dotenv -- vitest', { SHOP_DB: 'dev' }],
  ['dotenv -e .env.test -e .env -e absent -- vitest', { SHOP_DB: 'test', SHOP_URL: 'db/test' }],
  ['dotenv -c test -- npx vitest -c a.ts', { SHOP_DB: 'test', SHOP_URL: 'db/test' }],
  ['SHOP_DB=own dotenvx run -f .env.test -- vitest', { SHOP_DB: 'own', SHOP_URL: 'db/own' }],
  ['SHOP_DB=own env-cmd vitest', { SHOP_DB: 'dev' }],
])('%s gets the variables of its files', (line, env) => {
  const folder = folderWith({ '.env': 'SHOP_DB=dev', '.env.test': 'SHOP_DB=test\nSHOP_URL="db/${SHOP_DB}"' });
  expect(invocationsOf(folder, new Map([['test', line]])).map(({ launch }) => launch.env)).toEqual([env]);
});

test.each([
  ['node --conditions development test/a.js', [[['--conditions', 'development'], ['test/a.js']]]],
  ['c8 node test/index.js', [[[], ['test/a.js', 'test/b.cjs']]]],
  ['tsx ./test/a.js', [[['--import', 'tsx'], ['test/a.js']]]],
  ['node test/with-setup.js', []],
  ['node tools/wrapper.js test/a.js', []],
  ['node tools/wrapper.js', []],
  ['node test/absent.js', []],
])('%s starts node:test only on files that declare its tests', (line, expected) => {
  const folder = folderWith({
    'test/a.js': "import test from 'node:test';\nawait test('a', () => {});",
    'test/b.cjs': "const { describe } = require('node:test');\ndescribe('b', () => {});",
    'test/index.js': "/* All tests. */\nimport './a.js' // first\nimport './more.js';\n",
    'test/more.js': "import './b.cjs';\nimport './index.js';",
    'test/setup.js': 'globalThis.rate = 1;',
    'test/with-setup.js': "import './setup.js';\nimport './a.js';",
    'tools/wrapper.js': "import { run } from 'node:test';\nrun({ files: ['a.test.js'] });",
  });
  const invocations = invocationsOf(folder, new Map([['test', line]]));
  expect(invocations.map(({ launch }) => [launch.nodeOptions, launch.args])).toEqual(expected);
});

test.each([
  ['SET ZONE=&& jest', undefined],
  ['export ZONE=south && unset -v ZONE && jest', undefined],
  ['unset ZONE && ZONE=south jest', 'south'],
  ['unset -f ZONE && jest', 'north'],
  ['ZONE= jest', ''],
])('`%s` gives its runner ZONE as %j', (line, zone) => {
  vi.stubEnv('ZONE', 'north');
  const [{ launch }] = invocationsOf('/shop', new Map([['test', line]])) as [Invocation];
  expect(scriptEnvironment('/shop', variablesOf(launch))['ZONE']).toBe(zone);
});
