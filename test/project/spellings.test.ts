// One file has one spelling on a disk that ignores letter case and Unicode form. The disk is imitated here.
import type * as Fs from 'node:fs';
import { basename, dirname, join } from 'node:path';
import fc from 'fast-check';
import { describe, expect, test, vi } from 'vitest';
import { projectFiles } from '../../src/project/files.ts';
import { realPath, rootRelative, spelledOnDisk } from '../../src/project/paths.ts';
import { VariantTexts } from '../../src/runtime/variant-texts.ts';
import { folderWith } from '../support/folder.ts';

const disk = vi.hoisted(() => ({ kind: 'exact' }));

vi.mock('node:fs', async (original) => {
  const fs = await original<typeof Fs>();
  const key = (name: string): string => name.normalize().toLowerCase();
  const found = (path: string): string => {
    if (disk.kind === 'exact' || dirname(path) === path) return path;
    const folder = found(dirname(path));
    const names = fs.existsSync(folder) ? fs.readdirSync(folder) : [];
    return join(folder, names.find((name) => key(name) === key(basename(path))) ?? basename(path));
  };
  const native = (path: string): string => {
    const real = fs.realpathSync.native(found(path));
    return disk.kind === 'mounted in Linux' ? path : real;
  };
  const imitated = {
    ...fs,
    existsSync: (path: string) => fs.existsSync(found(path)),
    lstatSync: (path: string, options: object) => fs.lstatSync(found(path), options),
    readdirSync: (path: string, options: object) => fs.readdirSync(found(path), options as never),
    realpathSync: Object.assign((path: string) => path, { native }),
  };
  return { ...imitated, default: imitated };
});

const FILE = 'Src/Café/fee.js';
const spelling = fc
  .tuple(
    fc.array(fc.boolean(), { minLength: FILE.length, maxLength: FILE.length }),
    fc.constantFrom('NFC', 'NFD'),
  )
  .map(([upper, form]) =>
    FILE.replace(/./g, (letter, at: number) =>
      upper[at] ? letter.toUpperCase() : letter.toLowerCase(),
    ).normalize(form),
  );

describe.each(['macOS', 'mounted in Linux'])('a disk that ignores spellings (%s)', (kind) => {
  test.each(['NFC', 'NFD'])('gives a file that is stored in %s one name, and its variant', (form) => {
    disk.kind = 'exact';
    const root = folderWith({ [FILE.normalize(form)]: '', 'other/fee.js': '' });
    disk.kind = kind;
    const texts = new VariantTexts([[join(root, FILE), 'changed']]);
    fc.assert(
      fc.property(spelling, (spelled) => {
        const path = join(root, spelled);
        expect([rootRelative(root, spelledOnDisk(path)), rootRelative(root, realPath(path))]).toEqual([
          FILE,
          FILE,
        ]);
        expect(texts.get(path)).toBe('changed');
      }),
      { seed: 18, numRuns: 20 },
    );
    expect(texts.has(join(root, 'other/Fee.js'))).toBe(false);
    expect(projectFiles(root).toSorted()).toEqual([FILE, 'other/fee.js']);
  });
});

test.skipIf(process.platform !== 'linux')(
  'names that differ only in spelling stay two files where the disk has both',
  () => {
    disk.kind = 'exact';
    const files = ['Fee.js', 'fee.js', 'é.js'.normalize('NFD'), 'é.js'];
    const root = folderWith(Object.fromEntries(files.map((file) => [file, ''])));
    expect(files.map((file) => rootRelative(root, spelledOnDisk(join(root, file))))).toEqual(files);
    const texts = new VariantTexts([1, 3].map((at) => [join(root, files[at]!), 'changed']));
    expect(files.map((file) => texts.has(join(root, file)))).toEqual([false, true, false, true]);
  },
);
