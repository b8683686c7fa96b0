import fs from 'node:fs';
import { join } from 'node:path';
import { afterEach, expect, test, vi } from 'vitest';
import { appendItem } from '../../src/definitions/append.ts';
import { remove } from '../../src/process/held-files.ts';
import { scratchFolder } from '../../src/process/scratch.ts';
import { folderWith } from '../support/folder.ts';
import { refusalOf } from '../support/refusal.ts';

afterEach(() => void vi.restoreAllMocks());

/** Makes a function of `fs` fail some times, and makes the pauses between the tries take no time. */
function failing(name: 'rmSync' | 'renameSync', code: string, times: number) {
  vi.spyOn(Atomics, 'wait').mockReturnValue('timed-out');
  const spy = vi.spyOn(fs, name);
  for (let count = 0; count < times; count++)
    spy.mockImplementationOnce(() => {
      throw Object.assign(new Error(code), { code });
    });
  return spy;
}

test.each(['EBUSY', 'EPERM', 'EACCES'])('a file that is held for a moment (%s) is saved', (code) => {
  const root = folderWith({ 'list.json': { items: [] } });
  failing('renameSync', code, 3);
  appendItem(root, 'list.json', 'items', { id: 1 });
  expect(JSON.parse(fs.readFileSync(join(root, 'list.json'), 'utf8'))).toEqual({ items: [{ id: 1 }] });
});

test('a file that stays held is left as it was, with no draft beside it', () => {
  const root = folderWith({ 'list.json': '{ "items": [] }' });
  failing('renameSync', 'EBUSY', 100);
  expect(refusalOf(() => appendItem(root, 'list.json', 'items', {})).code).toBe('cannot-save');
  expect([fs.readdirSync(root), fs.readFileSync(join(root, 'list.json'), 'utf8')]).toEqual([
    ['list.json'],
    '{ "items": [] }',
  ]);
});

test('another error is not tried again', () => {
  const spy = failing('rmSync', 'EROFS', 1);
  expect(() => remove(folderWith())).toThrow('EROFS');
  expect(spy).toHaveBeenCalledOnce();
});

test('a scratch folder that cannot be removed is left without an error', () => {
  const scratch = scratchFolder('test');
  failing('rmSync', 'EBUSY', 100);
  scratch.remove();
  expect(fs.existsSync(scratch.path)).toBe(true);
});
