import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test, vi } from 'vitest';
import type { RunFacts } from '../../src/model/facts.ts';
import { isAlive } from '../../src/process/alive.ts';
import { RUNNERS } from '../../src/runners/registry.ts';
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
import { RECENT_SUBJECTS, subjectOf, SUBJECTS, targetOf } from '../support/subjects.ts';

test('a session follows an edit while a run is still loading modules', async () => {
  const names = Array.from({ length: 150 }, (_, at) => `m${at}`);
  const { project, engine, run } = sessionOn(subjectOf('vitest4'), {
    many: `const load = (name, at) => new Promise((done) => setTimeout(done, at)).then(() => import(\`../lib/\${name}.js\`));
test('loads', () => Promise.all(${JSON.stringify(names)}.map(load)), 60_000);`,
  });
  project.write(Object.fromEntries(names.map((name) => [`lib/${name}.js`, 'export {};'])));
  const { session } = await targetOf(engine, 'test/many.test.js');
  let facts: RunFacts | undefined;
  const running = run('many', {}).then((done) => (facts = done));
  const followed = new Set<boolean>();
  do followed.add(await session.refresh());
  while (facts === undefined);
  expect([statesOf(await running), [...followed]]).toEqual([{ loads: 'passed' }, [true]]);
});

test('every runner of the registry has a subject', () => {
  expect(new Set(RECENT_SUBJECTS.map(({ runner }) => runner))).toEqual(
    new Set(RUNNERS.map(({ name }) => name)),
  );
});

