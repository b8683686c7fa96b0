// Mocha's options, loaders and warm process, each against what the plain runner says.
import { describe, expect, test } from 'vitest';
import type { MutateAnswer, RunAnswer } from '../../src/index.ts';
import type { Files } from '../support/folder.ts';
import { createProject } from '../support/project.ts';
import { expectAsPlain, replace } from '../support/shop.ts';
import { subjectOf } from '../support/subjects.ts';
import { cleanRuns, failures, KEPT, summaryOf, testsOf, UNDONE, workersOn } from './leaks.ts';

const FEE = 'exports.fee = function (n) {\n  return n * 2;\n};\n';
const TYPED_FEE = 'export function fee(n: number): number {\n  return n * 2;\n}\n';
const TYPED_TEST = `import { fee } from '../src/fee';\ndeclare const it: (title: string, body: () => void) => void;
it('doubles', () => { if (fee(3) !== 6) throw new Error('wrong'); });`;
const NEEDS = `const assert = require('node:assert'); const { fee } = require('../src/fee.js');`;

/** Each has a `fee` that its tests check, and the words after `mocha`. */
const SETUPS: Record<string, [args: string[], files: Files]> = {
  'a config, root hooks and global fixtures': [
    [],
    {
      '.mocharc.cjs': `process.env.THREE = '3'; module.exports = { require: ['./hooks.js'], spec: 'spec', recursive: true, ignore: 'spec/not.js' };`,
      'hooks.js': `exports.mochaGlobalSetup = async () => { globalThis.ready = 1; }; exports.mochaHooks = { beforeEach() { this.six = 6; } };`,
      'spec/deep/fee.js': `${NEEDS.replace('..', '../..')} it('doubles', function () { assert.equal(fee(process.env.THREE * ready), this.six); });`,
      'spec/not.js': 'throw new Error("ignored");',
    },
  ],
  'the manifest, should, the tdd interface and a callback': [
    [],
    {
      'package.json': {
        scripts: { test: 'nyc --reporter=text mocha' },
        mocha: { ui: 'tdd', require: 'should' },
      },
      'test/fee.js': `${NEEDS} suite('fee', () => { test('doubles', (done) => { setImmediate(() => { fee(3).should.equal(6); done(); }); }); });`,
    },
  ],
  '--file, --grep, --exit and a helper among the tests': [
    ['--file', 'first.js', '--grep', 'fee', '--exit'],
    {
      'first.js': 'before(() => { globalThis.three = 3; setInterval(() => {}, 1000); });',
      'test/_setup.js': 'globalThis.six = 6;',
      'test/fee.js': `${NEEDS} const { it } = require('mocha'); it('fee', () => assert.equal(fee(three), six)); it('other', () => assert.fail());`,
    },
  ],
  '--parallel and the exports interface': [
    ['--parallel', '--ui', 'exports'],
    {
      'test/fee.js': `${NEEDS} module.exports = { fee: { doubles() { assert.equal(fee(3), 6); } } };`,
      'test/other.js': 'module.exports = { other() {} };',
    },
  ],
  '--delay': [
    ['--delay'],
    {
      'test/fee.js': `${NEEDS} setTimeout(() => { it('doubles', () => assert.equal(fee(3), 6)); run(); }, 20);`,
    },
  ],
  'chai in an ES module': [
    [],
    {
      'test/fee.mjs': `import { expect } from 'chai'; import { fee } from '../src/fee.js'; await 0; it('doubles', () => { expect(fee(3)).to.equal(6); });`,
    },
  ],
  tsx: [
    ['--import=tsx', 'test/*.ts'],
    {
      'package.json': { type: 'module', scripts: { test: 'mocha --import=tsx "test/*.ts"' } },
      'src/fee.js': null,
      'src/fee.ts': TYPED_FEE,
      'test/fee.ts': TYPED_TEST,
    },
  ],
  'ts-node, which checks types': [
    ['-r', 'ts-node/register', '--extension', 'ts'],
    {
      'tsconfig.json': { compilerOptions: { module: 'commonjs', lib: ['es5'], types: [] } },
      'src/fee.js': null,
      'src/fee.ts': TYPED_FEE,
      'test/fee.ts': TYPED_TEST,
    },
  ],
};

/** Without `--exit`, a timer that is left keeps Mocha from ending. */
const EXITS = { '.mocharc.json': { exit: true } };

