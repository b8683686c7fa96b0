// Every shortcut of `mutate` must give the verdicts of `--isolate`, which uses a new process for each run.
import fc from 'fast-check';
import { expect, test } from 'vitest';
import type { MutateAnswer } from '../../src/index.ts';
import type { Files } from '../support/folder.ts';
import { createProject, type Project } from '../support/project.ts';
import { NODE_TEST, subjectOf, type Subject } from '../support/subjects.ts';

/** Where code may keep a value: the lines that a module needs for it, and an object to keep it on. */
const PLACES = {
  module: ['const own = {};', 'own'],
  'CommonJS package': ["import box from 'box';", 'box.inner'],
  prototype: ['', 'WeakRef.prototype'],
  'built-in module': ["import os from 'node:os';", 'os'],
  file: [
    `import fs from 'node:fs';
     const onDisk = new Proxy({}, {
       get: (_, key) => (fs.existsSync(key) ? Number(fs.readFileSync(key, 'utf8')) : undefined),
       set: (_, key, value) => (fs.writeFileSync(key, String(value)), true),
     });`,
    'onDisk',
  ],
  'ES package': ["import { inner } from 'box/index.mjs';", 'inner'],
  'DOM prototype': ['', 'Element.prototype'],
  document: ['', 'document.body.dataset'],
} as const;
type Place = keyof typeof PLACES;

/**
 * Each function keeps the first sum that it computes. If a sum of an earlier run were left, the mutant would
 * survive a check against the right number, and be killed by a check against its own constant.
 */
function filesOf(subject: Subject, seed: number, places: Place[]): { files: Files; states: string[] } {
  const kinds = fc.record({
    atLoad: fc.boolean(),
    checksNumber: fc.boolean(),
    term: fc.integer({ min: 1, max: 9 }),
  });
  const cases = fc.sample(kinds, { seed, numRuns: places.length });
  const files: Files = {};
  const tests = cases.map(({ atLoad, checksNumber, term }, at) => {
    const [head, owner] = PLACES[places[at]!];
    files[`src/m${at}.js`] = `${head}
      const compute = () => 10 + ${term};
      export const SUM = compute();
      export const sum = () => Number((${owner}.kept${at} ??= compute()));
      ${atLoad ? 'sum();' : ''}`;
    return `import * as m${at} from '../src/m${at}.js';
      test('${places[at]}', () => { assert.equal(m${at}.sum(), ${checksNumber ? 10 + term : `m${at}.SUM`}); });`;
  });
  const pragma = places.includes('document') ? `// @vitest-${'environment'} jsdom` : '';
  files['test/kept.test.js'] = [pragma, subject.header, "import assert from 'node:assert';", ...tests].join(
    '\n',
  );
  return { files, states: cases.map(({ checksNumber }) => (checksNumber ? 'killed' : 'survived')) };
}

function projectOf(subject: Subject, files: Files): Project {
  return createProject(
    {
      ...subject.files,
      'redproof.json': { mutate: { operators: ['arithmetic'] } },
      'node_modules/box/package.json': { name: 'box', version: '1.0.0', main: 'index.js' },
      'node_modules/box/index.js': "exports.inner = require('./inner.js');",
      'node_modules/box/inner.js': 'module.exports = {};',
      'node_modules/box/index.mjs': "export * from './inner.mjs';",
      'node_modules/box/inner.mjs': 'export const inner = {};',
      ...files,
    },
    { runner: subject.install },
  );
}

const statesOf = async (project: Project, ...args: string[]): Promise<string[]> =>
  (await project.json<MutateAnswer>('mutate', ...args)).mutants.map(({ state }) => state);

const ALL = Object.keys(PLACES) as Place[];
test.each<[string, number, Place[]]>([
  ['vitest4', 1, ALL.slice(0, 6)],
  ['vitest4', 2, ALL.slice(5)],
  ['jest30', 3, ALL.slice(0, 5)],
  ['node:test', 4, ALL.slice(0, 6)],
])('state that runs leave under %s changes no verdict, with seed %i', async (title, seed, places) => {
  const subject = subjectOf(title);
  const { files, states } = filesOf(subject, seed, places);
  const project = projectOf(subject, files);
  expect(await statesOf(project)).toEqual(states);
  const isolated = await project.json<MutateAnswer>('mutate', '--isolate');
  expect([isolated.executed, isolated.mutants.map(({ state }) => state)]).toEqual([states.length, states]);
});

test('a survivor that removes the only use of an import is tried as its exact text', async () => {
  const subject = subjectOf('vitest4');
  const project = projectOf(subject, {
    'redproof.json': { mutate: { operators: ['block'] } },
    'src/plugin.ts': 'globalThis.installed = true;\nexport function noop() {}',
    'src/app.ts': "import { noop } from './plugin';\nexport function start() {\n  noop();\n}",
    'test/app.test.js': `${subject.header}\nimport { start } from '../src/app';\ntest('starts', ({ expect }) => { start(); expect(globalThis.installed).toBe(true); });`,
  });
  expect(await statesOf(project)).toEqual(['killed']);
});

test.each([NODE_TEST, subjectOf('vitest4'), subjectOf('jest30')])(
  'under $title a runaway is never a timeout by its count, and waiting settles it',
  async (subject) => {
    const project = projectOf(subject, {
      // The mutant makes four million turns of the loop, and then passes.
      'src/a.js': `export function slow() {
        let steps = 0;
        for (let left = 2_000_000 - 1_999_999; left > 0; left--) steps = steps * 1;
        return true;
      }`,
      'test/a.test.js': `${subject.header}\nimport { slow } from '../src/a.js';\ntest('ends', () => { slow(); });`,
    });
    const skipped = await project.json<MutateAnswer>('mutate', '--budget', '600');
    expect(skipped).toMatchObject({
      mutants: [{ state: 'error', undecided: 'runaway', steps: expect.any(Number) }, { state: 'survived' }],
    });
    expect(await project.json('mutate', '--endless', 'skip')).toMatchObject({ executed: 0 });
    expect(await statesOf(project)).toEqual(['survived', 'survived']);
  },
);
