import { describe, expect, test } from 'vitest';
import type { RunFacts } from '../../src/model/facts.ts';
import { PATIENT } from '../support/facts.ts';
import type { Files } from '../support/folder.ts';
import { sessionOn, valued } from '../support/session.ts';
import { RECENT_SUBJECTS, SUBJECTS, targetOf, type Subject } from '../support/subjects.ts';

/** What a run leaves, and an expression that is true in a later run which inherits it. */
type Leak = [leave: string, isSeen: string];

const member = (owner: string): Leak => [`${owner}.left = 1`, `'left' in ${owner}`];
const setting = (path: string, value: string): Leak => [`${path} = ${value}`, `${path} === ${value}`];

/** Leaks that are undone, so that the process stays clean. */
const UNDONE: Record<string, Leak> = {
  global: member('globalThis'),
  'symbol on the global': ["globalThis[Symbol.for('left')] = 1", "Symbol.for('left') in globalThis"],
  process: member('process'),
  'member of process': member('process.versions'),
  argv: ["process.argv.push('left')", "process.argv.includes('left')"],
  variable: setting('process.env.LEFT', "'1'"),
  title: setting('process.title', "'left'"),
  output: member('process.stdout'),
  listener: ["process.on('left', () => {})", "process.listenerCount('left') > 0"],
  'listener on the output': [
    "process.stderr.on('left', () => {})",
    "process.stderr.listenerCount('left') > 0",
  ],
  'prototype of the language': member('WeakRef.prototype'),
  'prototype that has no name': member('Object.getPrototypeOf([].values())'),
  'prototype above a class': member('Object.getPrototypeOf(Uint8Array.prototype)'),
  'prototype of a timer': member('Object.getPrototypeOf(setTimeout(() => {}))'),
  'prototype of a file handle': member(
    "(await load('node:fs/promises').open('package.json').then((file) => file.close().then(() => Object.getPrototypeOf(file))))",
  ),
  'list that cannot be deleted': [
    "load('node:os')[Symbol.for('list')] ?? Object.defineProperty(load('node:os'), Symbol.for('list'), { value: [] }); load('node:os').listed = 1",
    "'listed' in load('node:os')",
  ],
  function: member('JSON.parse'),
  'global of Node': member('URLSearchParams.prototype'),
  'lazy global': member('CompressionStream.prototype'),
  'lazy global that is replaced': setting('globalThis.TextDecoderStream', '1'),
  'global behind a setter': ['globalThis.performance = { now: () => 0, left: 1 }', "'left' in performance"],
  'class of a module': member("load('node:events').prototype"),
  'module that is loaded late': member("load('node:dgram').Socket.prototype"),
  'setter of a module': setting("load('node:events').defaultMaxListeners", '77'),
  'options of a module': setting("load('node:util').inspect.defaultOptions.depth", '77'),
  'table of a module': member("load('node:http').STATUS_CODES"),
  'instance in a module': setting("load('node:http').globalAgent.maxSockets", '77'),
  mark: [
    "load('node:perf_hooks').performance.mark('left')",
    "load('node:perf_hooks').performance.getEntriesByName('left').length > 0",
  ],
  'required package': member("load('box/required.js').inner"),
  timer: [
    "const os = load('node:os'); setInterval(() => { os.ticked = 1; }, 1)",
    "(await pause(), 'ticked' in load('node:os'))",
  ],
};
const UNDONE_IN_VITEST: Record<string, Leak> = {
  matcher: [
    'expect.extend({ toBeLeft: () => ({ pass: true }) })',
    "'toBeLeft' in expect(1) || 'toBeLeft' in expect",
  ],
  'equality tester': [
    "expect.addEqualityTesters([(a) => a === 'left' || undefined])",
    "passes(() => expect('left').toEqual(0))",
  ],
  'setting of chai': setting('chai.config.truncateThreshold', '77'),
  'imported package': member("(await import('box')).inner"),
  'ES module that a package imports': member("(await import('box/index.mjs')).inner"),
  'ES module that CommonJS imports': member("(await load('box/importing.js')).inner"),
  'built-in module that only an ES module imports': member("(await import('box/built-in.mjs')).default"),
  'entry in the cache of require': member('load.cache'),
  'variable of Vite': setting('import.meta.env.LEFT_BY_VITE', "'1'"),
  'late mock': [
    "vi.doMock('../src/late.js', () => ({ left: 1 }))",
    "'left' in (await import('../src/late.js'))",
  ],
  'object that the config defines': member('globalThis.__VIEW_SETTINGS__'),
  'listener of a package': ["await import('box/listening.mjs')", "process.listenerCount('box') > 0"],
  'member of vi': member('vi'),
  'stubbed global': ["vi.stubGlobal('stubbed', 1)", "'stubbed' in globalThis"],
  'system time': ['vi.setSystemTime(77)', 'Date.now() === 77'],
};

