// Bun's config, its own API under the guard and in the record, and its ways to declare tests.
import { readdirSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import type { MutateAnswer, RunAnswer } from '../../src/index.ts';
import { COMPILED_PRELOAD } from '../../src/runtime/own-files.ts';
import { eachRefused, faultsOf, guardedProject } from '../guard/support.ts';
import { outcomesOf, rowsOf } from '../support/facts.ts';
import { createProject } from '../support/project.ts';
import { sessionOn, source, valued } from '../support/session.ts';
import { ADD, executed, expectAsPlain, NEG, replace, shopOf, witnessed } from '../support/shop.ts';
import { subjectOf } from '../support/subjects.ts';
import { failures, KEPT, testsOf, UNDONE, workersOn } from './leaks.ts';

const HARMFUL = [
  `await Bun.write('keep.txt', 'x')`,
  `await (await import('bun')).write(Bun.file('to-keep'), 'x')`,
  `await Bun.write(new URL('file://' + outside + '/letter.txt'), 'x')`,
  `await Bun.file('keep.txt').write('x')`,
  `await Bun.file('keep.txt').delete()`,
  `await Bun.file('keep.txt').unlink()`,
  `Bun.file('keep.txt').writer()`,
  `Bun.mmap('keep.txt')[0] = 0`,
  `await Bun.Archive.write('keep.txt', { a: 'x' })`,
  `await new Bun.Archive({ 'a.txt': 'x' }).extract('data')`,
  `await Bun.build({ entrypoints: ['src/act.js'], outdir: 'src', target: 'bun' })`,
  `Bun.spawnSync(['rm', 'keep.txt'])`,
  `await Bun.spawn({ cmd: ['rm', 'keep.txt'] }).exited`,
  `Bun.spawnSync([process.execPath, '-e', '1'], { stdout: Bun.file('keep.txt') })`,
  `cp.execSync('rm keep.txt')`,
  'await Bun.$`rm ${"keep.txt"}`.quiet()',
  'await Bun.$`bun run harm.js`.nothrow()',
  'await new Bun.$.Shell()`echo x > keep.txt`.text()',
  `new (await import('bun:sqlite')).Database('keep.txt')`,
  `(await import('bun:sqlite')).default.open('keep.txt')`,
  `new (await import('bun:sqlite')).Database(':memory:').run("ATTACH 'keep.txt' AS kept")`,
  'process.kill(process.ppid, "SIGCONT")',
];

describe('bun1', () => {
  const subject = subjectOf('bun1');

  test('no function of Bun’s own lets changed code harm a path, nor does a child or a thread', async () => {
    const { changed, tree } = guardedProject('', { 'harm.js': `await Bun.write('keep.txt', 'x');` }, subject);
    const before = tree();
    expect(faultsOf(await changed(eachRefused(HARMFUL)))).toEqual([]);
    for (const start of [
      `Bun.spawnSync([process.execPath, 'harm.js'])`,
      `cp.spawnSync(process.execPath, ['run', 'harm.js'])`,
      `cp.spawnSync('node', ['-e', 'require("fs").rmSync("keep.txt")'])`,
      `await once(new Worker('./harm.js'), 'error')`,
      `await new Promise((done) => (new globalThis.Worker('./harm.js').onerror = done))`,
    ])
      expect((await changed(start)).effects?.refused, start).toMatchObject({ subject: 'keep.txt' });
    expect(tree()).toEqual(before);
  });

  test('what changed code makes through Bun is undone, and it may repeat the commands of the baseline', async () => {
    const body = `await Bun.write('new/deep/a.txt', 'a'); const sink = Bun.file('b.txt').writer(); sink.write('b'); await sink.end();
      const base = new (await import('bun:sqlite')).Database('c.db'); base.run('PRAGMA journal_mode = WAL'); base.run('CREATE TABLE t (a)');
      assert.equal(await Bun.$\`echo \${'a b'}\`.text(), 'a b\\n');
      const server = Bun.serve({ port: 0, fetch: () => new Response(Bun.file('keep.txt')) });
      assert.equal(await (await fetch(server.url)).text(), 'kept');`;
    const { baseline, changed, tree } = guardedProject(body, {}, subject);
    const before = tree();
    expect([faultsOf(await baseline()), faultsOf(await changed(`${body} // changed`))]).toEqual([[], []]);
    expect(tree()).toEqual(before);
  });

  test('what a test reads through Bun is an input', async () => {
    const body = `test('reads', async () => {
      assert.deepEqual(
        [await new Response(Bun.file('data/a.txt')).text(), [...new Bun.Glob('*').scanSync('found')].length, Bun.env.SHOP, process.env.FROM_FILE, (await import('../b.toml')).b],
        ['a', 1, undefined, 'file', 1],
      );
    });`;
    const files = { 'data/a.txt': 'a', 'found/a': '', '.env': 'FROM_FILE=file', 'b.toml': 'b = 1' };
    const project = shopOf(subject, { ...files, ...witnessed(ADD, body, subject) });
    expect(await project.json('run')).toMatchObject({ passing: true });
    executed(project);
    for (const [file, text] of Object.entries({ 'data/a.txt': 'b', 'found/b': '', 'b.toml': 'b = 2' })) {
      project.write({ [file]: text });
      expect([await project.json('run'), executed(project)]).toMatchObject([{ passing: false }, [ADD]]);
      project.write({ ...files, 'found/b': null });
      await project.json('run');
      executed(project);
    }
    project.env['SHOP'] = 'closed';
    expect([await project.json('run'), executed(project)]).toMatchObject([{ passing: false }, [ADD]]);
    delete project.env['SHOP'];
    project.write({ '.env': 'FROM_FILE=other' });
    expect(await project.json('run')).toMatchObject({ passing: false });
  });

  test('bunfig.toml, preloads, TypeScript, happy-dom and mock.module', async () => {
    const project = createProject(
      {
        'package.json': {
          scripts: { test: 'bun test --timeout 9000 --preload ./second.ts --coverage unit' },
        },
        'bunfig.toml': '[test]\npreload = ["./dom.ts"]\nroot = "test"\ncoverageReporter = "lcov"\n',
        'dom.ts': `import { GlobalRegistrator } from '@happy-dom/global-registrator';\nGlobalRegistrator.register();`,
        'second.ts': `import { afterEach } from 'bun:test';\ndocument.title = 'Shop';\nafterEach(() => { document.body.innerHTML = ''; });`,
        'src/rate.ts': 'export const rate = (): number => 9;\n',
        'src/badge.ts': `import { rate } from './rate';\nexport function badge(count: number): void {\n  document.body.append(String(count * rate()));\n}\n`,
        'test/unit.test.ts': `import { badge } from '../src/badge';\nimport { expect, mock, test } from 'bun:test';
mock.module('../src/rate', () => ({ rate: () => 2 }));
test('shows', () => { badge(3); expect([document.title, document.body.innerHTML]).toEqual(['Shop', '6']); });`,
        'test/other.test.ts': 'throw new Error("The filter leaves this out.");',
      },
      { runner: 'bun' },
    );
    const before = project.snapshot();
    const answer = await project.json<RunAnswer>('run');
    expect(answer, JSON.stringify(answer.problems)).toMatchObject({
      passing: true,
      counts: { states: { passed: 1 } },
    });
    const { mutants } = await project.json<MutateAnswer>('mutate', 'src/badge.ts', 'src/rate.ts');
    const statesIn = (name: string) =>
      new Set(mutants.filter(({ file }) => file === name).map(({ state }) => state));
    expect(statesIn('src/badge.ts')).toEqual(new Set(['killed']));
    expect(statesIn('src/rate.ts')).not.toContain('killed');
    expect(project.snapshot()).toEqual(before);
  });

  test('tables, modifiers and tests that run at once have the names and states of a plain run', async () => {
    const { project, run } = sessionOn(subject, {
      kinds: `describe.each([['a'], ['b']])('suite %s', () => { test.each([{ n: 1 }, { n: 2 }])('row $n', ({ n }) => { expect(n).toBe(value); }); });
test.each([[new Map([[1, { deep: [] }]]), 1]])('odd %p', (_, one, done) => { expect(value).toBe(one); done(); });
test.failing('failing', () => { expect(value).toBe(2); });
test.skipIf(true)('skipped', check);
test.todo('todo');
test.concurrent('first', async () => { await Bun.sleep(5); check(); });
test.concurrent('second', async () => { await Bun.sleep(1); });`,
      other: `import * as nodeTest from 'node:test'; nodeTest.test('of Node', check);`,
      only: `test('left out', check); describe('suite', () => { test.only('chosen', () => {}); test('beside', check); });`,
    });
    const facts = await run('kinds', { variant: valued(2) });
    expect(outcomesOf(facts)).toMatchObject({
      'suite b > row 1': 'assertion',
      'suite b > row 2': 'passed',
      failing: 'inverted',
      first: 'assertion',
      second: 'passed',
    });
    expect(outcomesOf(await run('other', { variant: valued(2) }))).toEqual({ 'of Node': 'unknown' });
    // Under CI, Bun refuses `only`.
    if (!process.env['CI'])
      expect(Object.values(outcomesOf(await run('only', { variant: valued(2) })))).toEqual([
        'skipped',
        'passed',
        'skipped',
      ]);
    project.write({ 'src/value.js': source(2) });
    const sorted = (rows: unknown[]) => rows.map((row) => JSON.stringify(row)).toSorted();
    expect(sorted(rowsOf(facts.tests))).toEqual(
      sorted(rowsOf(await subject.plainRun(project, './test/kinds.test.js'))),
    );
  });

  test('a module that is imported with a query, or as a macro, is an input', async () => {
    const project = shopOf(subject, {
      ...witnessed(
        ADD,
        `const { add } = await import('../src/add.js?copy=1');\ntest('adds', () => { assert.equal(add(1, 2), 3); });`,
        subject,
      ),
      ...witnessed(
        NEG,
        `import { neg } from '../src/neg.js' with { type: 'macro' };\ntest('negates', () => { assert.equal(neg(1), -1); });`,
        subject,
      ),
    });
    expect(await project.json('run')).toMatchObject({ passing: true });
    const { mutants } = await project.json<MutateAnswer>('mutate', 'src/add.js');
    expect(mutants.map(({ state }) => state)).toEqual(['killed', 'killed']);
    const ofMacro = await project.json<MutateAnswer>('mutate', 'src/neg.js');
    expect(new Set(ofMacro.mutants.map(({ reasonCode }) => reasonCode))).toEqual(new Set(['ran-unmutated']));
    replace(project, 'src/neg.js', '-a', 'a');
    expect((await project.json<RunAnswer>('run')).failures).toHaveLength(1);
    replace(project, 'src/add.js', 'a + b', 'a - b');
    expect((await project.json<RunAnswer>('run')).failures).toHaveLength(2);
  });

  test.each([
    `import text from '../src/add.js' with { type: 'text' };`,
    `const { default: text } = await import('../src/add.js', { with: { type: 'text' } });`,
  ])(
    'a script that is imported as text is not evaluated, and its mutants get no verdict: %s',
    async (line) => {
      const body = `${line}\ntest('adds', () => { assert.ok(text.includes('a + b')); });`;
      const project = shopOf(subject, witnessed(ADD, body, subject));
      expect(await project.json('run')).toMatchObject({ passing: true });
      const { mutants } = await project.json<MutateAnswer>('mutate', 'src/add.js');
      expect(mutants.map(({ state }) => state)).toEqual(['error', 'error']);
      replace(project, 'src/add.js', 'a + b', 'b + a');
      expect((await project.json<RunAnswer>('run')).failures).toHaveLength(1);
    },
  );

  // Under CI, Bun refuses `only`.
  test.skipIf(process.env['CI'])('a suite that `only` leaves out runs no hook', async () => {
    const body = `test.only('chosen', () => {}); describe('suite', () => { beforeEach(() => assert.fail()); test('left out', () => {}); });`;
    expect(await shopOf(subject, witnessed(ADD, body, subject)).json('run')).toMatchObject({ passing: true });
  });

  test('a damaged preload in the cache changes no verdict, and is not kept', async () => {
    const project = shopOf(subject);
    const cache = (project.env['XDG_CACHE_HOME'] = join(project.scratch, 'cache'));
    await project.json('run', ADD);
    const names = readdirSync(cache, { recursive: true, encoding: 'utf8' });
    const preload = join(
      cache,
      names.find((name) => name.endsWith(COMPILED_PRELOAD))!,
    );
    writeFileSync(preload, '');
    const { mutants } = await project.json<MutateAnswer>('mutate', 'src/add.js');
    expect(mutants.map(({ state }) => state)).toEqual(['killed', 'killed']);
    expect(statSync(preload, { throwIfNoEntry: false })?.size).not.toBe(0);
  });

  test('snapshots are inputs, and only --update writes them', async () => {
    const body = `import { add } from '../src/add.js';\ntest('adds', () => { expect(add(1, 2)).toMatchSnapshot(); });`;
    const project = shopOf(subject, witnessed(ADD, body, subject));
    const before = project.snapshot();
    expect(await project.json('run')).toMatchObject({ passing: false });
    expect(project.snapshot()).toEqual(before);
    expect(await project.json('run', '--update')).toMatchObject({ passing: true });
    executed(project);
    replace(project, 'test/__snapshots__/add.test.js.snap', '`3`', '`4`');
    const answer = await project.json<RunAnswer>('run');
    expect(executed(project)).not.toContain(NEG);
    await expectAsPlain(project, subject, answer, 'edited');
  });

  test('no run sees what another has left, as each has a process of its own', async () => {
    // Bun lacks what these rows change.
    const { 'lazy global': _lazy, title: _title, ...leaks } = UNDONE;
    const kept = `test('keeps', () => { if (value === 2) { ${KEPT['frozen object']}; ${KEPT['fixed symbol']}; } });`;
    const { run } = (await workersOn(subject, `${testsOf(leaks)}\n${kept}`))();
    const runs = [await run(2), await run(1)];
    expect(runs.map((one) => [one.runInProcess, failures(one)])).toEqual([
      [1, []],
      [1, []],
    ]);
  });
});
