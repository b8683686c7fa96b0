// Each row of the table in docs/freshness.md: it spares what is unrelated, and widens when it must.
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { linkTo, type Files } from '../support/folder.ts';
import { usable, VITESTS, type InstallName } from '../support/installs.ts';
import { createProject } from '../support/project.ts';
import { recordsOf, type Records } from '../support/records.ts';

const HEADER = `import { expect, test, vi, inject } from 'vitest';
import * as fs from 'node:fs';
import { execSync, execFileSync } from 'node:child_process';
import { createRequire } from 'node:module';
import { Worker } from 'node:worker_threads';
`;

/** One test file for each entry, whose test passes if the expression is truthy. */
async function recorded(
  runner: InstallName,
  files: Files,
  tests: Record<string, string | [string, string]>,
): Promise<Records> {
  const testFiles = Object.entries(tests).map(([name, given]) => {
    const [top, holds] = typeof given === 'string' ? ['', given] : given;
    return [
      `test/${name}.test.js`,
      `${HEADER}${top}\ntest('holds', async () => { expect(${holds}).toBeTruthy(); });\n`,
    ];
  });
  return recordsOf(
    createProject({ ...files, ...Object.fromEntries(testFiles) }, { runner }),
    Object.keys(tests),
  );
}

function failing({ facts }: Records): string[] {
  return Object.keys(facts)
    .filter((name) => facts[name]?.tests[0]?.state !== 'passed')
    .toSorted();
}

const MATH = `import { unit } from './unit.ts';
import type { Shape } from './shape.ts';
export function add(a: number, b = unit()) { return a + b; }
export function neg(a: number) { const never = () => 7; return a < 99 ? -a : never(); }
export function idle() { return 'idle'; }
`;
const math = (old: string, text: string): Files => ({ 'src/math.ts': MATH.replace(old, text) });