/** Leaks that cannot be undone, after which no run of the process may call it clean. */
const KEPT: Record<string, string> = {
  channel: "load('node:diagnostics_channel').subscribe('left', () => {})",
  'warning that Node gives once': "load('node:util').deprecate(() => {}, 'old', 'LEFT')()",
  'listener on a shared emitter': "load('node:http').globalAgent.on('left', () => {})",
  umask: 'process.umask(process.umask())',
  observer: "new (load('node:perf_hooks').PerformanceObserver)(() => {}).observe({ type: 'mark' })",
  'default of a module': "load('node:stream').setDefaultHighWaterMark(true, 77)",
  'fixed symbol': "Object.defineProperty(load('node:os'), Symbol.for('left'), { value: 1 })",
  'frozen object': "Object.freeze(load('node:querystring'))",
  'server that does not hold the process': "load('node:net').createServer().unref()",
  declaration: "load('node:vm').runInThisContext('let left')",
  thread: "new (load('node:worker_threads').Worker)('setInterval(() => {}, 1000)', { eval: true })",
  wait: "void load('node:timers/promises').setTimeout(60_000)",
};
const KEPT_IN_VITEST: Record<string, string> = {
  'required ES module': "load('box/index.mjs')",
  'required module': "load('../src/kept.cjs')",
  'module from a URL': "await import('data:text/javascript,export default {}')",
  serializer: "expect.addSnapshotSerializer({ test: () => false, serialize: () => '' })",
  config: 'vi.setConfig({ testTimeout: 77_000 })',
  'count of the console': "console.count('left')",
};

const DEFINING = { 'vitest.config.js': 'export default { define: { __VIEW_SETTINGS__: { a: 1 } } };' };
const isVitest = ({ title }: Subject): boolean => title.startsWith('vitest');
const HELPERS = `const pause = () => new Promise((done) => setTimeout(done, 5));
const passes = (check) => { try { check(); return true; } catch { return false; } };`;
const headOf = (subject: Subject): string =>
  isVitest(subject)
    ? `import { chai, expect, vi } from 'vitest'; import { createRequire } from 'node:module';
       const load = createRequire(import.meta.url); ${HELPERS}`
    : `const load = require; ${HELPERS}`;
const failures = (run: RunFacts): string[] => [
  ...run.errors.map(({ message }) => message),
  ...run.tests
    .filter(({ state }) => state !== 'passed')
    .map(({ name, errors }) => `${name.join()}: ${errors[0]?.message}`),
];
const summaryOf = (runs: RunFacts[]): unknown[] =>
  runs.map((one) => [one.runInProcess, one.leftClean, failures(one)]);
const cleanRuns = (count: number): unknown[] => Array.from({ length: count }, (_, at) => [at + 1, true, []]);

