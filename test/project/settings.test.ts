import { Ajv } from 'ajv';
import * as v from 'valibot';
import { expect, test } from 'vitest';
import { readSettings, settingsShape, type Settings } from '../../src/project/settings.ts';
import { folderWith, linkTo } from '../support/folder.ts';
import { refusalOf } from '../support/refusal.ts';
import { shippedSchema } from '../support/schemas.ts';

const DEFAULTS: Settings = {
  defects: ['**/*.defects.json'],
  defectsPlaces: [],
  assertionErrors: [],
  inputs: {},
  nonInputs: [],
  nonInputVariables: [],
  workspaces: {},
  skip: [],
  mutate: { exclude: [], logging: [] },
  allowPrograms: [],
};

const read = (content: string | object): Settings =>
  readSettings(folderWith({ 'redproof.json': content, 'apps/db/a.js': '' }));

test('an absent or empty file gives the defaults', () => {
  expect(readSettings(folderWith())).toEqual(DEFAULTS);
  expect(read('// Nothing yet.\n')).toEqual(DEFAULTS);
  expect(read('{}')).toEqual(DEFAULTS);
});

test('shorthand and Windows paths come to the full form', () => {
  const settings = read({
    defects: '.\\test\\*.json',
    assertionErrors: 'QueryError',
    inputs: 'schema.sql',
    nonInputs: ['./docs/\\[draft\\]/*'],
    workspaces: {
      '.\\apps\\db\\': { tests: 'test/*.js', env: { PORT: 80 }, nodeOptions: '--import tsx', jobs: 1 },
    },
    prepare: 'npm run build',
    mutate: 'src/**',
  });
  expect(settings).toEqual({
    ...DEFAULTS,
    defects: ['test/*.json'],
    defectsPlaces: [{ file: 'redproof.json', line: 2, column: 14 }],
    assertionErrors: ['QueryError'],
    inputs: { '**': ['schema.sql'] },
    nonInputs: ['docs/\\[draft\\]/*'],
    workspaces: {
      'apps/db': {
        entries: [{ tests: ['test/*.js'], env: { PORT: '80' }, nodeOptions: ['--import', 'tsx'] }],
        jobs: 1,
        background: true,
      },
    },
    prepare: 'npm run build',
    mutate: { include: ['src/**'], exclude: [], logging: [] },
  });
});

test.each([
  ['{"asertionErrors": []}', '1:2', 'Did you mean `assertionErrors`?'],
  ['{"secret": 1}', '1:2', 'The members here are `defects`'],
  ['{"assertionErrors": ["A", "Error"]}', '1:27', '`assertionErrors` cannot hold `Error`'],
  ['{"prepare": ["secret"]}', '1:13', '`prepare` must be text'],
  ['{"prepare": "a", "prepare": "secret"}', '1:18', 'given twice'],
  ['{"defects": "../secret/*"}', '1:13', 'inside it'],
  ['{"nonInputVariables": "*"}', '1:23', 'PREFIX_*'],
  ['{"workspaces": {"secret": {}}}', '1:17', '`workspaces` must name folders that exist'],
  ['{"workspaces": {"..": {}}}', '1:17', 'inside the root'],
  ['{"workspaces": {".": {"jobs": 0}}}', '1:31', '`jobs` must be a whole number'],
  ['{"workspaces": {".": {"env": {"secret": null}}}}', '1:41', '`env` must hold text'],
  ['{"workspaces": []}', '1:16', 'must be an object'],
  ['["secret"]', '1:1', 'must be an object'],
])('%s is refused at %s, without a quote', (text, place, words) => {
  const { code, message, next } = refusalOf(() => read(text));
  expect(code).toBe('bad-settings');
  expect(message).toContain(`redproof.json:${place}: `);
  expect(`${message} ${next}`).toContain(words);
  expect(message + next).not.toContain('secret');
});

test.each(['assertionErrors', 'nonInputVariables', 'allowPrograms'] as const)(
  '%s takes 256 names and not 257',
  (member) => {
    const names = (length: number): object => ({
      [member]: Array.from({ length }, (_, index) => `N${index}`),
    });
    expect(read(names(256))[member]).toHaveLength(256);
    expect(refusalOf(() => read(names(257))).message).toContain('limit of 256');
  },
);

test('a link that leads nowhere is not taken for no settings', () => {
  const root = folderWith({ 'redproof.json': linkTo('gone.json') });
  expect(refusalOf(() => readSettings(root)).message).toContain('cannot be read (ENOENT)');
});

test('the shipped JSON Schema accepts and rejects what the reader does', () => {
  const shape = settingsShape(folderWith());
  const bySchema = new Ajv().compile(shippedSchema('settings'));
  const scalars = ['a', 'A_*', '*', 'a b', 'Error', '', ' ', 0, 1, 1.5, true, null];
  const values = [
    ...scalars.flatMap((value) => [value, [value], ['a', value], [[value]], { a: value }, { a: [value] }]),
    ...[0, 256, 257].map((length) => Array.from({ length }, () => 'a')),
    {},
  ];
  const setting = (names: string): object[] =>
    names.split(' ').flatMap((name) => values.map((value) => ({ [name]: value })));
  const documents = [
    ...values,
    ...setting(
      '$schema defects assertionErrors inputs nonInputs nonInputVariables prepare mutate allowPrograms other',
    ),
    ...setting('include exclude operators logging other').map((mutate) => ({ mutate })),
    ...[...values, ...setting('runner config tests scripts env nodeOptions jobs background other')].map(
      (workspace) => ({ workspaces: { '.': workspace } }),
    ),
  ];
  expect(documents.filter((document) => bySchema(document) !== v.is(shape, document))).toEqual([]);
  expect(new Set(documents.map((document) => bySchema(document)))).toEqual(new Set([true, false]));
});
