import { describe, expect, test } from 'vitest';
import type { RunFacts } from '../../src/model/facts.ts';
import {
  byTest,
  named,
  outcomeIn,
  outcomesOf,
  PATIENT,
  rowsOf,
  runUntilHung,
  statesOf,
} from '../support/facts.ts';
import { probe, sessionOn, source, valued } from '../support/session.ts';
import { NODE_TEST, targetOf } from '../support/subjects.ts';

const MAJOR = Number.parseInt(process.versions.node, 10);
const WITH_PACKAGES = { ...NODE_TEST, install: 'tsx' as const };
const variant = valued(2);
const plain = { update: false };
const script = (line: string): object => ({ 'package.json': { type: 'module', scripts: { test: line } } });
const reachOf = (run: RunFacts): Record<string, number[]> =>
  byTest(run, ({ reached }) => reached.toSorted((a, b) => a - b));

test('reads subtests, plans, callbacks and assertion libraries as node --test has them', async () => {
  const { project, run } = sessionOn(WITH_PACKAGES, {
    kinds: `import { tspl } from '@matteo.collina/tspl'; import { expect } from 'chai';
test('parent', async (t) => { await t.test('good', () => {}); await t.test('bad', check); await t.test('good', () => {}); });
test('crashing parent', (t) => t.test('child', () => { crash(); }));
test('plan', (t) => { t.plan(value); t.assert.ok(true); });
test('timer', (t, done) => { setTimeout(() => { check(); done(); }); });
test('floating', (t, done) => { Promise.resolve().then(check).then(done); });
test('uncaught', (t, done) => { setTimeout(() => { crash(); done(); }); });
test('done', (t, done) => { done(value === 1 ? undefined : new Error('no')); });
test('rejects', () => assert.rejects(async () => { if (value === 1) throw new Error('yes'); }));
test('todo', { todo: true }, check);
test('skips itself', (t) => { t.skip(); });
test('mocked clock', (t) => { t.mock.timers.enable(); check(); });
test('chai', () => { expect(value).to.equal(1); });
test('tspl', (t) => { const planned = tspl(t, { plan: 2 }); planned.equal(value, 1); planned.ok(true); });
test('tspl count', (t) => { tspl(t, { plan: value }).ok(true); });
describe('slow', { timeout: value === 1 ? Infinity : 50 }, () => {
  test('first', () => new Promise((done) => setTimeout(done, value === 1 ? 0 : 300)));
  test('second', () => {});
});
describe('broken', () => { test('inner', () => {}); invariant(); });`,
  });
  const [control, kinds] = await Promise.all([run('kinds', { lines: true }), run('kinds', { variant })]);
  expect(new Set(Object.values(outcomesOf(control)))).toEqual(new Set(['passed', 'skipped']));
  expect(byTest(control, ({ line }) => line)).toMatchObject({ 'parent > bad': 3, plan: 5 });
  expect(outcomesOf(kinds)).toEqual({
    parent: 'assertion',
    'parent > good': 'passed',
    'parent > bad': 'assertion',
    'parent > good #2': 'passed',
    'crashing parent': 'exception',
    'crashing parent > child': 'exception',
    plan: 'assertion',
    timer: 'assertion',
    floating: 'assertion',
    uncaught: 'exception',
    done: 'exception',
    rejects: 'assertion',
    todo: 'skipped',
    'skips itself': 'skipped',
    'mocked clock': 'assertion',
    chai: 'assertion',
    tspl: 'assertion',
    'tspl count': 'assertion',
    'slow > first': 'timeout',
    'slow > second': 'unknown',
    'broken > inner': 'hook-failed',
  });
  expect(byTest(kinds, ({ errors }) => errors[0])['timer']).toMatchObject({ expected: '1', actual: '2' });

  project.write({ 'src/value.js': source(2) });
  expect(rowsOf(kinds.tests)).toEqual(rowsOf(await NODE_TEST.plainRun(project)));
});