describe.each(VITESTS)('%s', (runner) => {
  describe.skipIf(!usable(runner))('inputs', () => {
    test('modules count by the functions that ran, and imports by what they could mean', async () => {
      const records = await recorded(
        runner,
        {
          'vitest.config.js': "export default { resolve: { alias: { '@': import.meta.dirname + '/src' } } };",
          'src/math.ts': MATH,
          'src/unit.ts': 'export const unit = () => 1;',
          'src/index.js': "export * from './math.ts';",
          'src/rate/index.js': 'export default 1;',
          'src/v1.js': 'export default 1;',
          'src/v2.js': 'export default 2;',
          'src/latest.js': linkTo('src/v1.js'),
          'src/broken.js': 'export const = 1;',
          'src/native.cjs': 'exports.one = () => 1; exports.two = () => 2;',
          'plugins/a.js': '',
        },
        {
          add: ["import { add } from '../src/index.js';", 'add(1) === 2'],
          neg: ["import { neg } from '../src/index.js';", 'neg(1) === -1'],
          text: [
            "import { idle } from '../src/index.js';",
            '/^function idle\\(\\) \\{\\s*return .idle.;\\s*\\}$/.test(String(idle))',
          ],
          alias: ["import rate from '@/rate';", 'rate'],
          link: ["import latest from '../src/latest.js';", 'latest'],
          glob: "Object.keys(import.meta.glob('../plugins/*.js')).length",
          missing: "await import(/* @vite-ignore */ ['..', 'src', 'later.js'].join('/')).catch(() => true)",
          broken: ["import '../src/broken.js';", 'true'],
          required: "createRequire(import.meta.url)('../src/native.cjs').one()",
        },
      );
      const loaders = ['add', 'neg', 'text'];
      expect(failing(records)).toEqual(['broken']);
      expect(records.notCurrent()).toEqual([]);
      const expectations: [Files, string[]][] = [
        [{ 'README.md': '', 'src/new.js': '', 'src/math.test.js': '' }, []],
        [math('a + b', 'a - b'), ['add', 'text']],
        [math('-a', '+a'), ['neg', 'text']],
        [math('() => 7', '() => [8].map((n) => n)'), ['text']],
        [{ 'src/unit.ts': 'export const unit = () => 2;' }, ['add']],
        [math('b = unit()', 'b = unit(), c = 1'), loaders],
        [math("return 'idle'", "return 'idle' +"), loaders],
        [math("return 'idle'", 'let a; let a'), loaders],
        [math("return 'idle'", "return import('./v1.js')"), loaders],
        [math("return 'idle'", 'return Shape'), loaders],
        [{ 'src/rate.js': '' }, ['alias']],
        [{ 'src/latest.js': linkTo('src/v2.js') }, ['link']],
        [{ 'plugins/b.js': '' }, ['glob']],
        [{ 'src/later.js': '' }, ['missing']],
        [{ 'src/broken.js': '' }, ['broken']],
        [{ 'src/native.cjs': 'exports.one = () => 3;' }, ['required']],
      ];
      for (const [edit, stale] of expectations)
        expect.soft(records.notCurrentAfter(edit), JSON.stringify(edit)).toEqual(stale);
    });

    test('what is loaded once, before the test file, counts too', async () => {
      const files = {
        'vitest.config.js': `export default { test: {
          environment: './environment.js', snapshotEnvironment: './snapshots.js', snapshotSerializers: ['./serializer.js'],
        } };`,
        'environment.js': `import { readFileSync } from 'node:fs';
          import { seed } from './src/seed.js';
          const setup = (global) => { global.SEED = seed() + readFileSync('salt.txt'); return { teardown() {} }; };
          export default { name: 'own', transformMode: 'ssr', viteEnvironment: 'ssr', setup };`,
        'snapshots.js': `const none = async () => null;
          export default { getVersion: () => '1', getHeader: () => '', resolvePath: async (path) => path + '.snap', readSnapshotFile: none };`,
        'serializer.js': 'export default { test: () => false, serialize: String };',
        'src/seed.js': 'export function seed() { return 1; }',
        'salt.txt': 'a',
      };
      const records = await recorded(runner, files, { seeded: "SEED === '1a'" });
      expect([failing(records), records.notCurrent()]).toEqual([[], []]);
      expect(records.notCurrentAfter({ 'src/other.js': '' })).toEqual([]);
      for (const [file, text] of Object.entries(files))
        expect
          .soft(records.notCurrentAfter({ [file]: `${text.replace('return 1', 'return 2')}\nnull;` }), file)
          .toEqual(['seeded']);
    });

    test('files, folders, variables and children count for the tests that used them', async () => {
      onTestFinished(() => void vi.unstubAllEnvs());
      vi.stubEnv('SHLVL', '1').stubEnv('TOKEN_A', 'secret-one');
      const records = await recorded(
        runner,
        {
          'redproof.json': {
            nonInputs: ['*.md'],
            nonInputVariables: ['TOKEN_*'],
            inputs: { 'test/declared.*': 'db' },
          },
          'data/rate.txt': '7',
          'db/schema.sql': '',
          'bin/say.mjs': "import word from './word.cjs'; console.log(word);",
          'bin/word.cjs': "module.exports = 'yes';",
          'bin/thread.cjs': "require('node:fs').readFileSync('bin/thread.txt');",
          'bin/thread.txt': '',
        },
        {
          read: "await fs.promises.readFile('data/rate.txt')",
          list: "fs.readdirSync('data')",
          absent: "!fs.existsSync('override.txt')",
          own: [
            "const dir = fs.mkdtempSync('db/tmp-'); fs.writeFileSync(dir + '/a', '1');",
            "[fs.readFileSync(dir + '/a'), fs.readdirSync('db'), fs.rmSync(dir, { recursive: true })]",
          ],
          variable: '!process.env.SHOP_MODE && process.env.SHLVL && import.meta.env.TOKEN_A',
          listing: 'structuredClone(process.env).TOKEN_A',
          child: "String(execFileSync(process.execPath, ['bin/say.mjs'])) === 'yes\\n'",
          thread:
            "await new Promise((done) => new Worker('./bin/thread.cjs').on('exit', (code) => done(code === 0)))",
          declared: 'true',
        },
      );
      expect(failing(records)).toEqual([]);
      expect(records.notCurrent()).toEqual([]);
      expect(JSON.stringify(records.sealed)).not.toMatch(/secret-one|"key":"\//);
      const expectations: [Files, string[]][] = [
        [{ 'data/rate.txt': '8' }, ['read']],
        [{ 'data/more.txt': '' }, ['list']],
        [{ 'override.txt': '' }, ['absent']],
        [{ 'bin/word.cjs': '' }, ['child']],
        [{ 'bin/thread.txt': '1' }, ['thread']],
        [{ 'db/schema.sql': '1' }, ['declared']],
      ];
      for (const [edit, stale] of expectations)
        expect.soft(records.notCurrentAfter(edit), JSON.stringify(edit)).toEqual(stale);

      vi.stubEnv('SHLVL', '2').stubEnv('TOKEN_A', 'secret-two');
      expect(records.notCurrent()).toEqual([]);
      vi.stubEnv('NOBODY_NAMES_THIS', '1');
      expect(records.notCurrent()).toEqual(['child', 'listing', 'thread']);
      vi.stubEnv('SHOP_MODE', 'closed');
      expect(records.notCurrent()).toEqual(['child', 'listing', 'thread', 'variable']);
    });

    test('what a config, a plugin or an unrecorded program used widens the record', async () => {
      onTestFinished(() => void vi.unstubAllEnvs());
      const records = await recorded(
        runner,
        {
          'redproof.json': { nonInputs: ['*.md'] },
          'vitest.config.js': `import { readFileSync } from 'node:fs'; import { mode } from './mode.js';
const stamp = { name: 'stamp', transform: (code, id) => id.endsWith('stamped.js') ? code.replace('STAMP', readFileSync('stamp.txt', 'utf8')) : null };
export default { plugins: [stamp], test: { globalSetup: 'global.js', env: { MODE_NAME: mode, BY_CONFIG: process.env.FOR_CONFIG } } };`,
          'mode.js': "export const mode = 'open';",
          'global.js':
            "import { readFileSync } from 'node:fs'; export default (project) => { project.provide('seed', readFileSync('seed.txt', 'utf8')); };",
          'seed.txt': 'one',
          'stamp.txt': '1',
          '.env': 'VITE_HOST=$FOR_ENV_FILE',
          'tsconfig.json': { extends: './configs/base' },
          'configs/base.json': {},
          'src/stamped.js': 'export default STAMP; export function idle() { return 1; }',
        },
        {
          plugin: ["import stamp from '../src/stamped.js';", 'stamp'],
          shell: "execSync('echo a | sort')",
          plain: "inject('seed')",
        },
      );
      const all = ['plain', 'plugin', 'shell'];
      expect(failing(records)).toEqual([]);
      expect(records.notCurrent()).toEqual([]);
      const expectations: [Files, string[]][] = [
        [{ 'README.md': '' }, []],
        [{ 'anything.txt': '' }, ['shell']],
        [{ 'stamp.txt': '2' }, ['plugin', 'shell']],
        [
          { 'src/stamped.js': 'export default STAMP; export function idle() { return 2; }' },
          ['plugin', 'shell'],
        ],
        ...[
          'mode.js',
          'global.js',
          'seed.txt',
          '.env.local',
          'configs/base.json',
          'package-lock.json',
          'vitest.config.ts',
        ].map((file): [Files, string[]] => [{ [file]: '/**/' }, all]),
      ];
      for (const [edit, stale] of expectations)
        expect.soft(records.notCurrentAfter(edit), JSON.stringify(edit)).toEqual(stale);
      for (const name of ['TZ', 'LC_TIME', 'VITE_NEW', 'FOR_CONFIG', 'FOR_ENV_FILE']) {
        vi.stubEnv(name, 'Asia/Tokyo');
        expect.soft(records.notCurrent(), name).toEqual(all);
        vi.unstubAllEnvs();
      }
    });

    test('a run whose input changed meanwhile, or that was cut short, is unknown', async () => {
      const records = await recorded(
        runner,
        { 'count.txt': '1' },
        {
          changes: "[fs.writeFileSync('count.txt', fs.readFileSync('count.txt') + '1')]",
          killed: "process.kill(process.pid, 'SIGKILL')",
        },
      );
      expect(records.check('changes')).toMatchObject({
        freshness: 'unknown',
        doubt: { code: 'changed-while-running', key: 'count.txt' },
      });
      expect(records.check('killed')).toMatchObject({ freshness: 'unknown', doubt: { code: 'incomplete' } });
    });
  });
});
