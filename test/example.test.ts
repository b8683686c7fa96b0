import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { startNode } from './support/child.ts';
import { folderWith } from './support/folder.ts';
import { temporaryFolderAt } from './support/platform.ts';

test('the example shows a detection, a survivor, a caught fix, a blind one and a weakened test, and leaves nothing', async () => {
  const temporary = folderWith();
  const script = join(import.meta.dirname, '../scripts/show-example.js');
  const { exit, stdout, stderr } = await startNode([script], temporary, temporaryFolderAt(temporary)).ended;

  expect(exit, stderr).toBe(0);
  const [, proved, caught, blind, checked, weakened] = stdout.split('$ redproof ');
  expect(proved).toContain('✓ free-shipping-boundary');
  expect(proved).toContain('✗ express-at-standard-fee survived');
  expect(caught).toMatch(/^caught: /m);
  expect(blind).toMatch(/^blind: /m);
  expect(checked).toMatch(/The tests notice .* mutants/);
  expect(weakened).toMatch(
    /The tests got weaker[^]*was killed by test\/fee\.test\.js › charges for ten items/,
  );
  expect(readdirSync(temporary).filter((name) => name.startsWith('redproof-example-'))).toEqual([]);
});
