// The language server with a plain client: its actions, its faults, and files as people save them.
import { existsSync, readFileSync, watch } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { expect, test } from 'vitest';
import { TextDocument } from 'vscode-languageserver-textdocument';
import type { SummaryAnswer } from '../../src/index.ts';
import { isAlive } from '../../src/process/alive.ts';
import { startDaemon } from '../support/daemon.ts';
import { textOf } from '../../src/project/files.ts';
import { Editor } from '../support/editor.ts';
import { FEE, FEE_SOURCE, FEE_TEST, feeProject, feeTest } from '../support/fee-project.ts';
import type { Project } from '../support/project.ts';
import { NODE_TEST, subjectOf } from '../support/subjects.ts';

const VITEST = subjectOf('vitest4');
const AT_REST = [`${FEE}:2 mutant-survived`, `${FEE}:5 not-reached`];

async function withSurvivor(project: Project, files = [FEE, FEE_TEST]): Promise<Editor> {
  const editor = await Editor.open(project, files);
  await editor.until(() => editor.marks(FEE, 'mutant-survived').length > 0);
  return editor;
}

const shows = (editor: Editor, marks: string[]): Promise<void> =>
  editor.until(() => editor.allMarks().join() === marks.join());

const pidOf = async (project: Project): Promise<number> =>
  (await project.json<SummaryAnswer>('summary')).daemon!.pid;

test('a survivor is accepted and then detected, and its anchor is repaired', async () => {
  // The title holds what separates the titles of a test's name.
  const project = feeProject(NODE_TEST, {
    [FEE_TEST]: feeTest(NODE_TEST).replace('is charged', 'if 10 > n, $&'),
  });
  const editor = await withSurvivor(project);
  const definitions = 'test/fee.defects.json';
  await editor.choose(FEE, 2, /^Accept .*small order” must detect: n > 10 → n >= 10/);
  await editor.until(() => editor.marks(definitions, 'defect-not-detected').length === 1);

  editor.replace(FEE_TEST, 'fee(1)', 'fee(10)');
  await editor.until(async () =>
    /^6: passed · current · fee-equality-\w+: detected$/.test((await editor.lenses(FEE_TEST))[0]!),
  );
  await shows(editor, [`${FEE}:5 not-reached`]);

  project.commit('Accept');
  editor.openFile(definitions);
  editor.save(FEE, FEE_SOURCE.replace('fee(n) {\n  return n', 'fee(items) {\n  return items'));
  await editor.until(() => editor.marks(definitions, 'definition-invalid').length === 1);
  await editor.choose(definitions, editor.marks(definitions)[0]!.range.start.line + 1, /^Repair/);
  expect(editor.messages.at(-1)).toMatch(/was repaired/);
  await shows(editor, [`${FEE}:5 not-reached`]);
});

test('marks and edits are right with CRLF, a byte order mark and wide characters, and ignored mutants leave', async () => {
  const source = `\uFEFFexport function fee(n) { /* 😀 */ return n > 10 ? 0 : 5; }\r\nexport const tag = (n) => \`\r\n\${n + 1}\`;\r\n`;
  const tests = feeTest(NODE_TEST)
    .replace('{ fee }', '{ fee, tag }')
    .replace('assert.equal(fee(1)', 'tag(1); $&');
  const project = feeProject(NODE_TEST, {
    [FEE]: source,
    [FEE_TEST]: `\uFEFF${tests.replaceAll('\n', '\r\n')}`,
  });
  const editor = await withSurvivor(project);
  const document = TextDocument.create('', '', 1, source);
  const marked = (): string[] => editor.marks(FEE).map(({ range }) => document.getText(range));
  await editor.until(() => marked().includes('n + 1'));
  expect(marked()[0]).toBe('n > 10');

  // A comment inside the template would change the string.
  expect((await editor.actions(FEE, 3)).filter(({ edit }) => edit)).toEqual([]);
  await editor.choose(FEE, 3, /^Mark as equivalent/);
  await editor.until(() => !marked().includes('n + 1'));

  const edits = (await editor.actions(FEE, 1)).flatMap(
    ({ edit }) => edit?.changes?.[editor.uriOf(FEE)] ?? [],
  );
  editor.save(FEE, TextDocument.applyEdits(document, edits));
  expect(project.read(FEE)).toMatch(/^\uFEFF\/\/ redproof disable next-line equality\r\nexport/);
  await editor.until(async () => (await editor.lenses(FEE))[0] === '2: 2 tests · 3 of 3 mutants killed');

  editor.replace(FEE, 'return n', "throw new Error('😀'); return n");
  await shows(editor, [`${FEE}:2 test-failed`, `${FEE_TEST}:10 test-failed`, `${FEE_TEST}:7 test-failed`]);
  expect(editor.marks(FEE)[0]?.message).toMatch(/and 1 more test failed: 😀$/);
});

