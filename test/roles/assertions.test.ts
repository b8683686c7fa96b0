import { expect, test } from 'vitest';
import type { MutateAnswer, ProveAnswer } from '../../src/index.ts';
import { createProject } from '../support/project.ts';

test("an assertion is a test's own in a helper, and not in source that is named like a test", async () => {
  const asserts = "import assert from 'node:assert';\nexport const check = (value) => assert.ok(value);\n";
  const defect = (name: string): object => ({
    id: name,
    defect: 'It is off',
    required: 'It is on',
    test: { file: 'test/a.test.js', name },
    mutation: { file: 'src/flags.js', old: `${name} = true`, new: `${name} = false` },
  });
  const project = createProject(
    {
      'package.json': { type: 'module', scripts: { test: 'node --test test/a.test.js' } },
      'src/flags.js': 'export const product = true;\nexport const helper = true;\n',
      'src/index.js': "export * from './ab-test.js';\nexport * from './flags.js';\n",
      'src/ab-test.js': asserts,
      'support/check.js': asserts,
      'test/a.defects.json': { defects: [defect('product'), defect('helper')] },
      'test/a.test.js': `import { test } from 'node:test';
import * as app from '../src/index.js';
import { check } from '../support/check.js';
test('product', () => app.check(app.product));
test('helper', () => check(app.helper));`,
    },
    { runner: null },
  );
  const { defects } = await project.json<ProveAnswer>('prove');
  expect(Object.fromEntries(defects.map(({ id, state }) => [id, state]))).toEqual({
    product: 'unclear',
    helper: 'detected',
  });
  const { mutants } = await project.json<MutateAnswer>('mutate', 'src/flags.js');
  expect(mutants.map(({ evidence }) => evidence)).toEqual(['exception', 'assertion']);
});