describe.each(SUBJECTS)('$title', (subject) => {
  test.skipIf(!subject.usable)('says which import is missing', async () => {
    // In one piece, the pragma would apply to this file.
    const pragma = subject.title === 'vitest4' ? ['// @vitest', 'environment jsdom'].join('-') : '';
    const { run } = sessionOn(subject, {
      lost: `${pragma}\nimport 'no-such-package';\ntest('test', () => {});`,
    });
    expect((await run('lost', {})).errors).toMatchObject([
      { phase: 'load', message: expect.stringContaining('no-such-package') },
    ]);
  });

  test.skipIf(!subject.usable)(
    'reads each outcome as the plain runner has it, and leaves no trace',
    async () => {
      // Mocha ignores a rejection that nothing handles.
      const strays = subject.runner === 'mocha' ? 'crash()' : `Promise.reject(new Error('stray'))`;
      const { project, engine, run } = sessionOn(subject, {
        kinds: `test('pass', () => {});
test.skip('skip', check);
test('assertion', check);
test('later assertion', async () => { await new Promise((done) => setTimeout(done, 1)); check(); });
test('invariant', () => { invariant(); });
test('exception', () => { crash(); });
test('string', () => { if (value !== 1) throw 'wrong'; });
${subject.timed('timeout', 'value === 1 ? 60_000 : 500', '() => new Promise((done) => setTimeout(done, value === 1 ? 0 : 700))')}
describe('each before', () => { beforeEach(check); test('test', () => {}); });
describe('each after', () => { afterEach(check); test('test', () => {}); });
describe('outer', () => { describe('inner', () => { test('twin', () => {}); test('twin', check); }); });`,
        hooks: `describe('before', () => { beforeAll(check); test('test', () => {}); });
describe('after', () => { afterAll(check); test('test', () => {}); });
describe('both', () => { afterEach(check); test('test', check); });`,
        load: `invariant(); test('test', () => {});`,
        stray: `test('leaks', () => { if (value !== 1) setTimeout(() => ${strays}, 5); });
test('waits', () => new Promise((done) => setTimeout(done, 50)));`,
      });
      const before = project.snapshot();
      const { session } = await targetOf(engine, 'test/kinds.test.js');
      expect(session.testFiles.map(({ file }) => file).toSorted()).toEqual(
        ['hooks', 'kinds', 'load', 'stray'].map((key) => `test/${key}.test.js`),
      );

      const variant = valued(2);
      const [control, kinds, hooks, load, stray] = await Promise.all([
        run('kinds', { lines: true }),
        run('kinds', { variant }),
        run('hooks', { variant }),
        run('load', { variant }),
        run('stray', { variant }),
      ]);
      expect(control).toMatchObject({
        ending: { kind: 'finished' },
        errors: [],
        applied: [],
        runInProcess: 1,
      });
      expect(new Set(Object.values(outcomesOf(control)))).toEqual(new Set(['passed', 'skipped']));
      expect(control.tests.map(({ line }) => line)).toEqual([2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 12]);
      expect(kinds).toMatchObject({ ending: { kind: 'finished' }, errors: [], applied: ['src/value.js'] });
      expect(outcomesOf(kinds)).toEqual({
        pass: 'passed',
        skip: 'skipped',
        assertion: 'assertion',
        'later assertion': 'assertion',
        invariant: 'exception',
        exception: 'exception',
        string: 'exception',
        timeout: 'timeout',
        'each before > test': 'hook-failed',
        'each after > test': 'hook-failed',
        'outer > inner > twin': 'passed',
        'outer > inner > twin #2': 'assertion',
      });
      expect(byTest(kinds, ({ errors }) => errors[0]?.frames[0])['exception']).toMatchObject({
        owner: 'project',
        file: 'src/value.js',
        line: 4,
      });
      expect(outcomeIn(kinds, named('nobody'))).toBe('missing');
      expect(Object.values(outcomesOf(hooks))).toEqual(['hook-failed', 'hook-failed', 'hook-failed']);
      expect(outcomeIn(load, named('test'))).toBe('load-failed');
      // A runner may blame the test that happens to be running.
      expect(Object.values(outcomesOf(stray)).join()).toMatch(/unhandled|exception/);
      expect(project.snapshot()).toEqual(before);

      project.write({ 'src/value.js': source(2) });
      expect(rowsOf(kinds.tests)).toEqual(rowsOf(await subject.plainRun(project, 'test/kinds.test.js')));
    },
  );

  test.skipIf(!subject.usable)(
    'credits reach to the right test, runs only what is asked, and records inputs',
    async () => {
      const functions = (mark: (index: number) => string): string =>
        `${mark(0)};\n${['a', 'b', 'c', 'd'].map((name, at) => `export const ${name} = () => { ${mark(at + 1)}; };`).join('\n')}`;
      const { engine, run } = sessionOn(
        subject,
        {
          reach: `import { a, b, c, d } from '../src/parts.js';
test('first', () => { a(); });
describe('suite', () => { beforeAll(() => { b(); }); beforeEach(() => { c(); }); test('inner', () => {}); });
describe('two', () => { test('twin', async () => { await new Promise((done) => setTimeout(done, 1)); d(); });
test('twin', () => {}); });
describe('last', () => { beforeAll(() => { throw new Error('must not run'); }); test('inner', () => {}); });`,
          inputs: `import { execFileSync } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';
test('reads', () => { readFileSync('data/rate.txt'); existsSync('data/none.txt'); });
test('spawns', () => { execFileSync(process.execPath, ['bin/say.cjs']); });`,
        },
        {
          'src/parts.js': functions(() => ''),
          'src/unused.js': 'export const unused = 1;',
          'data/rate.txt': '7',
          'bin/say.cjs': `require('./word.cjs');`,
          'bin/word.cjs': '',
        },
      );
      const variant = [
        { file: 'src/parts.js', text: functions(probe) },
        { file: 'src/unused.js', text: 'export const unused = 2;' },
      ];
      const target = await targetOf(engine, 'test/reach.test.js');
      const worker = target.session.worker();
      const request = { file: target.file, limit: PATIENT };
      const probed = await worker.run({ ...request, variant, upTo: named('two > twin #2') });
      const chosen = await worker.run({
        ...request,
        variant: [],
        upTo: named('two > twin'),
        skip: [named('first')],
      });
      const without = await worker.run({
        ...request,
        variant: [],
        skip: ['two > twin', 'last > inner'].map(named),
      });
      worker.close();

      expect(probed.applied).toEqual(['src/parts.js']);
      expect(
        byTest(probed, ({ state, reached }) =>
          state === 'passed' ? reached.toSorted((a, b) => a - b) : state,
        ),
      ).toEqual({
        first: [0, 1],
        'suite > inner': [0, 2, 3],
        'two > twin': [0, 4],
        'two > twin #2': [0],
        'last > inner': 'skipped',
      });
      expect(Object.values(statesOf(chosen))).toEqual(['skipped', 'passed', 'passed', 'skipped', 'skipped']);
      expect(Object.values(outcomesOf(without))).toEqual([
        'passed',
        'passed',
        'skipped',
        'passed',
        'skipped',
      ]);
      // The same worker ran the variant just before.
      expect([chosen.applied, chosen.tests.flatMap(({ reached }) => reached)]).toEqual([[], []]);

      const { inputs } = await run('inputs');
      expect(inputs.modules).toEqual(expect.arrayContaining(['test/inputs.test.js', 'src/value.js']));
      expect(inputs.modules).not.toContain('src/parts.js');
      expect(inputs.files).toContain('data/rate.txt');
      expect(inputs.files).not.toContain('src/value.js');
      expect(inputs.absent).toContain('data/none.txt');
      expect(inputs.elsewhere).toEqual(expect.arrayContaining(['bin/say.cjs', 'bin/word.cjs']));
      expect(inputs.commands).toContainEqual([
        expect.stringMatching(/(?:node|bun)(?:\.exe)?$/),
        'bin/say.cjs',
      ]);
    },
  );

  test.skipIf(!subject.usable)('makes a hang or a crash a fact, and leaves no process behind', async () => {
    const around = (middle: string): string =>
      `test('before', () => {});\n${middle}\ntest('after', () => {});`;
    const { project, controller, run } = sessionOn(subject, {
      loop: around(`test('middle', () => { for (;;); });`),
      hook: around(`describe('middle', () => { beforeEach(() => { for (;;); }); test('test', () => {}); });`),
      killed: around(`test('middle', () => { process.kill(process.pid, 'SIGKILL'); });`),
      exit: around(`test('middle', () => { process.exit(0); });`),
      garbage: `import { writeSync } from 'node:fs';\n${around(`test('middle', () => { writeSync(3, '{ not ok\\n'); });`)}`,
      parent: `import { spawn } from 'node:child_process';
import { renameSync, writeFileSync } from 'node:fs';
test('spawns', () => {
  const pids = [false, true].map((detached) => spawn(process.execPath, ['-e', 'setInterval(() => {}, 1000)'], { detached, stdio: 'ignore' }).pid);
  writeFileSync(process.env.SCRATCH + '/part', JSON.stringify([process.pid, ...pids]));
  renameSync(process.env.SCRATCH + '/part', process.env.SCRATCH + '/pids');
  for (;;);
});`,
    });
    const hanging = (file: string, step: string): Promise<RunFacts> =>
      runUntilHung(
        (stepMs) => run(file, { limit: { stepMs, honourTimeouts: false } }),
        (facts) =>
          statesOf(facts)['before'] === 'passed' && 'step' in facts.ending && facts.ending.step === step,
      );
    const [loop, hook, killed, exit, garbage] = await Promise.all([
      hanging('loop', 'body'),
      hanging('hook', 'hook'),
      run('killed'),
      run('exit'),
      run('garbage'),
    ]);
    expect(loop.ending).toEqual({ kind: 'hung', step: 'body' });
    expect(statesOf(loop)).toEqual({ before: 'passed', middle: 'interrupted', after: 'not-run' });
    expect(outcomesOf(loop)).toEqual({ before: 'passed', middle: 'timeout', after: 'stalled' });
    expect(hook.ending).toEqual({ kind: 'hung', step: 'hook' });
    expect(outcomeIn(hook, named('middle > test'))).toBe('stalled');
    expect(killed.ending).toMatchObject({ kind: 'crashed', step: 'body' });
    expect(outcomesOf(killed)).toEqual({ before: 'passed', middle: 'crashed', after: 'crashed' });
    // A runner may turn the exit into an error.
    expect(outcomeIn(exit, named('middle'))).toMatch(/^(?:crashed|exception)$/);
    expect(garbage.ending.kind).toBe('crashed');
    expect(statesOf(await run('loop', { skip: [named('middle')] }))).toEqual({
      before: 'passed',
      middle: 'skipped',
      after: 'passed',
    });

    const endless = run('parent');
    const patiently = { timeout: 60_000 };
    const pids = await vi.waitFor(
      () => JSON.parse(readFileSync(join(project.scratch, 'pids'), 'utf8')) as number[],
      patiently,
    );
    expect(pids.filter(isAlive)).toHaveLength(3);
    controller.abort(new Error('stopped'));
    await expect(endless).rejects.toThrow('stopped');
    await vi.waitFor(() => expect(pids.filter(isAlive)).toEqual([]), patiently);
  });
});