test('a file that does not parse, a broken config, bad settings and a killed daemon each say so once', async () => {
  const config = 'vitest.config.js';
  const project = feeProject(VITEST, {
    [config]: 'export default {};',
    'test/other.test.js': feeTest(VITEST),
  });
  const editor = await withSurvivor(project);

  editor.replace(FEE, '? 0', '? ?');
  await editor.until(() =>
    /2 test files do not load/.test(editor.marks(FEE, 'does-not-parse')[0]?.message as string),
  );
  await shows(editor, [`${FEE}:2 does-not-parse`]);
  editor.save(FEE, FEE_SOURCE);
  await shows(editor, AT_REST);
  expect(editor.messages).toEqual([]);

  for (const [file, broken, mended, words] of [
    [config, "throw new Error('no such plugin');", 'export default {};', /no such plugin/],
    ['redproof.json', '{ "jobz": 1 }', null, /redproof\.json:1:3/],
  ] as const) {
    project.write({ [file]: broken });
    await editor.until(() => editor.messages.length > 0);
    editor.save(FEE, FEE_SOURCE);
    await shows(editor, []);
    project.write({ [file]: mended });
    await shows(editor, AT_REST);
    expect(editor.messages.splice(0)).toEqual([expect.stringMatching(words)]);
  }

  process.kill(await pidOf(project), 'SIGKILL');
  await editor.until(() => editor.messages.length > 0);
  editor.save(FEE, FEE_SOURCE);
  expect([await editor.lenses(FEE), editor.allMarks()]).toEqual([[], []]);

  // A save joins a daemon that someone else has started, and the server leaves that one running.
  const pid = await startDaemon(project);
  editor.save(FEE, FEE_SOURCE);
  await shows(editor, AT_REST);
  await editor.shutDown();
  expect([isAlive(pid), editor.messages]).toEqual([true, [expect.stringMatching(/The daemon has ended/)]]);
});

test('code is not marked as untested while its test file does not parse', async () => {
  const project = feeProject();
  const editor = await withSurvivor(project);
  editor.replace(FEE_TEST, 'fee(1)', 'fee(1');
  await editor.until(async () => (await editor.hover(FEE, 2))?.includes(`${FEE_TEST} did not load`));
  expect(editor.allMarks()).toEqual([`${FEE_TEST}:7 does-not-parse`]);
});

test('the changed function comes before the other open files, and a save interrupts their mutants', async () => {
  const [slow, log] = ['src/slow.js', 'log'];
  const project = feeProject(NODE_TEST, {
    [slow]: 'export const slow = (n) => n + 1;\n',
    'test/slow.test.js': `import { appendFileSync } from 'node:fs';
import { test } from 'node:test';
import { slow } from '../src/slow.js';
test('never ends under a mutant', () => {
  if (slow(1) === 2) return undefined;
  appendFileSync(process.env.SCRATCH + '/${log}', 'x');
  return new Promise((resolve) => setTimeout(resolve, 600_000));
});`,
  });
  const editor = await withSurvivor(project, [FEE]);
  editor.openFile(slow);
  await expect.poll(() => existsSync(join(project.scratch, log)), { timeout: 60_000 }).toBe(true);

  editor.replace(FEE, 'n > 10', 'n > 11');
  await editor.until(() => /n >= 11/.test(editor.marks(FEE, 'mutant-survived')[0]?.message as string));
  // So does an edit to an open file that another program makes.
  project.write({ [FEE]: FEE_SOURCE.replace('-n', 'n * 2') });
  editor.type(FEE, project.read(FEE));
  await editor.until(
    async () =>
      (await editor.lenses(FEE))[1]?.endsWith('0 of 2 mutants killed') &&
      /n >= 10/.test(editor.marks(FEE)[0]?.message as string),
  );
  expect(readFileSync(join(project.root, '.redproof', 'daemon.log'), 'utf8')).not.toMatch(/Unexpected/);
  expect(await editor.lenses(slow)).toEqual([expect.stringMatching(/undecided/)]);

  // A daemon that the server started does not outlive it.
  const pid = await pidOf(project);
  editor.server.child.kill('SIGKILL');
  await expect.poll(() => isAlive(pid), { timeout: 30_000 }).toBe(false);
});

