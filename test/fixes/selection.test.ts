import { join } from 'node:path';
import { expect, test } from 'vitest';
import type { VerifyAnswer } from '../../src/index.ts';
import { BROKEN, FIXED, fixedShop, STRONG, testFile, verdicts, WEAK } from './shop.ts';

test('runs the users of a changed helper or fixture, names a test that nothing runs, and leaves the rest', async () => {
  const project = fixedShop(
    {
      'vitest.config.js': "export default { test: { include: ['test/*.test.js', 'checks/*.js'] } };",
      'test/support/index.js': "export * from './rows.js';",
      'test/support/rows.js': 'export const rows = [1];',
      'test/rows.test.js': testFile(
        "import { rows } from './support';",
        "test.each(rows)('row %i', (n) => expect(fee(n)).toBe(5));",
      ),
      'test/baskets/2': '',
      'test/files.test.js': testFile(
        "import { readdirSync } from 'node:fs';",
        "test.each(readdirSync('test/baskets'))('file %s', (n) => expect(fee(n)).toBe(5));",
      ),
      'test/unrelated.test.js': testFile("test('baskets', () => expect(1).toBe(2));"),
    },
    {
      'test/support/rows.js': 'export const rows = [1, 10];',
      'test/baskets/3': '',
      'checks/own-pattern.js': testFile(STRONG),
      'test/deep/lost.test.js': '',
    },
  );
  const answer = await project.json<VerifyAnswer>('verify');
  expect(answer.tests.map(({ file, name, verdict, changed }) => [name[0] ?? file, verdict, changed])).toEqual(
    [
      ['strong', 'caught', true],
      ['row 10', 'caught', true],
      ['test/deep/lost.test.js', 'inconclusive', true],
      ['file 3', 'non-discriminating', true],
      ['file 2', 'non-discriminating', false],
      ['row 1', 'non-discriminating', false],
    ],
  );
});

test('does not lay code over the base because its folder reads as tests', async () => {
  const passOn = "export * from './spec/fee.js';";
  const project = fixedShop(
    { 'src/fee.js': passOn, 'src/spec/fee.js': BROKEN },
    { 'src/fee.js': passOn, 'src/spec/fee.js': FIXED, 'test/fee.test.js': testFile(STRONG) },
  );
  expect(verdicts(await project.json<VerifyAnswer>('verify'))).toEqual({ strong: 'caught assertion' });
});

test('a catch in any launch counts, and --workspace keeps to one', async () => {
  const project = fixedShop(
    {
      'app/package.json': { type: 'module', scripts: { test: 'ITEMS=1 vitest run && ITEMS=10 vitest run' } },
    },
    {
      'test/fee.test.js': testFile(WEAK),
      'app/fee.test.js': testFile("test('items', () => expect(fee(process.env.ITEMS)).toBe(5));"),
    },
  );
  expect(await project.json('verify', '--workspace', 'app')).toMatchObject({
    workspace: 'app',
    tests: [{ workspace: 'app', verdict: 'caught', launch: 'launch 2 of 2' }],
  });
});

test('withholds a verdict on live code, and names `prepare` for an ignored file', async () => {
  const project = fixedShop({ '.gitignore': 'node_modules\ndist\n', 'dist/fee.js': FIXED }, {});
  project.write({
    'test/live.test.js': testFile(STRONG).replace('../src', join(project.root, 'src')),
    'test/built.test.js': testFile(STRONG).replace('../src', '../dist'),
  });
  const answer = await project.json<VerifyAnswer>('verify', '--against', 'HEAD~');
  expect(verdicts(answer)).toEqual({
    strong: 'inconclusive identity-unproven',
    'test/built.test.js': 'inconclusive red-on-fix',
  });
  expect(answer.tests[0]?.reason).toMatch(/\bdist\b.*`prepare`/);
});
