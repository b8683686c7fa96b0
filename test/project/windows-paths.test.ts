import { expect, test, vi } from 'vitest';
import { isInstalled, isUnder, rootRelative, staysInside } from '../../src/project/paths.ts';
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
