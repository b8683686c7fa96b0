import { expect, test } from 'vitest';
import type { DefectsAnswer } from '../../src/index.ts';
import { definition, edit, SHOP } from '../support/definitions.ts';
import type { Files } from '../support/folder.ts';
import { createProject, type Project } from '../support/project.ts';

const DRIFTED = definition('drifted', { mutation: edit('> 11', '') });

function shop(defects: object[] = [definition('fee')], files: Files = {}): Project {
  const config = { 'vitest.config.js': 'throw new Error("A query executed project code");' };
  return createProject({ ...SHOP, ...config, 'a.defects.json': { defects }, ...files }, { runner: null });
}

test.each([
  [['porve'], null, 'Did you mean prove?'],

  [['prove', '--agianst', 'main'], 'prove', 'Did you mean --against?'],
  [['prove', '--isolat'], 'prove', 'Did you mean --isolate?'],
  [['prove', '--jobs', '0'], 'prove', 'whole number from 1'],
  [['prove', '--timeout', '5s'], 'prove', 'whole number'],
  [['prove', '--ids', ','], 'prove', 'one or more'],
  [['prove', '--fail-on', 'all'], 'prove', 'blind, inconclusive'],
  [['prove', '--format', 'text'], 'prove', 'contradict'],
  [['defects', '--out', 'a.docx'], 'defects', 'names no format'],
  [['defects', '--out', 'a.csv'], 'defects', 'has no csv report'],
  [['defects', '--limit', '501'], 'defects', 'from 1 to 500'],
])('%j is wrong usage, in one document', async (args, command, words) => {
  const answer = await shop().json<{ reason: string; next: string }>(...args);
  expect(answer).toMatchObject({ schemaVersion: 1, command, ok: false, code: 'usage', exit: 2 });
  expect(`${answer.reason} ${answer.next}`).toContain(words);
});

test('help shows a command’s own flags and the shared ones', async () => {
  const { exit, stdout } = await shop().run('help', 'prove');
  expect(exit).toBe(0);
  expect(stdout).toMatch(/--ids[^]*--json/);
});

test('a refusal goes to stderr with its place and next step, and no stack', async () => {
  expect(await shop([], { 'redproof.json': '{"defcts": []}' }).run('prove')).toMatchObject({
    exit: 3,
    stdout: '',
    stderr: 'redproof: redproof.json:1:2: This member is unknown.\nDid you mean `defects`?\n',
  });
});

test('defects gates only with --check, and changes nothing', async () => {
  const project = shop([definition('fee'), DRIFTED]);
  const before = project.snapshot();
  expect(await project.json('defects')).toMatchObject({
    exit: 0,
    verified: false,
    filtered: false,
    counts: { 'not-proven': 1, 'anchor-missing': 1 },
  });
  expect(await project.json('defects', '--check')).toMatchObject({
    exit: 1,
    ok: true,
    defects: [{ id: 'drifted' }, { id: 'fee' }],
  });
  expect(project.snapshot()).toEqual(before);
  expect((await shop().run('defects', '--check')).exit).toBe(0);
});

test('a list holds 500 definitions, says what it leaves out, and pages on', async () => {
  const many = (length: number): Project =>
    shop(Array.from({ length }, (_, index) => definition(`d${index}`)));
  expect(await many(500).json('defects', '--limit', '500')).toMatchObject({ leftOut: { defects: 0 } });

  const project = many(501);
  const first = await project.json<DefectsAnswer>('defects');
  expect([first.defects.length, first.leftOut.defects, first.counts['not-proven']]).toEqual([500, 1, 501]);
  expect(await project.json('defects', '--offset', '500')).toMatchObject({ defects: [{ id: 'd500' }] });
  expect((await project.run('defects', '--limit', '2')).stdout).toContain(
    'leaves out 499 named defects; --offset 2',
  );
});

test('--out takes its format from the extension, and never keeps an earlier answer', async () => {
  const project = shop();
  expect((await project.run('defects', '--out', 'out/a.json')).stdout).toMatch(/^1 named defect is valid/);
  expect(JSON.parse(project.read('out/a.json'))).toMatchObject({ command: 'defects', ok: true });

  await project.run('defects', 'nowhere', '--out', 'out/a.json');
  expect(JSON.parse(project.read('out/a.json'))).toMatchObject({ ok: false, code: 'unknown-path' });
  expect(await project.json('defects', '--out', 'out')).toMatchObject({ exit: 3, code: 'cannot-write' });
});

test('a reader that leaves early causes no noise', async () => {
  const { child, ended } = shop().start(['defects']);
  child.stdout.destroy();
  expect(await ended).toMatchObject({ exit: 0, stderr: '' });
});

test('escapes in a definition never reach the terminal', async () => {
  const hostile = '\u001B]0;title\u0007\n::error::x';
  const { stdout } = await shop([{ ...DRIFTED, id: hostile, defect: hostile }]).run('defects');
  expect(stdout).toContain('\\u001b]0;title\\u0007\\n::error::x');
  expect(stdout).not.toContain('\u001B');
});
