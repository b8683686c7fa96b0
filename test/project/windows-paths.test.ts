import { win32 } from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';
import fc from 'fast-check';
import { expect, test, vi } from 'vitest';
import { isInstalled, isUnder, liesIn, pathOf, rootRelative, staysInside } from '../../src/project/paths.ts';
import { framesOf } from '../../src/runtime/stack.ts';

vi.mock('node:path', async (original) => {
  const { win32 } = await original<typeof import('node:path')>();
  return { ...win32, default: win32 };
});

test.each([
  ['backslashes', 'C:\\shop', 'C:\\shop\\src\\fee.ts', 'src/fee.ts'],
  ['another case', 'C:\\Shop', 'c:\\SHOP\\src\\Fee.ts', 'src/Fee.ts'],
  ['the slashes that Vite uses', 'C:\\shop', 'C:/shop/src/fee.ts', 'src/fee.ts'],
  ['a share', '\\\\host\\share\\shop', '\\\\HOST\\share\\shop\\fee.ts', 'fee.ts'],
  ['the long form that a junction leads to', 'C:\\shop', '\\\\?\\C:\\shop\\src\\fee.ts', 'src/fee.ts'],
  ['the long form of a share', '\\\\host\\share\\shop', '\\\\?\\UNC\\host\\share\\shop\\fee.ts', 'fee.ts'],
])('a path with %s lies inside the root', (_what, root, path, file) => {
  expect(rootRelative(root, path)).toBe(file);
});

test.each([
  ['on another drive', 'C:\\shop', 'D:\\shop\\fee.ts'],
  ['on a share', 'C:\\shop', '\\\\host\\share\\fee.ts'],
  ['on another host', '\\\\host\\share\\shop', '\\\\other\\share\\shop\\fee.ts'],
  ['in a folder whose name only begins alike', 'C:\\shop', 'C:\\shopping\\fee.ts'],
])('a path %s lies outside it', (_what, root, path) => {
  const file = rootRelative(root, path);
  expect([staysInside(file), isUnder('.', file)]).toEqual([false, false]);
});

test('frames and packages are known by their Windows paths', () => {
  const stack =
    'Error\n    at fee (C:\\my shop\\src\\fee.ts:2:3)\n    at C:\\my shop\\node_modules\\x\\i.js:4:5';
  expect(framesOf(stack, '', /runner/)).toEqual([
    { owner: 'project', file: 'C:\\my shop\\src\\fee.ts', line: 2, column: 3 },
    { owner: 'package', file: 'C:\\my shop\\node_modules\\x\\i.js', line: 4, column: 5 },
  ]);
  expect(isInstalled('C:\\shop\\my_node_modules\\x.js')).toBe(false);
});

const name = fc.stringMatching(/^[a-zA-Z\d][\w éÖ#%~.-]{0,6}[a-zA-Z\d]$/);
const names = fc.array(name, { minLength: 1, maxLength: 3 });
const volume = fc.constantFrom('C:', 'd:', '\\\\host\\share');
const rootPath = fc.tuple(volume, names).map(([start, rest]) => [start, ...rest].join('\\'));

/** The ways in which Node, Vite, git and the system spell one folder. */
const respelling = fc.constantFrom<(path: string) => string>(
  (path) => path,
  (path) => path.toUpperCase(),
  (path) => path.toLowerCase(),
  (path) => path.replaceAll('\\', '/'),
  (path) => win32.toNamespacedPath(path),
  (path) => pathOf(win32.toNamespacedPath(path))!,
  (path) => fileURLToPath(pathToFileURL(path, { windows: true }), { windows: true }),
);

test('a file has one root-relative path, however the root is spelled in front of it', () => {
  fc.assert(
    fc.property(rootPath, names, respelling, respelling, (root, below, one, other) => {
      const file = rootRelative(one(root), [other(root), ...below].join('\\'));
      expect([file, staysInside(file)]).toEqual([below.join('/'), true]);
    }),
    { seed: 18 },
  );
});

test('the two rules for whether a path lies in a folder agree', () => {
  const short = fc.array(fc.constantFrom('a', 'ab', 'b'), { maxLength: 3 });
  const path = fc.tuple(volume, short).map(([start, rest]) => `${start}\\${rest.join('\\')}`);
  fc.assert(
    fc.property(path, path, (folder, inner) => {
      expect(liesIn(folder, inner)).toBe(staysInside(rootRelative(folder, inner)));
    }),
    { seed: 18, numRuns: 500 },
  );
});

test('a frame on a share is read', () => {
  expect(framesOf('Error\n    at fee (\\\\host\\share\\fee.ts:2:3)', '', /runner/)).toMatchObject([
    { file: '\\\\host\\share\\fee.ts', line: 2 },
  ]);
});
