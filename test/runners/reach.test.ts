import { describe, expect, test } from 'vitest';
import type { MutateAnswer } from '../../src/index.ts';
import { createProject } from '../support/project.ts';
import { NODE_TEST, RECENT_SUBJECTS } from '../support/subjects.ts';

const SETTINGS = { 'redproof.json': { mutate: { operators: ['arithmetic', 'object'] } } };

const SOURCES = {
  ...SETTINGS,
  'src/hooks.js': `export const afterOne = (n) => n * 2;
export const afterSuite = (n) => n * 3;
export const afterFile = (n) => n * 4;
export const unchecked = (n) => n * 5;
export const late = (n) => n * 6;
export const never = (n) => n * 7;
`,
  'src/far.js': `import vm from 'node:vm';
const scaled = (n) => n * 8;
export const far = (n) => vm.runInNewContext(\`(\${scaled})(\${n})\`);
export const beside = (n) => n * 9;
`,
};

const TESTS = `import assert from 'node:assert/strict';
import * as hooks from '../src/hooks.js';
import { far } from '../src/far.js';
let lateValue;
afterAll(async () => {
  await new Promise((done) => setTimeout(done, 20));
  hooks.unchecked(1);
  assert.deepEqual([hooks.afterFile(1), lateValue], [4, 6]);
});
describe('suite', () => {
  afterEach(() => { assert.equal(hooks.afterOne(1), 2); });
  afterAll(() => { assert.equal(hooks.afterSuite(1), 3); });
  test('far', () => {
    setTimeout(() => { lateValue = hooks.late(1); }, 10);
    assert.equal(far(1), 8);
  });
});
`;

/** What became of each mutant that turns a product into a quotient. */
function productsOf(mutants: MutateAnswer['mutants']): Record<string, string> {
  return Object.fromEntries(
    mutants
      .filter(({ operator }) => operator === 'arithmetic')
      .map(({ old, state, reasonCode }) => [old, state === 'killed' ? state : reasonCode]),
  );
}

describe.each(RECENT_SUBJECTS)('$title', (subject) => {
  test.skipIf(!subject.usable)(
    'code is reached in a last hook, in a late timer, and as text in `vm`',
    async () => {
      const files = { ...subject.files, ...SOURCES, 'test/a.test.js': `${subject.header}\n${TESTS}` };
      const { mutants } = await createProject(files, { runner: subject.install }).json<MutateAnswer>(
        'mutate',
      );
      expect(productsOf(mutants)).toEqual({
        'n * 2': 'killed',
        'n * 3': 'killed',
        'n * 4': 'killed',
        'n * 5': 'needs-assertion',
        'n * 6': 'killed',
        'n * 7': 'not-reached',
        'n * 8': 'killed',
        'n * 9': 'reach-unknown',
      });
    },
  );
});

test('probes that break one source file cost only that file its detail', async () => {
  const { files, header } = NODE_TEST;
  const project = createProject(
    {
      ...files,
      ...SETTINGS,
      // Node finds the names of a CommonJS module's exports in its text, which a probe changes.
      'src/fee.cjs':
        'const fee = (n) => n * 2;\nconst spare = (n) => n * 3;\nmodule.exports = { fee, spare };\n',
      'src/tax.js': 'export const tax = (n) => n * 4;\n',
      'src/tip.js': 'export const tip = (n) => n * 5;\n',
      'test/a.test.js': `${header} import assert from 'node:assert/strict';
        import { fee } from '../src/fee.cjs'; import '../src/tax.js'; import { tip } from '../src/tip.js';
        test('fee', () => { tip(1); assert.equal(fee(1), 2); });`,
    },
    { runner: null },
  );
  const { mutants } = await project.json<MutateAnswer>('mutate');
  expect(productsOf(mutants)).toEqual({
    'n * 2': 'killed',
    'n * 3': 'reach-unknown',
    'n * 4': 'not-reached',
    'n * 5': 'needs-assertion',
  });
  expect(mutants.filter(({ file, reachedBy }) => file === 'src/fee.cjs' && reachedBy)).toEqual([]);
});
