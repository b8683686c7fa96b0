import { join } from 'node:path';
import { expect, test } from 'vitest';
import { findRoot } from '../../src/project/root.ts';
import { folderWith, linkTo } from '../support/folder.ts';
import { refusalOf } from '../support/refusal.ts';

test.each([
  ['settings outrank a nearer repository', ['redproof.json', 'a/.git/HEAD', 'a/b/package.json'], '.'],
  ['a repository outranks a nearer package', ['a/.git', 'a/b/package.json'], 'a'],
  ['the nearest package is the last resort', ['package.json', 'a/b/package.json'], 'a/b'],
])('%s', (_name, files, root) => {
  const top = folderWith(Object.fromEntries([...files, 'a/b/c/d.js'].map((file) => [file, ''])));
  expect(findRoot(join(top, 'a/b/c'))).toBe(join(top, root));
});

test('a given root needs no marker, is made real, and must be a folder', () => {
  const top = folderWith({ 'real/a.js': '', link: linkTo('real') });
  expect(findRoot(top, 'link')).toBe(join(top, 'real'));
  expect(refusalOf(() => findRoot(top, 'real/a.js')).code).toBe('no-project');
});
