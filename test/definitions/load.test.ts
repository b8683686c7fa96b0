import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import type { DefinitionEntry } from '../../src/definitions/definition.ts';
import { loadDefinitions } from '../../src/definitions/load.ts';
import { readSettings } from '../../src/project/settings.ts';
import { definition, edit, SHOP } from '../support/definitions.ts';
import { folderWith, linkTo, writeFiles, type Files } from '../support/folder.ts';
import { refusalOf } from '../support/refusal.ts';

function load(files: Files): DefinitionEntry[] {
  const root = join(folderWith({ 'outside.js': 'a', 'outside.json': '{}' }), '.é (x86) [v2]');
  writeFiles(root, { ...SHOP, ...files });
  return loadDefinitions(root, readSettings(root), join(root, 'state'));
}

const holding = (...ids: string[]): object => ({ defects: ids.map((id) => definition(id)) });
const codes = (entries: DefinitionEntry[]): string[] =>
  entries.map((entry) => `${entry.id} ${entry.state === 'not-proven' ? 'sound' : entry.reasonCode}`);

describe('one definition', () => {
  const LINKS = {
    'src/out.js': linkTo('../outside.js'),
    'src/same.js': linkTo('src/fee.js'),
    'src/aaa.js': 'aaa',
  };
  const INVALID = 'invalid-definition';

  test.each<[object, string, string, string]>([
    [
      { mutation: edit('items > 11', 'a') },
      'anchor-missing',
      'anchor-not-found',
      'nearest text is at src/fee.js:2',
    ],
    [
      { mutation: edit('return', 'a') },
      'anchor-missing',
      'anchor-ambiguous',
      '2 times in src/fee.js (lines 2, 3)',
    ],
    [{ mutation: edit('aa', 'b', 'src/aaa.js') }, 'anchor-missing', 'anchor-ambiguous', '2 times'],
    [{ mutation: edit('a', 'b', 'src/gone.js') }, 'anchor-missing', 'no-mutated-file', 'src/gone.js'],
    [{ mutation: [edit('5', '6'), edit('6', '7')] }, 'anchor-missing', 'anchor-not-found', 'Edit 2'],
    [{ mutation: edit('absent\r\n', 'absent\n') }, INVALID, 'changes-nothing', 'are the same'],
    [{ mutation: [edit('5', ''), edit(';\n}', '5;\n}')] }, INVALID, 'changes-nothing', 'cancel out'],
    [
      { mutation: [edit('absent', ''), edit('> 1', ''), edit('10', '', 'src/same.js')] },
      INVALID,
      'edits-overlap',
      'src/fee.js:2',
    ],
    [{ mutation: edit('a', 'b', '..\\outside.js') }, INVALID, 'outside-root', '../outside.js'],
    [{ mutation: edit('a', 'b', 'C:\\a.js') }, INVALID, 'outside-root', 'absolute'],
    [{ mutation: [edit('absent', ''), edit('a', 'b', 'src/out.js')] }, INVALID, 'outside-root', 'src/out.js'],
    [{ test: { file: 'src/out.js', name: 'a' } }, INVALID, 'outside-root', 'src/out.js'],
    [
      { test: { file: 'test', name: 'a' }, mutation: edit('absent', '') },
      INVALID,
      'no-test-file',
      'no test file',
    ],
    [{ mutation: [] }, INVALID, 'unreadable-definition', 'must hold an edit'],
    [{ mutation: edit('', 'a') }, INVALID, 'unreadable-definition', '`old` must not be empty'],
    [{ defect: undefined }, INVALID, 'unreadable-definition', '`defect` is missing'],
    [{ defect: undefined, defetc: 'a' }, INVALID, 'unreadable-definition', 'Did you mean `defect`?'],
    [
      { test: { file: 'a', name: 'a', occurrence: 0 } },
      INVALID,
      'unreadable-definition',
      '`occurrence` must be',
    ],
  ])('%j is %s (%s), and its neighbour stands', (members, state, reasonCode, words) => {
    const entries = load({
      ...LINKS,
      'a.defects.json': { defects: [definition('bad', members), definition('good')] },
    });
    expect(entries).toMatchObject([
      { id: 'bad', state, reasonCode, reason: expect.stringContaining(words) },
      { id: 'good', state: 'not-proven' },
    ]);
  });

  test('edits apply together, to the real file, and touching is not overlapping', () => {
    const mutation = [
      edit('return 5', 'return 0', '.\\src\\same.js'),
      edit('return 0', 'return 5'),
      edit('10) ', '9) '),
    ];
    expect(
      load({ ...LINKS, 'a.defects.json': { defects: [definition('swap', { mutation })] } }),
    ).toMatchObject([
      {
        place: { file: 'a.defects.json', line: 3, column: 5 },
        variant: [
          {
            file: 'src/fee.js',
            text: 'export function fee(items) {\n  if (items > 9) return 5;\n  return 0;\n}\n',
          },
        ],
        original: [{ file: 'src/fee.js', text: SHOP['src/fee.js'] }],
        edits: [
          { line: 2, column: 15 },
          { line: 2, column: 19 },
          { line: 3, column: 3, before: ['  return 5;'], after: ['  return 0;'] },
        ],
      },
    ]);
  });

  test('a reason is cut at 1,000 characters', () => {
    const reasonFor = (length: number): string => {
      const [entry] = load({
        'a.defects.json': { defects: [definition('a', { mutation: edit('a', 'b', 'x'.repeat(length)) })] },
      });
      return entry && 'reason' in entry ? entry.reason : '';
    };
    const fitting = 1_001 - reasonFor(1).length;
    expect(reasonFor(fitting)).toMatch(/^.{999}\.$/);
    expect(reasonFor(fitting + 1)).toMatch(/^.{999}…$/);
  });
});

