// The table of leaks: what one run can leave in its process, and the means to look for it in the next run.
import type { Choice } from '../../src/model/choice.ts';
import type { RunFacts } from '../../src/model/facts.ts';
import { PATIENT } from '../support/facts.ts';
import type { Files } from '../support/folder.ts';
import { sessionOn, valued } from '../support/session.ts';
import { targetOf, type Subject } from '../support/subjects.ts';

/** What a run leaves, and an expression that is true in a later run which inherits it. */
export type Leak = [leave: string, isSeen: string];

export const member = (owner: string): Leak => [`${owner}.left = 1`, `'left' in ${owner}`];
export const setting = (path: string, value: string): Leak => [`${path} = ${value}`, `${path} === ${value}`];

/** Leaks that are undone, so that the process stays clean. */
export const UNDONE: Record<string, Leak> = {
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
export const UNDONE_IN_VITEST: Record<string, Leak> = {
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
export const KEPT: Record<string, string> = {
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
export const KEPT_IN_VITEST: Record<string, string> = {
  'required ES module of the project': "load('../src/late.js')",
  'required module': "load('../src/kept.cjs')",
  'module from a URL': "await import('data:text/javascript,export default {}')",
  serializer: "expect.addSnapshotSerializer({ test: () => false, serialize: () => '' })",
  config: 'vi.setConfig({ testTimeout: 77_000 })',
  'count of the console': "console.count('left')",
};

/** A test file that requires ES modules of each form, with its packages. A run that gets an earlier one's modules fails. */
export const REQUIRING = {
  body: `test('requires', async () => {
    const [named, whole, marked] = ['index', 'whole', 'marked'].map((name) => load('forms/' + name + '.mjs'));
    assert.deepEqual([named.count(), whole.count++, marked.default.count++], [1, 0, 0]);
    assert.deepEqual([Object.keys(named), Object.keys(marked)], [['count', 'counted', 'os'], ['__esModule', 'default']]);
    assert.equal(whole, load('forms/common.js'));
    assert.equal((await import('forms/index.mjs')).count, named.count);
    assert.equal(named.os.leftOver, undefined);
    named.os.leftOver = 1;
    if (value === 2) assert.throws(() => load('forms/waiting.mjs'), { code: 'ERR_REQUIRE_ASYNC_MODULE' });
    if (value === 3) assert.deepEqual(Object.keys(load('forms/all.mjs')).includes('named'), true);
    if (value === 4) await import('forms/waiting.mjs');
    if (value === 4) assert.throws(() => load('forms/waiting.mjs'), { code: 'ERR_REQUIRE_ASYNC_MODULE' });
    if (value === 5) assert.throws(() => load('forms/typed/index.js'), { name: 'SyntaxError' });
    const { tmpdir } = named.os;
    named.os.tmpdir = () => 'replaced';
    const late = load('forms/late.mjs').tmpdir();
    named.os.tmpdir = tmpdir;
    assert.equal(late, tmpdir());
  });`,
  files: {
    'node_modules/forms/package.json': { name: 'forms' },
    'node_modules/forms/index.mjs': "export * from './counter.mjs'; export { default as os } from 'node:os';",
    'node_modules/forms/counter.mjs':
      "import './index.mjs'; export let counted = 0; export const count = () => ++counted;",
    'node_modules/forms/whole.mjs': "import all from './common.js'; export { all as 'module.exports' };",
    'node_modules/forms/common.js': 'exports.count = 0; exports.named = 1;',
    'node_modules/forms/marked.mjs': 'export default { count: 0 };',
    'node_modules/forms/typed/package.json': { type: 'commonjs' },
    'node_modules/forms/typed/index.js': 'export {};',
    'node_modules/forms/late.mjs': "export { tmpdir } from 'node:os';",
    'node_modules/forms/waiting.mjs': 'await 0;',
    'node_modules/forms/all.mjs': "export * from './common.js';",
  },
};

export const isVitest = ({ title }: Subject): boolean => title.startsWith('vitest');
const HELPERS = `const pause = () => new Promise((done) => setTimeout(done, 5));
const passes = (check) => { try { check(); return true; } catch { return false; } };`;
/** What gives a test file `load`, `pause` and `passes`. */
const headOf = (subject: Subject): string =>
  isVitest(subject)
    ? `import { chai, expect, vi } from 'vitest'; import { createRequire } from 'node:module';
       const load = createRequire(import.meta.url); ${HELPERS}`
    : subject.runner === 'jest'
      ? `const load = require; ${HELPERS}`
      : `import { createRequire } from 'node:module'; const load = createRequire(import.meta.url); ${HELPERS}`;
export const failures = (run: RunFacts): string[] => [
  ...run.errors.map(({ message }) => message),
  ...run.tests
    .filter(({ state }) => state !== 'passed')
    .map(({ name, errors }) => `${name.join()}: ${errors[0]?.message}`),
];
export const summaryOf = (runs: RunFacts[]): unknown[] =>
  runs.map((one) => [one.runInProcess, one.leftClean, failures(one)]);
export const cleanRuns = (count: number): unknown[] =>
  Array.from({ length: count }, (_, at) => [at + 1, true, []]);

/** A test for each leak. It leaves the leak if `value` is 2, and fails if it sees the leak otherwise. */
export function testsOf(leaks: Record<string, Leak>): string {
  const tests = Object.entries(leaks).map(
    ([name, [leave, isSeen]]) => `test('${name}', async () => {
        if (value === 2) { ${leave}; }
        assert.equal(${isSeen}, value === 2);
      });`,
  );
  return tests.join('\n');
}

/** Gives a function that opens a worker on one test file. The file's `value` is what each run asks for. */
export async function workersOn(subject: Subject, body: string, files: Files = {}, head = headOf(subject)) {
  const { engine } = sessionOn(
    subject,
    { leaks: `${head}\n${body}` },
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
  // Mocha makes only guarded runs of changed code in a warm process.
  const guard = subject.runner === 'mocha' ? 'changed' : undefined;
  const { session, file } = await targetOf(engine, 'test/leaks.test.js');
  return () => {
    const worker = session.worker();
    const run = (value: number, choice?: Choice): Promise<RunFacts> =>
      worker.run({ file, variant: valued(value), limit: PATIENT, guard, ...choice });
    return { run, close: () => worker.close() };
  };
}