test('credits no probe to a sibling, be it a subtest or concurrent, and a late import to all', async () => {
  const parts = (mark: typeof probe): string =>
    [1, 2, 3, 4, 5].map((at) => `export const p${at} = () => { ${mark(at)}; };`).join('\n');
  const { run } = sessionOn(
    NODE_TEST,
    {
      reach: `import { p1, p2, p3, p4, p5 } from '../src/parts.js';
const pause = (ms) => new Promise((done) => setTimeout(done, ms));
test('parent', async (t) => { p1(); await t.test('one', () => { p2(); }); await t.test('two', () => {}); p3(); });
describe('side by side', { concurrency: true }, () => {
  test('a', async () => { await pause(5); p4(); await pause(20); });
  test('b', async () => { await pause(10); p5(); });
});
test('imports', () => import('../src/late.js'));
test('uses', () => {});`,
    },
    { 'src/parts.js': parts(() => ''), 'src/late.js': '' },
  );
  const probed = [
    { file: 'src/parts.js', text: parts(probe) },
    { file: 'src/late.js', text: probe(6) },
  ];
  expect(reachOf(await run('reach', { variant: probed }))).toEqual({
    parent: [1, 2, 3],
    'parent > one': [1, 2],
    'parent > two': [1],
    'side by side > a': [4],
    'side by side > b': [5],
    imports: [6],
    uses: [6],
  });
  expect(
    statesOf(await run('reach', { upTo: named('parent > one'), skip: [named('parent > two')] })),
  ).toEqual({
    parent: 'passed',
    'parent > one': 'passed',
    'parent > two': 'skipped',
    'side by side > a': 'skipped',
    'side by side > b': 'skipped',
    imports: 'skipped',
    uses: 'skipped',
  });
});

test('takes no early or missing exit for a pass', async () => {
  const { run } = sessionOn(NODE_TEST, {
    pending: `test('waits', () => new Promise(() => {})); test('after', () => {});`,
    early: `process.exit(0); test('never', () => {});`,
    code: `test('passes', () => { process.exitCode = 3; });`,
    listener: `process.on('exit', check); test('passes', () => {});`,
    awaits: `await test('passes', () => {}); await new Promise(() => {});`,
    late: `await test('first', () => {}); await new Promise((done) => setTimeout(done, 100)); test('second', check);`,
    leaks: `test('passes', () => { if (value !== 1) setInterval(() => {}, 1000); });`,
    open: `test('fails', () => { const timer = setInterval(() => {}, 1000); check(); clearInterval(timer); });`,
  });
  const limit = { stepMs: 2_000, honourTimeouts: true };
  const [leaks, pending, early, code, listener, late, open, tidy] = await Promise.all([
    run('leaks', { variant }),
    runUntilHung(
      (stepMs) => run('pending', { limit: { ...limit, stepMs } }),
      ({ ending }) => 'step' in ending && ending.step === 'body',
    ),
    run('early'),
    run('code'),
    run('listener', { variant }),
    run('late', { variant }),
    run('open', { variant }),
    run('leaks'),
  ]);
  expect(pending.ending).toEqual({ kind: 'hung', step: 'body' });
  expect(outcomesOf(pending)).toEqual({ waits: 'timeout', after: 'stalled' });
  expect(early.ending.kind).toBe('crashed');
  expect([code, listener].map(outcomesOf)).toEqual([{ passes: 'unhandled' }, { passes: 'unhandled' }]);
  expect(outcomesOf(await run('awaits'))).toEqual({ passes: 'unhandled' });
  expect(outcomesOf(late)).toEqual({ first: 'passed', second: 'assertion' });
  expect(outcomeIn(leaks, named('passes'), tidy.tests[0])).toBe('unknown');
  expect(outcomeIn(leaks, named('passes'), leaks.tests[0])).toBe('passed');
  expect([open.ending.kind, outcomesOf(open)]).toEqual(['finished', { fails: 'assertion' }]);
  expect((await run('leaks', { variant, plain, limit })).ending.kind).toBe('hung');
});

test('takes a script that asserts for a test, and a helper for none', async () => {
  const { engine } = sessionOn(
    NODE_TEST,
    {},
    {
      'test/script.js': `import assert from 'node:assert'; import { value } from '../src/value.js'; assert.equal(value, 1);`,
      'test/helper.js': `import assert from 'node:assert';\nexport const holds = (value) => assert.ok(value);`,
    },
  );
  const [asserting, helper] = await Promise.all([
    targetOf(engine, 'test/script.js'),
    targetOf(engine, 'test/helper.js'),
  ]);
  const request = { variant: [], limit: PATIENT };
  expect(outcomesOf(await engine.run(asserting, request))).toEqual({ 'test/script.js': 'passed' });
  expect(outcomesOf(await engine.run(asserting, { ...request, variant }))).toEqual({
    'test/script.js': 'assertion',
  });
  expect(await engine.run(asserting, { ...request, variant, plain })).toMatchObject({
    tests: [],
    errors: [{ phase: 'load' }],
  });
  expect(await engine.run(helper, request)).toMatchObject({
    ending: { kind: 'finished' },
    tests: [],
    errors: [],
  });
});

