import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import type { Definition } from '../../src/definitions/definition.ts';
import { editsOf } from '../../src/definitions/edits.ts';
import { loadDefinitions } from '../../src/definitions/load.ts';
import { SourceText } from '../../src/definitions/source-text.ts';
import { idFrom, saveDefinition, type SavedDefinition } from '../../src/definitions/write.ts';
import { readSettings } from '../../src/project/settings.ts';
import { folderWith, linkTo, type Files } from '../support/folder.ts';

const SHOP = { 'src/fee.js': 'export const fee = (items) => items > 10;\n', 'test/fee.test.js': '' };

const definitionTo = (operator: string): Definition => ({
  id: 'fee',
  defect: 'Wrong',
  test: { file: 'test/fee.test.js', name: ['ten'] },
  mutation: [{ file: 'src/fee.js', old: '> 10', new: `${operator} 10` }],
});

function shop(files: Files = {}): { root: string; save(operator: string): SavedDefinition; ids(): string[] } {
  const root = folderWith({ ...SHOP, ...files });
  const settings = readSettings(root);
  return {
    root,
    save: (operator) => saveDefinition({ root, settings }, definitionTo(operator)),
    ids: () => loadDefinitions(root, settings).map(({ id, state }) => `${id} ${state}`),
  };
}

test('grown anchors match once, never overlap, and make exactly the splices', () => {
  const piece = fc.string({ unit: fc.constantFrom('a', 'b', ' ', '\n', '}\n', 'a\n'), maxLength: 8 });
  const parts = fc.array(fc.record({ kept: piece, old: piece, text: piece }), { minLength: 1, maxLength: 5 });
  const property = fc.property(parts, piece, (list, tail) => {
    let plain = '';
    const splices = list.map(({ kept, old, text }) => {
      plain += kept + old;
      return { start: plain.length - old.length, end: plain.length, text };
    });
    plain += tail;
    fc.pre(plain !== '');
    const source = new SourceText('a.js', plain);
    const anchored = editsOf('a.js', plain, splices).map(({ old, new: text }) => {
      const [start = -1, ...more] = old === '' ? [] : source.matches(old, 2);
      expect([start >= 0, more]).toEqual([true, []]);
      return { start, end: start + old.length, text };
    });
    expect(anchored.filter(({ start }, index) => start < (anchored[index - 1]?.end ?? 0))).toEqual([]);
    expect(source.spliced(anchored)).toBe(source.spliced(splices));
  });
  fc.assert(property, { seed: 1, numRuns: 2_000 });
});

test('a definition lands beside its test, once, under an id that is free', () => {
  const project = shop();
  const file = 'test/fee.defects.json';
  expect(['>=', '<', '>='].map((text) => project.save(text))).toEqual([
    { id: 'fee', file, added: true },
    { id: 'fee-2', file, added: true },
    { id: 'fee', file, added: false },
  ]);
  expect(project.ids()).toEqual(['fee not-proven', 'fee-2 not-proven']);
  expect(idFrom(`Charge for “ten” ${'items '.repeat(20)}`)).toMatch(/^charge-for-ten(?:-items){7}$/);
});

test.each(['', ',', ' // why\r\n', ', /* ] */'])(
  'a file keeps its encoding and the %j after its last item',
  (after) => {
    const head = `\uFEFF{\r\n\t"defects": [${JSON.stringify(definitionTo('<'))}`;
    const project = shop({ 'test/fee.defects.json': Buffer.from(`${head}${after}]\r\n}`, 'utf16le') });
    project.save('>=');
    const text = readFileSync(join(project.root, 'test/fee.defects.json'), 'utf16le');
    expect(text.slice(0, text.indexOf('\r\n\t\t{'))).toBe(`${head},${after.replace(',', '').trimEnd()}`);
    expect(text).not.toMatch(/[^\r]\n/);
    expect(project.ids()).toEqual(['fee not-proven', 'fee-2 not-proven']);
  },
);

test.each([
  ['defects/*.json', 'defects/fee.defects.json'],
  ['all.json', 'all.json'],
  ['named', 'named/fee.defects.json'],
])('with the pattern %s it goes to %s, where it is found', (defects, file) => {
  const project = shop({ 'redproof.json': { defects } });
  expect(project.save('>=').file).toBe(file);
  expect(project.ids()).toEqual(['fee not-proven']);
});

test('a broken file is never written over, nor one outside the root', () => {
  const broken = shop({ 'test/fee.defects.json': '{ "defects": [' });
  expect(() => broken.save('>=')).toThrow(/test\/fee\.defects\.json:1/);
  expect(readFileSync(join(broken.root, 'test/fee.defects.json'), 'utf8')).toBe('{ "defects": [');
  const linked = shop({ 'redproof.json': { defects: 'out/*.json' }, out: linkTo(folderWith()) });
  expect(() => linked.save('>=')).toThrow(/match no file/);
});
