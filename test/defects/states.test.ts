import { describe, expect, test } from 'vitest';
import type { ProveAnswer } from '../../src/index.ts';
import { linkTo, type Files } from '../support/folder.ts';
import { usable, VITESTS } from '../support/installs.ts';
import { createProject, type Project } from '../support/project.ts';

const FEE = `import assert from 'node:assert';
export function fee(items) {
  const price = 5;
  assert.ok(price > 0);
  if (items > 10) return 0;
  return price;
}
export const unused = (n) => n * 2;
`;
const HEADER = `import { afterAll, beforeAll, beforeEach, describe, expect, test, vi } from 'vitest';
import assert from 'node:assert';
import { fee } from '../src/fee.js';
`;
const BOUNDARY = ['> 10', '>= 10'] as const;
const STRONG = "test('target', () => { expect(fee(10)).toBe(5); });";

/** The test file's body, the edit, and the expected state and reason. */
type Row = [body: string, edit: readonly [old: string, text: string, file?: string], expected: string];

function projectOf(
  rows: Record<string, Row>,
  files: Files,
  options: Parameters<typeof createProject>[1],
): Project {
  const entries = Object.entries(rows);
  const defects = entries.map(([id, [, [old, text, file = 'src/fee.js']]]) => ({
    id,
    defect: id,
    test: { file: `test/${id}.test.js`, name: 'target' },
    mutation: { file, old, new: text },
  }));
  const tests = entries.map(([id, [body]]) => [`test/${id}.test.js`, `${HEADER}${body}\n`]);
  return createProject(
    { 'src/fee.js': FEE, 'a.defects.json': { defects }, ...Object.fromEntries(tests), ...files },
    options,
  );
}

async function verdicts(project: Project, ...flags: string[]): Promise<Record<string, string>> {
  const { defects } = await project.json<ProveAnswer>('prove', ...flags);
  return Object.fromEntries(defects.map(({ id, state, reasonCode }) => [id, `${state} ${reasonCode}`]));
}

const expected = (rows: Record<string, Row>): Record<string, string> =>
  Object.fromEntries(Object.entries(rows).map(([id, row]) => [id, row[2]]));

const DETECTED = 'detected assertion';
const SURVIVED = 'survived passed';

