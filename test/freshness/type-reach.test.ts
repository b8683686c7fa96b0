import { expect, test } from 'vitest';
import { Disk } from '../../src/freshness/check/disk.ts';
import type { Seen } from '../../src/model/record.ts';
import { withTypesNarrowed } from '../../src/freshness/record/type-reach.ts';
import { folderWith, type Files } from '../support/folder.ts';
import { emptyMemory } from '../support/records.ts';

/** Whether all of `other.ts` counts for a test that loaded `a.test.ts`, where a checker read every file. */
function countsWhole(files: Files): boolean {
  const all = { 'a.test.ts': 'export {};', 'other.ts': 'export const other = () => 1;', ...files };
  const root = folderWith(all);
  const checked = Object.keys(all).filter((file) => file !== 'a.test.ts' && !file.startsWith('node_modules'));
  const inputs: Seen[] = [
    { kind: 'module', key: 'a.test.ts' },
    ...checked.map((key): Seen => ({ kind: 'file', key, by: 'checker' })),
  ];
  const narrowed = withTypesNarrowed(inputs, new Disk({ root, stateDir: root }, emptyMemory()));
  return narrowed.find(({ key }) => key === 'other.ts')?.functions === undefined;
}

test.each<[string, boolean, Files]>([
  ['nothing imports it', false, {}],
  [
    'the test imports only packages',
    false,
    {
      'a.test.ts': "import 'node:fs'; import type { A } from 'a';",
      'node_modules/@types/a/package.json': {},
    },
  ],
  ['the test imports its types', true, { 'a.test.ts': "import type { other } from './other.js';" }],
  [
    'a type that the test imports does',
    true,
    { 'a.test.ts': "import './types';", 'types.d.ts': "export type T = typeof import('./other');" },
  ],
  [
    'a global declaration imports it',
    true,
    { 'env.ts': "import { other } from './other'; declare global { const o: typeof other }" },
  ],
  ['it is a script', true, { 'other.ts': 'function other() { return 1; }' }],
  ['an import cannot be followed', true, { 'a.test.ts': "import type { A } from '@app/a';" }],
])('narrows or not where %s', (_, whole, files) => {
  expect(countsWhole(files)).toBe(whole);
});