test('a named defect whose test was renamed is marked, and can be repaired', async () => {
  const project = feeProject();
  const editor = await withSurvivor(project);
  const definitions = 'test/fee.defects.json';
  await editor.until(async () => !/undecided/.test((await editor.lenses(FEE)).join()));
  await editor.choose(FEE, 2, /^Accept as a named defect: /);
  project.commit('Accept');
  editor.openFile(definitions);
  editor.save(FEE_TEST, project.read(FEE_TEST).replaceAll(' order', ' purchase'));
  await editor.until(() => editor.marks(definitions, 'definition-invalid').length === 1);
  await editor.choose(definitions, editor.marks(definitions)[0]!.range.start.line + 1, /^Repair/);
  expect(project.read(definitions)).toContain(' purchase');
  await shows(editor, AT_REST);
});

test('a disable comment does not part another directive from its line', async () => {
  const source = FEE_SOURCE.replace('  return n', '  // eslint-disable-next-line no-ternary\n$&');
  const editor = await withSurvivor(feeProject(NODE_TEST, { [FEE]: source }));
  const edits = (await editor.actions(FEE, 3)).flatMap(
    ({ edit }) => edit?.changes?.[editor.uriOf(FEE)] ?? [],
  );
  const edited = TextDocument.applyEdits(TextDocument.create('', '', 1, source), edits);
  expect(edited).toContain('no-ternary\n  return n');
  editor.save(FEE, edited);
  await editor.until(async () => (await editor.lenses(FEE))[0] === '1: 2 tests · 3 of 3 mutants killed');
});

test('servers for several folders of one project show each file once', async () => {
  const project = feeProject(NODE_TEST, {
    [FEE]: FEE_SOURCE.replace('return n', "throw new Error('x'); $&"),
  });
  const folders = ['', 'src'];
  const editors = await Promise.all(
    folders.map((folder) => {
      const otherFolders = folders
        .filter((other) => other !== folder)
        .map((other) => pathToFileURL(join(project.root, other)).href);
      return Editor.open(project, [FEE], { trust: true, otherFolders }, folder);
    }),
  );
  const failures = (editor: Editor): string[] => editor.allMarks().filter((mark) => mark.endsWith('failed'));
  for (const editor of editors) await editor.until(() => failures(editor).length > 0);
  await editors[0]!.until(() => editors[0]!.marks(FEE_TEST).length === 2);
  expect(editors.map(failures)).toEqual([
    [`${FEE_TEST}:10 test-failed`, `${FEE_TEST}:7 test-failed`],
    [`${FEE}:2 test-failed`],
  ]);
});

test('a server that ends just as its daemon has begun leaves no daemon behind', async () => {
  const project = feeProject(NODE_TEST, { '.redproof/daemon.log': '' });
  const log = join(project.root, '.redproof', 'daemon.log');
  const editor = await Editor.open(project, []);
  const watcher = watch(log, () => editor.server.child.kill('SIGKILL'));
  await editor.server.ended;
  watcher.close();
  try {
    await expect.poll(() => textOf(log), { timeout: 15_000 }).toContain('Stopping');
  } finally {
    await project.run('stop');
  }
});