describe('files', () => {
  test('every holder of a repeated id is invalid', () => {
    const entries = load({ 'a.defects.json': holding('twin', 'own'), 'b.defects.json': holding('twin') });
    expect(codes(entries)).toEqual(['twin repeated-id', 'own sound', 'twin repeated-id']);
    expect(entries[0]).toHaveProperty('reason', expect.stringContaining('b.defects.json:3:5'));
  });

  test('a broken file, item or frame costs only itself', () => {
    const entries = load({
      'a.defects.json': '{\n"defects": [\n}',
      'b.defects.json': '',
      'c.defects.json': [definition('bare')],
      'd.defects.json': `{"defects": [7, {"id": "twice", "id": "twice"}, ${JSON.stringify(definition('d'))},]}`,
      'e.defects.json': { $schema: 'a', note: 'a', ...holding('e') },
      'f.defects.json': linkTo('../outside.json'),
      'g.defects.json': linkTo('g.defects.json'),
    });
    expect(codes(entries)).toEqual([
      'a.defects.json unreadable-file',
      'b.defects.json unreadable-file',
      'c.defects.json unreadable-file',
      'd.defects.json#1 unreadable-definition',
      'twice unreadable-definition',
      'd sound',
      'e.defects.json unreadable-file',
      'e sound',
      'f.defects.json outside-root',
      'g.defects.json unreadable-file',
    ]);
  });

  test('the default search skips what is not the project’s, and reads a linked file once', () => {
    const entries = load({
      '.config/a.defects.json': holding('dotted'),
      'b.defects.json': linkTo('kept/b.json'),
      'c.defects.json': linkTo('kept/b.json'),
      'kept/b.json': holding('linked'),
      'src/loop': linkTo('src'),
      'src/node_modules/p/a.defects.json': holding('installed'),
      'state/a.defects.json': holding('state'),
      'worktree/.git': '',
      'worktree/a.defects.json': holding('dotted'),
    });
    expect(codes(entries)).toEqual(['dotted sound', 'linked sound']);
  });

  test('patterns choose files, and one that matches nothing is an entry', () => {
    const entries = load({
      'redproof.json': { defects: ['specs/*.json', '!specs/old.json', 'app/[id]', 'gone/*.json'] },
      'specs/a.json': holding('a'),
      'specs/old.json': holding('old'),
      'app/[id]/b.defects.json': holding('b'),
      'c.defects.json': holding('c'),
    });
    expect(codes(entries)).toEqual(['gone/*.json pattern-matches-nothing', 'b sound', 'a sound']);
    expect(entries[0]?.place).toEqual({ file: 'redproof.json', line: 6, column: 5 });
  });

  test('no definitions is a refusal whose sample is itself a readable definition', () => {
    const { code, message, next } = refusalOf(() => load({ 'a.defects.json': holding() }));
    expect([code, message]).toEqual(['no-definitions', expect.stringContaining('*.defects.json')]);
    const files = {
      'a.defects.json': next.slice(next.indexOf('{')),
      'test/fee.test.ts': '',
      'src/fee.ts': 'items > 10',
    };
    expect(codes(load(files))).toEqual(['free-shipping-boundary sound']);
  });

  test('100,000 definitions are read and one more is refused', () => {
    const full = JSON.stringify({
      defects: Array.from({ length: 100_000 }, (_, index) => definition(`${index}`, { defect: 'a' })),
    });
    expect(load({ 'a.defects.json': full }).filter(({ state }) => state === 'not-proven').length).toBe(
      100_000,
    );
    expect(refusalOf(() => load({ 'a.defects.json': full, 'b.defects.json': holding('more') })).code).toBe(
      'too-many-definitions',
    );
  });
});