describe.each(SUBJECTS.filter(({ install }) => install !== null))('$title', (subject) => {
  const isRecent = subject.usable && RECENT_SUBJECTS.includes(subject);

  async function workerFor(body: string, files: Files = {}) {
    const { engine } = sessionOn(
      subject,
      { leaks: `${headOf(subject)}\n${body}` },
      {
        'node_modules/box/package.json': { name: 'box', version: '1.0.0', main: 'index.js' },
        // `import` scans a module that is passed on like this before `require` evaluates it.
        'node_modules/box/index.js': "module.exports = require('./inner.js');",
        'node_modules/box/inner.js': 'exports.inner = {};',
        'node_modules/box/required.js': 'exports.inner = {};',
        'node_modules/box/importing.js': "module.exports = import('./inner.mjs');",
        'node_modules/box/index.mjs': "export { inner } from './inner.mjs';",
        'node_modules/box/inner.mjs': 'export const inner = {};',
        'node_modules/box/built-in.mjs': "export { default } from 'node:readline';",
        'node_modules/box/listening.mjs': "process.on('box', () => {});",
        ...files,
        'src/late.js': 'export {};',
        'src/mocked.js': 'export const mocked = 0;',
        'src/kept.cjs': 'module.exports = {};',
      },
    );
    const { session, file } = await targetOf(engine, 'test/leaks.test.js');
    return () => {
      const worker = session.worker();
      const run = (value: number): Promise<RunFacts> =>
        worker.run({ file, variant: valued(value), limit: PATIENT });
      return { run, close: () => worker.close() };
    };
  }

  test.skipIf(!subject.usable)('a run after one that left its process clean sees nothing of it', async () => {
    const leaks = Object.entries({ ...UNDONE, ...(isVitest(subject) && UNDONE_IN_VITEST) });
    const tests = leaks.map(
      ([name, [leave, isSeen]]) => `test('${name}', async () => {
        if (value === 2) { ${leave}; }
        assert.equal(${isSeen}, value === 2);
      });`,
    );
    const { run } = (await workerFor(tests.join('\n'), isVitest(subject) ? DEFINING : {}))();
    const runs = [await run(2), await run(1), await run(2), await run(1)];
    expect(summaryOf(runs)).toEqual(cleanRuns(4));
  });

  test.runIf(isRecent)('the everyday tools of a test leave its process clean', async () => {
    const tools = isVitest(subject) ? 'vi' : 'jest';
    const { run } = (
      await workerFor(`${tools}.mock('../src/mocked.js', () => ({ mocked: 1 }));
      test('uses', async () => {
        ${tools}.useFakeTimers(); ${tools}.advanceTimersByTime(5); ${tools}.useRealTimers();
        ${tools}.spyOn(console, 'warn'); console.warn(${tools}.fn(() => performance.now())());
        expect((await import('../src/mocked.js')).mocked).toMatchInlineSnapshot('1');
        expect(new URL('file:///a').href).toEqual(expect.stringContaining(load('node:path').posix.sep));
        await load('node:fs/promises').readFile('package.json');
        await expect(new Response(structuredClone('a')).text()).resolves.toBe('a');
        process.binding('util').isDate(process.umask());
        load('node:crypto').createHash('sha256').update(Buffer.from(process.cwd())).digest();
      });
      test('fails', () => { expect({ value }).toEqual({ value: 1 }); });`)
    )();
    const runs = [await run(2), await run(1)];
    expect(summaryOf(runs)).toEqual([
      [1, true, [expect.stringMatching(/^fails/)]],
      [2, true, []],
    ]);
  });

  // Each row takes a process, so the rows run on one version of each runner.
  test.runIf(isRecent)(
    'a run that leaves what cannot be undone does not call its process clean',
    async () => {
      // Jest shares the code that finds the others.
      const rows = Object.entries(
        isVitest(subject)
          ? { ...KEPT, ...KEPT_IN_VITEST }
          : { channel: KEPT['channel'], umask: KEPT['umask'] },
      );
      const cases = rows.map(([, leave], at) => `if (value === ${at + 2}) { ${leave}; }`);
      const open = await workerFor(`test('leaves', async () => { ${cases.join('\n')} });`);
      const seen: Record<string, unknown> = {};
      for (const [at, [name]] of rows.entries()) {
        const { run, close } = open();
        const leaving = await run(at + 2);
        seen[name] = [leaving.leftClean, failures(leaving)];
        if (name === 'channel') expect(await run(1)).toMatchObject({ runInProcess: 2, leftClean: false });
        close();
      }
      expect(seen).toEqual(Object.fromEntries(rows.map(([name]) => [name, [false, []]])));
    },
  );

  test.runIf(subject.usable && isVitest(subject))(
    'a renewed ES module acts as under Node’s own loader',
    async () => {
      const open = await workerFor(
        `import * as shapes from 'shapes';
      test('loads', async () => {
        shapes.count();
        assert.deepEqual(
          [shapes.counted, shapes.late, shapes.cycle(), shapes.data, shapes.named, Object.keys(shapes.common).includes('hidden')],
          [1, 'awaited', 'cycle', { a: 1 }, 'named', false],
        );
        assert.match(shapes.meta.join(), /^file:.*shapes.index.js,.*shapes.index.js,file:.*cycle.js$/);
        await assert.rejects(shapes.missing(), { code: 'ERR_MODULE_NOT_FOUND' });
        assert.deepEqual([process.execArgv.includes('--experimental-vm-modules'), 'SourceTextModule' in load('node:vm')], [false, false]);
      });`,
        {
          'node_modules/shapes/package.json': { name: 'shapes', type: 'module', exports: './index.js' },
          'node_modules/shapes/index.js': `export { cycle } from './cycle.js';
          export { default as data } from './data.json' with { type: 'json' };
          export { named } from './common.cjs';
          export * as common from './common.cjs';
          export let counted = 0;
          export const count = () => counted++, word = 'cycle', late = await Promise.resolve('awaited');
          export const meta = [import.meta.url, import.meta.filename, import.meta.resolve('./cycle.js')];
          export const missing = () => import('./missing.js');`,
          'node_modules/shapes/cycle.js': "import { word } from 'shapes'; export const cycle = () => word;",
          'node_modules/shapes/data.json': { a: 1 },
          'node_modules/shapes/common.cjs': "exports.named = 'named'; Object.assign(exports, { hidden: 1 });",
        },
      );
      const { run } = open();
      expect(summaryOf([await run(1), await run(1), await run(1)])).toEqual(cleanRuns(3));
    },
  );

  test.runIf(isRecent && isVitest(subject))(
    'a run of renewed packages that uses a kept module gives no result',
    async () => {
      const open = await workerFor(
        `test('loads', () => { load('box'); if (value === 2) load('box/index.mjs'); });`,
      );
      const { run } = open();
      const runs = [await run(1), await run(2), await run(1)];
      expect(runs.map(({ abandoned, leftClean }) => [abandoned, leftClean])).toEqual([
        [undefined, true],
        [true, undefined],
        [undefined, true],
      ]);
    },
  );

  const inDom = (body: string, files?: Files, environment = 'jsdom') =>
    workerFor(`// @vitest-${'environment'} ${environment}\n${body}`, files);

  // Only one install has happy-dom.
  const environments = subject.install === 'vitest4' ? ['jsdom', 'happy-dom'] : ['jsdom'];
  test.runIf(subject.usable && isVitest(subject)).each(environments)(
    'each run gets a new window of %s',
    async (environment) => {
      const open = await inDom(
        `test('leaves', () => {
      const owners = [Element.prototype, CSSStyleDeclaration.prototype, Object.getPrototypeOf(document.body.classList), document, navigator, localStorage];
      assert.deepEqual(
        [document.body.innerHTML, document.cookie, history.length, innerWidth, customElements.get('x-a')],
        ['', '', 1, 1024, undefined],
      );
      assert.deepEqual(owners.filter((owner) => owner.leftOver), []);
      for (const owner of owners) owner.leftOver = 1;
      document.body.innerHTML = document.cookie = 'left=1';
      history.pushState(null, '', '/left');
      window.innerWidth = 77;
      customElements.define('x-a', class extends HTMLElement {});
    });`,
        {},
        environment,
      );
      const { run } = open();
      expect(summaryOf([await run(1), await run(1), await run(1)])).toEqual(cleanRuns(3));
    },
  );

  // Only that install has React.
  describe.runIf(subject.install === 'vitest4')('React with Testing Library', () => {
    const renders = (more: string) =>
      inDom(
        `import { createElement, useState } from 'react';
      import { fireEvent, render, screen } from '@testing-library/react';
      function Counter() {
        const [count, setCount] = useState(0);
        return createElement('button', { onClick: () => setCount(count + value) }, count);
      }
      test.each([1, 2])('counts %i', async () => {
        ${more};
        render(createElement(Counter));
        fireEvent.click(screen.getByRole('button'));
        await screen.findByText('1', {}, { timeout: 100 });
      });`,
        { 'vitest.config.js': 'export default { test: { globals: true } };' },
      );

    test('is loaded afresh for each run', async () => {
      const { run } = (await renders(''))();
      const runs = [await run(1), await run(2), await run(1), await run(1)];
      expect(runs.map((one) => [one.runInProcess, one.leftClean, failures(one).length])).toEqual([
        [1, true, 0],
        [2, true, 2],
        [3, true, 0],
        [4, true, 0],
      ]);
    });

    test('stays clean beside a package that Vitest itself exports', async () => {
      const { run } = (await renders("(await import('expect-type')).expectTypeOf(1).toBeNumber()"))();
      expect(summaryOf([await run(1), await run(1)])).toEqual(cleanRuns(2));
    });

    test('is kept, and never clean, beside a package that jsdom uses too', async () => {
      const { run } = (await renders("load('tough-cookie')"))();
      expect(summaryOf([await run(1), await run(1)])).toEqual([
        [1, false, []],
        [2, false, []],
      ]);
    });
  });
});