describe('mocha12', () => {
  const subject = subjectOf('mocha12');

  test.for(Object.entries(SETUPS))('with %s', async ([, [args, files]]) => {
    const manifest = { scripts: { test: ['mocha', ...args].join(' ') } };
    const project = createProject(
      { 'package.json': manifest, 'src/fee.js': FEE, ...files },
      { runner: 'mocha12' },
    );
    const source = 'src/fee.ts' in files ? 'src/fee.ts' : 'src/fee.js';
    const passed = await project.json<RunAnswer>('run');
    expect(passed, JSON.stringify(passed.problems)).toMatchObject({ passing: true });
    const { mutants } = await project.json<MutateAnswer>('mutate', source);
    expect(mutants.map(({ state }) => state)).toEqual(['killed', 'killed']);
    replace(project, source, 'n * 2', 'n * 3');
    // In parallel mode, a reporter sees no tree of tests.
    const plain = {
      ...subject,
      plainRun: () => subject.plainRun(project, ...args.filter((word) => word !== '--parallel')),
    };
    const failed = await project.json<RunAnswer>('run');
    expect(failed.failures).toHaveLength(1);
    await expectAsPlain(project, plain, failed, 'after the edit');
  });

  test('a root hook and `only` in one test file apply to the mutants that another file reaches', async () => {
    const states = async (other: string, body: string) => {
      const files = {
        'package.json': { scripts: { test: 'mocha' } },
        'src/fee.js': FEE,
        'test/a.js': `${NEEDS}\n${other}`,
        'test/b.js': `${NEEDS} it('doubles', () => { ${body} });`,
      };
      const project = createProject(files, { runner: 'mocha12' });
      return (await project.json<MutateAnswer>('mutate', 'src/fee.js')).mutants.map(({ state }) => state);
    };
    const hook = `afterEach(() => assert.equal(assert.seen, 6));\nit('other', () => { assert.seen = 6; });`;
    expect(await states(hook, 'assert.seen = fee(3);')).toEqual(['killed', 'killed']);
    const only = `it.only('other', () => {});`;
    expect(await states(only, 'assert.equal(fee(3), 6);')).toEqual(['not-reached', 'not-reached']);
  });

  test('an option that Mocha rejects, and a Mocha that is missing, are named', async () => {
    const files = {
      'package.json': { scripts: { test: 'mocha --invert' } },
      'test/a.js': `it('a', () => {});`,
    };
    const answer = async (runner: 'mocha12' | null) =>
      (await createProject(files, { runner }).run('run', '--json')).stdout;
    expect(await answer('mocha12')).toContain('requires one of');
    expect(await answer(null)).toContain('the package mocha is not installed');
  });

  test('a run that leaves what cannot be undone does not call its process clean', async () => {
    const cases = Object.values(KEPT).map((leave, at) => `if (value === ${at + 2}) { ${leave}; }`);
    const { run } = (await workersOn(subject, `test('leaves', async () => { ${cases.join('\n')} });`))();
    const clean: string[] = [];
    for (const [at, name] of Object.keys(KEPT).entries()) {
      // After a run that was abandoned, the next one has a process of its own.
      await run(1);
      const facts = await run(at + 2);
      if (facts.leftClean || facts.runInProcess === 1) clean.push(name);
    }
    expect(clean).toEqual([]);
  });
});

describe.each(['mocha10', 'mocha12'].map(subjectOf))('$title', (subject) => {
  test('a run after one that left its process clean sees nothing of it', async () => {
    const ofMocha = {
      'class of Mocha': [
        "load('mocha').Suite.prototype.left = 1",
        "'left' in load('mocha').Suite.prototype",
      ] as [string, string],
    };
    const { run } = (await workersOn(subject, testsOf({ ...UNDONE, ...ofMocha }), EXITS))();
    const runs = [await run(1), await run(2), await run(1), await run(2), await run(1)];
    expect(runs.flatMap(failures)).toEqual([]);
    expect(summaryOf(runs)).toEqual(cleanRuns(5));
  });

  test('a test times out at once only if nothing can happen before its timeout', async () => {
    const waits = [
      'setTimeout(done, 30).unref()',
      'let left = 30; setInterval(() => --left === 0 && done(), 2).unref()',
      "AbortSignal.timeout(30).addEventListener('abort', () => done())",
      'Atomics.waitAsync(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 30).value.then(() => done())',
      "load('node:crypto').pbkdf2('a', 'b', 100_000, 8, 'sha1', done)",
      `const child = load('node:child_process').spawn(process.execPath, ['-e', '1'], { stdio: 'ignore' });
       child.on('exit', () => done()).unref()`,
    ];
    const cases = waits.map((wait, at) => `if (value === ${at + 3}) { ${wait}; }`);
    const body = `it('waits', function (done) {
      this.timeout(3_600_000);
      if (value === 1) done();
      ${cases.join('\n')}
    });`;
    const open = await workersOn(subject, body);
    const worker = open();
    const run = (value: number) => worker.run(value, { bail: { except: [] } });
    const [, stalled] = [await run(1), await run(2)];
    expect(summaryOf([stalled])).toEqual([
      [2, true, [expect.stringMatching(/^waits: Timeout of 3600000ms/)]],
    ]);
    for (const at of waits.keys()) {
      await run(1);
      const facts = await run(at + 3);
      expect([facts.runInProcess > 1, facts.tests[0]?.state], waits[at]).toEqual([true, 'passed']);
    }
  });

  test('a timeout takes its full time if the run goes on after it', async () => {
    const body = `const start = Date.now();
      it('red', function (done) { this.timeout(200); });
      it('later', () => assert.ok(Date.now() - start >= 190));`;
    const { run } = (await workersOn(subject, body))();
    const choice = { bail: { except: [{ name: ['red'], occurrence: 1 }] } };
    const [, { runInProcess, tests }] = [await run(1, choice), await run(1, choice)];
    expect([runInProcess, ...tests.map(({ state }) => state)]).toEqual([2, 'failed', 'passed']);
  });
});