test("applies the script's variables and options, and shows the test nothing of Redproof", async () => {
  const { run } = sessionOn(
    NODE_TEST,
    {
      given: `import { fork } from 'node:child_process'; import { once } from 'node:events';
test('sees', async () => {
  assert.deepEqual([process.env.SHOP, process.env.RATE, globalThis.ready, typeof gc], ['open', '7', true, 'function']);
  assert.deepEqual([process.send, process.execArgv[0], process.env.NODE_OPTIONS], [undefined, '--expose-gc', undefined]);
  assert.deepEqual(await once(fork('bin/child.cjs'), 'exit'), [0, null]);
  console.log('said');
  setInterval(() => {}, 1000);
});
test('unwanted', () => { assert.fail(); });`,
    },
    {
      ...script(
        'SHOP=open node --expose-gc --env-file=.env --import ./ready.js --test --test-force-exit --test-name-pattern sees --test-reporter=dot',
      ),
      '.env': 'RATE=7',
      'ready.js': 'globalThis.ready = true;',
      'bin/child.cjs': '',
    },
  );
  const facts = await run('given', { plain });
  expect(facts).toMatchObject({
    ending: { kind: 'finished' },
    errors: [],
    setupFiles: ['ready.js'],
    output: 'said\n',
  });
  expect(statesOf(facts)).toEqual({ sees: 'passed', unwanted: 'skipped' });
  expect(facts.inputs.elsewhere).toEqual(expect.arrayContaining(['.env', 'bin/child.cjs']));
});

describe.each([
  ['tsx', 'tsx --test test/*.ts', true, 'module'],
  ['tsx in CommonJS', 'node --import tsx --test test/*.ts', true, 'commonjs'],
  ['type stripping', 'node --experimental-strip-types --test', MAJOR >= 22, 'module'],
])('TypeScript through %s', (_title, line, usable, type) => {
  test.skipIf(!usable)('is mutated in memory, and recorded by function', async () => {
    const fee = (price: number): string =>
      `export function fee(): number {\n  return ${price};\n}\nexport function unused(): void {}\n`;
    const { engine } = sessionOn(
      WITH_PACKAGES,
      {},
      {
        'package.json': { type, scripts: { test: line } },
        'src/fee.ts': fee(5),
        'test/fee.ts': `import assert from 'node:assert';\nimport { test } from 'node:test';\nimport { fee } from '../src/fee.ts';\n
test('fee', (): void => {\n  assert.equal(fee(), 5);\n});`,
      },
      true,
    );
    const target = await targetOf(engine, 'test/fee.ts');
    const control = await engine.run(target, { variant: [], lines: true, limit: PATIENT });
    const mutated = await engine.run(target, {
      variant: [{ file: 'src/fee.ts', text: fee(6) }],
      limit: PATIENT,
    });
    expect(control.tests).toMatchObject([{ state: 'passed', line: 5 }]);
    expect(control.inputs.observations.filter(({ kind }) => kind === 'functions')).toMatchObject([
      { indexes: [0] },
    ]);
    expect(outcomesOf(mutated)).toEqual({ fee: 'assertion' });
    expect(mutated).toMatchObject({ applied: ['src/fee.ts'], inputs: { commands: [], elsewhere: [] } });
    expect(mutated.inputs.files).not.toContain('src/fee.ts');
    expect(mutated.inputs.observations.filter(({ kind }) => kind === 'variables')).toEqual([]);
  });
});

test('chooses the files that node --test would', async () => {
  const names =
    `test.js test-a.cjs a.test.mjs a-test.js a_test.js a.spec.js attest.js a.test.ts lib/test/deep/any.js
    tests/any.js .hidden/a.test.js node_modules/p/a.test.js (odd)/a.test.js`.split(/\s+/);
  const failing = Object.fromEntries(names.map((name) => [name, 'process.exitCode = 1;']));
  const { project, engine } = sessionOn(NODE_TEST, {}, failing);
  const { session } = await targetOf(engine, 'test.js');
  const collected = (await NODE_TEST.plainRun(project)).map(({ file }) => file);
  expect(session.testFiles.map(({ file }) => file)).toEqual(collected.toSorted());
});

test.each([
  [script('node --test spec/*.js "lib/**/*.check.js"'), ['lib/deep/b.check.js', 'spec/a.js']],
  [script('node --test ./spec/a.js'), ['spec/a.js']],
  [script('borp --timeout 500 -r spec -i spec/a.js -p "{spec,lib/deep}/*.js"'), ['lib/deep/b.check.js']],
  [{ 'redproof.json': { workspaces: { '.': { tests: ['spec/**'] } } } }, ['spec/a.js']],
])('keeps to the files that %j names', async (config, expected) => {
  const { engine } = sessionOn(
    NODE_TEST,
    { other: '' },
    { ...config, 'spec/a.js': '', 'lib/deep/b.check.js': '' },
  );
  const { session } = await targetOf(engine, expected[0] ?? '');
  expect(session.testFiles.map(({ file }) => file)).toEqual(expected);
});