const STATES: Record<string, Row> = {
  strong: [STRONG, BOUNDARY, DETECTED],
  weak: ["test('target', () => { expect(fee(10)).toBeDefined(); });", BOUNDARY, SURVIVED],
  unreached: [STRONG, ['n * 2', 'n * 3'], 'invalid-experiment not-reached'],
  mocked: [
    `vi.mock('../src/fee.js', () => ({ fee: () => 5 }));\n${STRONG}`,
    BOUNDARY,
    'invalid-experiment not-loaded',
  ],
  invariant: [STRONG, ['price = 5', 'price = -5'], 'unclear exception'],
  endless: [STRONG.replace('});', '}, 100);'), ['return price;', 'for (;;);'], 'unclear endless'],
  killed: [STRONG, ['return price;', "process.kill(process.pid, 'SIGKILL');"], 'unclear crashed'],
  unparsable: [STRONG, ['return price;', 'return +;'], 'invalid-experiment unparsable'],
  red: [STRONG.replace('5', '6'), BOUNDARY, 'invalid-experiment red-before'],
  nameless: ["test('other', () => {});", ['nowhere', ''], 'invalid-definition no-such-test'],
  once: [
    `import { appendFileSync, readFileSync } from 'node:fs';
const log = process.env.SCRATCH + '/fees.log';
test('target', () => { appendFileSync(log, String(fee(10))); if (fee(10) || /0.*0/.test(readFileSync(log, 'utf8'))) return; assert.fail(); });`,
    BOUNDARY,
    'unclear not-repeated',
  ],
  'before-all': [
    "let paid; beforeAll(() => { paid = fee(10); });\ntest('target', () => { expect(paid).toBe(5); });",
    BOUNDARY,
    DETECTED,
  ],
  'after-all': [
    `let ran = 0; afterAll(() => { assert.equal(ran, 1); });\n${STRONG}\ntest('later', () => { ran++; });`,
    BOUNDARY,
    DETECTED,
  ],
  // Alone it would fail, but in its place it finds the value already there.
  'in-place': [
    "let paid; test('first', () => { paid = 5; });\ntest('target', () => { const now = fee(10); expect(paid ?? now).toBe(5); });",
    BOUNDARY,
    SURVIVED,
  ],
  concurrent: [
    `test.concurrent('beside', async () => { await Promise.resolve(); fee(10); });
test.concurrent('target', () => new Promise((done) => setTimeout(done, 20)));`,
    BOUNDARY,
    'invalid-experiment not-reached',
  ],
  snapshots: [
    "test('target', () => { expect(fee(10)).toMatchSnapshot(); expect(1).toMatchSnapshot(); });",
    BOUNDARY,
    DETECTED,
  ],
  child: [
    `import { execSync } from 'node:child_process';
test('target', () => { expect(String(execSync('node src/cli.js'))).toBe(fee(10) + '\\n'); });`,
    BOUNDARY,
    SURVIVED,
  ],
  'other-child': [
    "import { execSync } from 'node:child_process';\ntest('target', () => { execSync('node -e 0'); fee(10); });",
    BOUNDARY,
    SURVIVED,
  ],
  'earlier-child': [
    `import { execSync } from 'node:child_process';\ntest('cli', () => { execSync('node src/cli.js'); });\n${STRONG}`,
    BOUNDARY,
    DETECTED,
  ],
  required: [
    "import { createRequire } from 'node:module';\ntest('target', () => { expect(createRequire(import.meta.url)('../src/rate.cjs')()).toBe(1); });",
    ['1', '2', 'src/rate.cjs'],
    DETECTED,
  ],
  json: [
    "import data from '../src/data.json';\ntest('target', () => { expect(data.rate).toBe(1); });",
    ['1', '2', 'src/data.json'],
    DETECTED,
  ],
  linked: [
    "import { tax } from 'core';\ntest('target', () => { expect(tax()).toBe(1); });",
    ['=> 1', '=> 2', 'packages/core/index.ts'],
    DETECTED,
  ],
};

const STATE_FILES: Files = {
  'src/cli.js': "import { fee } from './fee.js'; console.log(String(fee(10)));",
  'src/rate.cjs': 'module.exports = () => 1;',
  'src/data.json': { rate: 1 },
  'packages/core/package.json': { name: 'core', main: 'index.ts' },
  'packages/core/index.ts': 'export const tax = (): number => 1;',
  'node_modules/core': linkTo('packages/core'),
  'test/__snapshots__/snapshots.test.js.snap':
    '// Vitest Snapshot v1\nexports[`target 1`] = `5`;\nexports[`target 2`] = `1`;\n',
};

/** Each would fail its second run in a worker that kept what the first left. The mutation itself is harmless. */
const HARMLESS = ['price = 5', 'price = 6'] as const;
const leak = (top: string, body: string): Row => [
  `${top}\ntest('target', () => { const paid = fee(1); ${body} });`,
  HARMLESS,
  SURVIVED,
];
const LEAKS: Record<string, Row> = {
  global: leak('', 'expect(globalThis.first ??= paid).toBe(paid);'),
  prototype: leak('', 'expect(Array.prototype.first ??= paid).toBe(paid);'),
  variable: leak('', 'expect(process.env.FIRST ??= String(paid)).toBe(String(paid));'),
  'built-in': leak("import os from 'node:os';", 'expect(os.first ??= paid).toBe(paid);'),
  'import-hook': leak(
    "import { mounted } from 'stage';\ntest('first', () => { mounted.push(1); });",
    'mounted.push(paid); expect(mounted).toHaveLength(1);',
  ),
  'package-counter': leak("import { counter } from 'stage';", 'expect(++counter.count).toBe(1);'),
  'package-cache': leak("import { counter } from 'stage';", 'expect(counter.first ??= paid).toBe(paid);'),
  dom: leak(
    `// @vitest-${'environment'} jsdom`,
    'localStorage.first ??= paid; document.body.append(paid); expect(document.body.textContent).toBe(localStorage.first);',
  ),
};

