// Edits that only a close record notices. Each must make exactly the named test files stale.
import { chmodSync, mkdirSync, rmSync, utimesSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { linkTo, type Files } from '../support/folder.ts';
import { posixTest } from '../support/platform.ts';
import { createProject, type Project } from '../support/project.ts';
import { recordsOf, type Records } from '../support/records.ts';
import { subjectOf } from '../support/subjects.ts';

const IMPORTS = `import assert from 'node:assert/strict'; import cp from 'node:child_process'; import fs from 'node:fs';
import os from 'node:os'; import util from 'node:util'; import threads from 'node:worker_threads';`;

/** A test's body, or what stands before the test and its body. */
type Bodies = Record<string, string | [string, string]>;
/** Each edit stays. It names the test files that it makes stale beside those that were stale before. */
type Step = [edit: Files | (() => unknown), stale: string[]];

function projectOf(runner: string, files: Files, bodies: Bodies): Project {
  const subject = subjectOf(runner);
  const tests = Object.entries(bodies).map(([name, given]) => {
    const [top, body] = typeof given === 'string' ? ['', given] : given;
    return [
      `test/${name}.test.js`,
      `${subject.header}\n${IMPORTS}\n${top}\ntest('holds', async () => { ${body} });\n`,
    ];
  });
  return createProject(
    { ...subject.files, ...files, ...Object.fromEntries(tests) },
    { runner: subject.install },
  );
}

/** The first error of each test file that did not pass. */
function failures({ facts }: Records): Record<string, string | undefined> {
  const failed = Object.entries(facts).filter(([, { tests }]) => tests[0]?.state !== 'passed');
  return Object.fromEntries(
    failed.map(([name, { tests, errors }]) => [name, (tests[0]?.errors ?? errors)[0]?.message]),
  );
}

function expectSteps(project: Project, records: Records, steps: Step[]): void {
  let before = records.notCurrent();
  expect(before.map((name) => [name, records.check(name)])).toEqual([]);
  for (const [edit, stale] of steps) {
    if (typeof edit === 'function') edit();
    else project.write(edit);
    const now = records.notCurrent();
    const title = typeof edit === 'function' ? String(edit) : JSON.stringify(edit);
    expect
      .soft(
        now.filter((name) => !before.includes(name)),
        title,
      )
      .toEqual(stale);
    before = now;
  }
}

const WHERE = `export function idle() {
  return 1;
}
export function where() {
  return new Error('here').stack;
}
export function fail() {
  throw new Error('no');
}
`;

describe.each(['node:test', 'vitest4', 'jest30'])('on %s', (runner) => {
  test('a record notices failed loads, metadata, walks, stacks and children', async () => {
    const bodies: Bodies = {
      generated: ["import 'client';", ''],
      unbuilt: ["import 'unbuilt';", ''],
      pattern: ["import '../src/pattern.js';", ''],
      stack: ["import { where } from '../src/where.js';", 'assert.match(where(), /where.js:5:/);'],
      column: ["import { where } from '../src/column.js';", 'assert.match(where(), /column.js:1:28/);'],
      throws: ["import { fail } from '../src/where.js';", "assert.throws(fail, /no/); console.log('seen');"],
      mode: "assert(fs.statSync('data/run.sh').mode);",
      kind: "assert(fs.statSync('data/run.sh').isFile());",
      exclusive:
        "try { fs.writeFileSync('data/rate', '1', { flag: 'wx' }); } catch {} fs.readFileSync('data/rate');",
      walk: "fs.readdirSync('fixture', { recursive: true });",
      packages: "assert(!fs.existsSync('fixture/node_modules/b'));",
      child: "cp.spawnSync(process.execPath, ['--env-file=.env', '-e', ''], { cwd: 'data' });",
      script: "cp.spawnSync(process.execPath, ['data/later.cjs']);",
      numbers:
        "await new Promise((done) => cp.spawn(process.execPath, ['-e', 0, undefined]).on('exit', done));",
      regenerated: `fs.rmSync('out/types'); fs.readdirSync('out'); fs.writeFileSync('out/types', '1');`,
      listed: `fs.mkdirSync('work/temp'); cp.execFileSync(process.execPath, ['-e', 'fs.readdirSync("work")']); fs.rmdirSync('work/temp');`,
      inherited: "process.env.hasOwnProperty('SHOP_RATE');",
      memory: `const binding = process.binding('fs'); const real = { ...binding };
        for (const name of ['writeBuffer', 'writeFileUtf8', 'stat', 'lstat']) binding[name] = () => {};
        try { fs.writeFileSync('data/kept', 'in memory'); } finally { Object.assign(binding, real); }
        assert.equal(fs.readFileSync('data/kept', 'utf8'), '1');`,
    };
    const project = projectOf(
      runner,
      {
        'node_modules/client/package.json': { name: 'client' },
        'node_modules/client/index.js': "require('.client/default');",
        'node_modules/.client/index.js': '',
        'node_modules/unbuilt/package.json': { name: 'unbuilt', main: 'dist/main.js' },
        'src/pattern.js': 'export function idle() { return /(a/; }',
        'src/where.js': WHERE,
        'src/column.js': "export const where = () => new Error('here').stack;\n",
        'data/run.sh': '',
        'data/rate': '1',
        'data/kept': '1',
        'out/types': '1',
        'work/a': '1',
        'data/.env': 'A=1',
        'fixture/node_modules/a/index.js': '',
      },
      bodies,
    );
    const records = await recordsOf(project, Object.keys(bodies));
    expect(Object.keys(failures(records)).toSorted(), JSON.stringify(failures(records))).toEqual([
      'generated',
      'pattern',
      'unbuilt',
    ]);
    const path = (file: string): string => join(project.root, file);
    expect(records.notCurrentAfter({ 'fixture/node_modules/a/more.js': '' })).toEqual(['walk']);
    expectSteps(project, records, [
      [{ 'notes.md': '', 'src/other.js': '', 'node_modules/other/index.js': '' }, []],
      [() => project.git('tag', 'v1'), []],
      [{ 'node_modules/.client/default.js': '' }, ['generated']],
      [{ 'node_modules/unbuilt/dist/main.js': '' }, ['unbuilt']],
      [{ 'src/pattern.js': 'export function idle() { return /(a)/; }' }, ['pattern']],
      [{ 'src/where.js': WHERE.replace('return 1', 'return 1234') }, []],
      [{ 'src/where.js': WHERE.replace('return 1', '\nreturn 1') }, ['stack']],
      [() => utimesSync(path('data/run.sh'), 1, 1), []],
      [() => chmodSync(path('data/run.sh'), 0o444), ['mode']],
      [{ 'data/rate': '2' }, ['exclusive']],
      [() => mkdirSync(path('fixture/empty')), ['walk']],
      [{ 'fixture/node_modules/b/index.js': '' }, ['packages']],
      [{ 'data/.env': 'A=2' }, ['child']],
      [{ 'data/later.cjs': '' }, ['script']],
      [{ 'data/kept': '2' }, ['memory']],
      [{ 'out/other': '' }, ['regenerated']],
      [{ 'work/b': '' }, ['listed']],
    ]);
  });
});

const KEEPS_BRAND = `(code) => code.includes('BRAND') ? code.replace('BRAND', (brand ??= readFileSync('brand.txt', 'utf8'))) : null`;

test.for<[string, Files]>([
  [
    'vitest4',
    {
      'vitest.config.js': `import { readFileSync } from 'node:fs'; let brand; const put = ${KEEPS_BRAND};
        export default { plugins: [{ name: 'brand', transform: { handler: async (code) => put(code) } }] };`,
    },
  ],
  [
    'jest30',
    {
      'package.json': {
        scripts: { test: 'jest' },
        jest: { transform: { 'src.+js$': './brand.cjs', js$: 'babel-jest' } },
      },
      'brand.cjs': `const { readFileSync } = require('node:fs'); let brand; const put = ${KEEPS_BRAND};
        exports.process = (code) => ({ code: put(code).replace('export default', 'module.exports =') });`,
    },
  ],
])('on %s, what a plugin read once counts for each module that it handled', async ([runner, config]) => {
  const bodies: Bodies = {
    both: ["import '../src/head.js'; import '../src/foot.js';", ''],
    foot: ["import '../src/foot.js';", ''],
    plain: '',
  };
  const files = {
    'brand.txt': '1',
    'src/head.js': 'export default BRAND;',
    'src/foot.js': 'export default BRAND;',
  };
  const project = projectOf(runner, { ...config, ...files }, bodies);
  const records = await recordsOf(project, Object.keys(bodies), { inTurn: true });
  expect(failures(records)).toEqual({});
  expectSteps(project, records, [[{ 'brand.txt': '2' }, ['both', 'foot']]]);
});

test('each way of reading through `fs` counts, and a write hides only what it replaced', async () => {
  const bodies: Bodies = {
    access: "fs.accessSync('a/access', fs.constants.R_OK);",
    time: "assert(await new Promise((done) => fs.stat('a/time', (_, status) => done(status.mtime))));",
    handle:
      "const file = await fs.promises.open('a/handle'); assert((await file.stat()).mode); await file.close();",
    descriptor: "assert(fs.fstatSync(fs.openSync('a/descriptor'), { bigint: true }).mtimeNs);",
    real: "await new Promise((done) => fs.realpath.native('current/file', done));",
    dangling: "assert.throws(() => fs.readlinkSync('a/dangling'));",
    types: "fs.readdirSync('types', { withFileTypes: true });",
    watch: "fs.watch('a/watched').close();",
    folder: "fs.writeFileSync('holder/new', ''); fs.rmSync('holder/new');",
    into: "fs.cpSync('from', 'into', { recursive: true }); for (const name of ['copied', 'old']) fs.readFileSync('into/' + name);",
    gentle:
      "await fs.promises.cp('from', 'gentle', { recursive: true, force: false }); fs.readFileSync('gentle/copied');",
    filtered:
      "fs.cpSync('from', 'filtered', { recursive: true, filter: (path) => path.endsWith('from') }); fs.readFileSync('filtered/copied');",
    excl: "assert.throws(() => fs.copyFileSync('from/copied', 'a/excl', fs.constants.COPYFILE_EXCL)); fs.readFileSync('a/excl');",
    refused: "await assert.rejects(fs.promises.rm('full')); fs.readFileSync('full/file');",
    created: "fs.writeFileSync('a/created', '1', { flag: 'wx' }); fs.readFileSync('a/created');",
    made: "fs.mkdirSync('made', { recursive: true }); fs.writeFileSync('made/own', ''); fs.readdirSync('made');",
    replaced: `fs.rmSync('out', { recursive: true, force: true }); fs.mkdirSync('out'); fs.readdirSync('out');
      fs.closeSync(fs.openSync('a/own', fs.constants.O_WRONLY | fs.constants.O_CREAT | fs.constants.O_TRUNC)); fs.readFileSync('a/own');`,
    copy: "fs.cpSync('app', fs.mkdtempSync(os.tmpdir() + '/app-'), { recursive: true });",
    cwd: "process.cwd = () => os.tmpdir(); fs.readFileSync('a/cwd');",
  };
  const names =
    'a/access a/time a/handle a/descriptor a/watched a/excl a/own a/cwd v1/file v2/file types/file holder/.keep';
  const more =
    'from/copied into/copied into/old gentle/copied filtered/copied full/file app/node_modules/a/index.js';
  const files = Object.fromEntries(`${names} ${more}`.split(' ').map((name) => [name, '1']));
  const project = projectOf('node:test', { ...files, current: linkTo('v1') }, bodies);
  const records = await recordsOf(project, Object.keys(bodies));
  expect(failures(records)).toEqual({});
  const path = (file: string): string => join(project.root, file);
  expect(records.notCurrentAfter({ 'a/created': null })).toEqual([]);
  expectSteps(project, records, [
    [{ 'a/own': '2', 'out/file': '', 'into/copied': '2', 'made/own': '2', 'holder/other': '' }, []],
    [() => ['a/access', 'a/handle', 'from/copied'].map((file) => utimesSync(path(file), 1, 1)), []],
    [() => ['a/access', 'a/handle'].map((file) => chmodSync(path(file), 0o444)), ['access', 'handle']],
    [() => ['a/time', 'a/descriptor'].map((file) => utimesSync(path(file), 1, 1)), ['descriptor', 'time']],
    [{ current: linkTo('v2') }, ['real']],
    [{ 'a/dangling': linkTo('nowhere') }, ['dangling']],
    [{ 'types/file': linkTo('v1/file') }, ['types']],
    [{ 'a/watched': null }, ['watch']],
    [() => rmSync(path('holder'), { recursive: true }), ['folder']],
    [{ 'into/old': '2' }, ['into']],
    [{ 'gentle/copied': '2' }, ['gentle']],
    [{ 'filtered/copied': '2' }, ['filtered']],
    [{ 'a/excl': '2' }, ['excl']],
    [{ 'full/file': '2' }, ['refused']],
    [{ 'a/created': '2' }, ['created']],
    [{ 'made/other': '' }, ['made']],
    [{ 'app/node_modules/a/index.js': '2' }, ['copy']],
    [{ 'a/cwd': '2' }, ['cwd']],
  ]);
});

posixTest('git counts for the tests whose programs may ask it', async () => {
  const bodies: Bodies = {
    direct: "cp.execFileSync('git', ['status']);",
    script: "cp.execSync('sh version.sh');",
    nested: `cp.execFileSync(process.execPath, ['-e', "child_process.execSync('git tag')"]);`,
    echo: "cp.execSync('echo a | cat');",
    elsewhere: "cp.execSync('git init', { cwd: fs.mkdtempSync(os.tmpdir() + '/other-'), stdio: 'ignore' });",
  };
  const project = projectOf('node:test', { 'version.sh': 'git tag' }, bodies);
  const records = await recordsOf(project, Object.keys(bodies));
  expect([failures(records), records.notCurrent()]).toEqual([{}, []]);
  const asking = ['direct', 'nested', 'script'];
  const changes = [
    ['tag v1', 'tag --delete v1'],
    ['rm --cached version.sh', 'add version.sh'],
    ['checkout --detach', 'checkout main'],
  ];
  for (const [change = '', undo = ''] of changes) {
    project.git(...change.split(' '));
    expect.soft(records.notCurrent(), change).toEqual(asking);
    project.git(...undo.split(' '));
    expect.soft(records.notCurrent(), undo).toEqual([]);
  }
  chmodSync(join(project.root, 'version.sh'), 0o755);
  expect(records.notCurrent()).toEqual(Object.keys(bodies).toSorted());
});

posixTest('recording changes nothing that a test can see', async () => {
  const print = (expression: string, options = '{}', flags = ''): string =>
    `String(cp.spawnSync(process.execPath, [${flags} '-p', "${expression}"], ${options}).stdout).trim()`;
  const bodies: Bodies = {
    exact: `assert.equal(String(cp.execFileSync('/usr/bin/env', { env: { A: '1' } })), 'A=1\\n');
      assert.equal((await util.promisify(cp.execFile)('/usr/bin/env', { env: {} })).stdout, '');`,
    permission: `const flag = process.version.startsWith('v20') ? '--experimental-permission' : '--permission';
      assert.equal(${print('1', '{}', 'flag,')}, '1');`,
    options: `assert.equal(${print('process.title', '{}', "'--env-file=options.env',")}, 'named');`,
    inherited: `assert.equal(${print('process.env.A', "{ env: Object.create({ ...process.env, A: 'a' }) }")}, 'a');
      assert.throws(() => cp.spawnSync('ls', 'no list'), { code: 'ERR_INVALID_ARG_TYPE' });`,
    spies: `const calls = []; const spy = (owner, name) => { const real = owner[name]; owner[name] = (...args) => (calls.push(name), real(...args)); };
      spy(fs, 'openSync'); spy(fs, 'readSync'); spy(process, 'cwd'); fs.readFileSync('options.env', 'utf8');
      assert.deepEqual(calls, []);`,
    status: `const status = fs.statSync('options.env'); assert.deepEqual(status, fs.statSync('options.env'));
      assert.equal(structuredClone(status).mode, status.mode); assert.match(util.inspect(status), /^Stats {[^]*mode: \\d/);`,
    thread: `const code = "require('worker_threads').parentPort.postMessage(process.execArgv)";
      const thread = new threads.Worker(code, { eval: true, env: threads.SHARE_ENV, workerData: { env: process.env } });
      assert.deepEqual(await new Promise((done) => thread.on('message', done)), process.execArgv);`,
    formatter: `const before = Error.prepareStackTrace; Error.prepareStackTrace = () => 'own';
      assert.equal(new Error().stack, 'own'); Error.prepareStackTrace = before; assert.match(new Error('a').stack, /^Error: a\\n +at /);`,
  };
  const project = projectOf('node:test', { 'options.env': 'NODE_OPTIONS=--title=named' }, bodies);
  const records = await recordsOf(project, Object.keys(bodies));
  expect(failures(records)).toEqual({});
  // A child that is given no preload may have read any file.
  expect(records.notCurrentAfter({ 'notes.md': '' })).toEqual(['exact', 'options', 'permission']);
});
