import { expect, test } from 'vitest';
import { changeRoleOf } from '../../src/fixes/change/roles.ts';
import { roleByName } from '../../src/roles/names.ts';

const roleOf = (file: string, oldText?: string, newText?: string): string =>
  changeRoleOf({ file, oldText, newText }, roleByName(file));

test.each([
  [
    'test',
    [
      'a.spec.tsx',
      'test/data/README.md',
      'src/__mocks__/a.js',
      'src/a.fixture.ts',
      'test/fixtures/p/package.json',
    ],
  ],
  [
    'source',
    ['src/history.js', 'data/rate.txt', 'config/app.yml', 'vite.config.ts', 'src/docs/route.ts', 'logo.png'],
  ],
  ['docs', ['README.md', 'packages/a/CHANGELOG.md', 'docs/guide/a.png', 'LICENSE', '.changeset/a.md']],
  ['build', ['.github/workflows/ci.yml', '.gitignore', 'Dockerfile', 'eslint.config.js']],
  ['tooling', ['tsconfig.json', 'rollup.config.mjs', 'src/prompts/a.md', 'docs/site.js']],
  ['dependency', ['yarn.lock', 'apps/a/pnpm-lock.yaml', 'patches/a+1.0.0.patch']],
  ['types', ['src/a.d.ts']],
])('knows %s by name', (role, files) => {
  expect(files.filter((file) => roleOf(file) !== role)).toEqual([]);
});

test.each([
  ['dependency', 'package.json', { dependencies: { a: '1' } }, { dependencies: { a: '2' } }],
  ['dependency', 'e2e/package.json', {}, { devDependencies: { a: '2' } }],
  ['source', 'package.json', { exports: { a: 1, b: 2 } }, { exports: { b: 2, a: 1 } }],
  ['tooling', 'package.json', { version: '1' }, { version: '2' }],
  [
    'tooling',
    'package-lock.json',
    { packages: { '': { version: '1' } } },
    { packages: { '': { version: '2' } } },
  ],
])('gives the role %s to this edit of %s', (role, file, before, after) => {
  expect(roleOf(file, JSON.stringify(before), JSON.stringify(after))).toBe(role);
});