const LEAK_FILES: Files = {
  'vitest.config.js': 'export default { test: { globals: true } };',
  'node_modules/stage/package.json': { name: 'stage', type: 'module', main: 'index.js' },
  'node_modules/stage/index.js':
    'export const mounted = [], counter = { count: 0 };\nafterEach(() => { mounted.length = 0; });',
};

describe.each(VITESTS)('%s', (runner) => {
  describe.skipIf(!usable(runner))('prove', () => {
    test('gives each state its reason, and leaves no trace', async () => {
      const project = projectOf(STATES, STATE_FILES, { runner });
      const before = project.snapshot();
      expect(await verdicts(project)).toEqual(expected(STATES));
      expect(project.snapshot()).toEqual(before);
    });

    test('takes no leftover of a warm worker for a detection', async () => {
      const project = projectOf(LEAKS, LEAK_FILES, { runner });
      expect(await verdicts(project)).toEqual(expected(LEAKS));
      project.write({ 'src/fee.js': FEE.replace(...HARMLESS) });
      expect((await project.plainRun()).filter(({ state }) => state !== 'passed')).toEqual([]);
    });
  });
});

test('--isolate gives the same verdicts', async () => {
  const rows = Object.fromEntries(
    ['strong', 'weak', 'unreached', 'once', 'after-all'].map((id) => [id, STATES[id]!]),
  );
  expect(await verdicts(projectOf(rows, {}, {}), '--isolate')).toEqual(expected(rows));
});

test('a nested project is proven by itself where another keeps the outer config from loading', async () => {
  const project = createProject({
    'vitest.config.js': "export default { test: { projects: ['packages/*'] } };",
    'packages/broken/vitest.config.js': "import 'no-such-plugin';",
    'packages/fee/vitest.config.js': 'export default {};',
    'packages/fee/src/fee.js': FEE,
    'packages/fee/test/a.test.js': HEADER + STRONG,
    'a.defects.json': {
      defects: [
        {
          id: 'fee',
          defect: 'fee',
          test: { file: 'packages/fee/test/a.test.js', name: 'target' },
          mutation: { file: 'packages/fee/src/fee.js', old: '> 10', new: '>= 10' },
        },
      ],
    },
  });
  expect(await verdicts(project)).toEqual({ fee: DETECTED });
  expect(await project.json('run', '--workspace', 'packages/fee')).toMatchObject({ exit: 0, passing: true });
  expect(await project.json('summary')).toMatchObject({ passing: false });
});

test('a file in two projects needs one named, and a broken workspace costs only its own defects', async () => {
  const named = (id: string, test: object): object => ({
    id,
    defect: id,
    test: { file: 'test/a.test.js', name: 'target', ...test },
    mutation: { file: 'src/fee.js', old: '> 10', new: '>= 10' },
  });
  const project = createProject({
    'vitest.config.js': `const project = (name, ITEMS) => ({ test: { name, env: { ITEMS }, include: ['test/*.js'] } });
export default { test: { projects: [project('ten', '10'), project('one', '1')] } };`,
    'src/fee.js': FEE,
    'test/a.test.js': HEADER + STRONG.replace('10', 'Number(process.env.ITEMS)'),
    'other/package.json': { scripts: { test: 'vitest run' } },
    'other/vitest.config.mjs': 'throw new Error("no config today");',
    'other/a.test.js': '',
    'a.defects.json': {
      defects: [
        named('any', {}),
        named('ten', { project: 'ten' }),
        named('one', { project: 'one' }),
        named('other', { file: 'other/a.test.js' }),
      ],
    },
  });
  expect(await verdicts(project)).toEqual({
    any: 'invalid-definition ambiguous-test',
    ten: DETECTED,
    one: SURVIVED,
    other: 'invalid-experiment cannot-run',
  });
});
