// Every command on every runner, beside the plain runner under Wine. Each import is in another letter case than its file.
import { describe, expect, test } from 'vitest';
import type {
  MutateAnswer,
  ProveAnswer,
  RunAnswer,
  StartAnswer,
  VerifyAnswer,
  WaitAnswer,
} from '../../src/index.ts';
import { writeFiles } from '../support/folder.ts';
import { ADD, executed, expectAsPlain, MINUS, NEG, replace, witnessed } from '../support/shop.ts';
import { treeOf } from '../support/tree.ts';
import { WINDOWS_SUBJECTS, windowsProject } from './wine/project.ts';

describe.each(WINDOWS_SUBJECTS)('$title', (subject) => {
  const shop = (more = {}) =>
    windowsProject(subject, {
      'src/add.js': 'export function add(a, b) {\n  return a + b;\n}\n',
      'src/neg.js': 'export const neg = (a) => 0 - a;\nexport const twice = (a) => a * 2;\n',
      ...witnessed(
        ADD,
        `import { add } from '../SRC/Add.js';\ntest('adds', () => { assert.equal(add(1, 2), 3); });`,
        subject,
      ),
      ...witnessed(
        NEG,
        `import { neg } from '../src/NEG.js';\ntest('negates', () => { assert.equal(neg(0), 0); });`,
        subject,
      ),
      ...more,
    });
  const failsPlainly = async (project: ReturnType<typeof shop>, file: string): Promise<boolean> =>
    (await subject.plainRun(project, file)).some(({ state }) => state === 'failed');

  test('run and the daemon give the plain answer, and execute only what an edit affects', async () => {
    const project = shop();
    expect(await project.json<RunAnswer>('run')).toMatchObject({
      exit: 0,
      counts: { states: { passed: 2 } },
    });
    expect(executed(project)).toEqual([ADD, NEG]);

    expect(await project.json<StartAnswer>('start', '--trust')).toMatchObject({ exit: 0 });
    replace(project, 'src/add.js', 'a + b', 'a - b');
    const waited = await project.json<WaitAnswer>('wait', 'src\\add.js');
    expect(await project.json('stop')).toMatchObject({ exit: 0 });
    expect(waited).toMatchObject({ outcome: 'settled', failures: [{ file: ADD }] });
    const answer = await project.json<RunAnswer>('run');
    expect(executed(project)).toEqual([ADD]);
    await expectAsPlain(project, subject, answer, 'after the edit');
  });

  test('prove and mutate give the verdicts that the changes get on disk', async () => {
    const project = shop({
      'redproof.json': { mutate: { operators: ['arithmetic'] } },
      'test/add.defects.json': { defects: [MINUS] },
    });
    const before = project.snapshot();
    expect((await project.json<ProveAnswer>('prove')).defects).toMatchObject([{ state: 'detected' }]);
    const { mutants } = await project.json<MutateAnswer>('mutate');
    expect(mutants.map((mutant) => `${mutant.file} ${mutant.new}: ${mutant.state}`)).toEqual([
      'src/add.js a - b: killed',
      'src/neg.js 0 + a: survived',
      'src/neg.js a / 2: not-reached',
    ]);
    expect(project.snapshot()).toEqual(before);

    for (const { file, old, new: text } of mutants) replace(project, file, old, text);
    const rows = await subject.plainRun(project);
    expect(rows.filter(({ state }) => state === 'failed').map(({ file }) => file)).toEqual([ADD]);
  });

  test('verify tells a caught fix from a blind one, with an env file that cannot be linked', async () => {
    const project = shop({
      'src/add.js': 'export function add(a, b) {\n  return a * b;\n}\n',
      [ADD]: null,
      '.env': 'A=1\n',
    });
    const adds = (check: string) =>
      witnessed(
        ADD,
        `import { add } from '../SRC/Add.js';\ntest('adds', () => { fs.readFileSync('.env'); ${check}; });`,
        subject,
      );
    project.write(adds('assert.equal(add(1, 2), 3)'));
    expect(await failsPlainly(project, ADD)).toBe(true);
    replace(project, 'src/add.js', 'a * b', 'a + b');
    const before = project.snapshot();
    expect(await project.json<VerifyAnswer>('verify')).toMatchObject({ verdict: 'caught' });
    expect(project.snapshot()).toEqual(before);

    project.commit('fix: add', adds('assert.equal(add(2, 2), 4)'));
    expect(await project.json<VerifyAnswer>('verify', 'HEAD')).toMatchObject({ verdict: 'blind' });
  });

  test('the guard keeps a mutant from deleting or writing outside what the test owns', async () => {
    const source = `import fs from 'node:fs';
const folder = (name) => process.env.SCRATCH + '\\\\HOME\\\\' + name;
export const clean = () => fs.rmSync(folder('out'), { recursive: true, force: true });
export const note = () => { fs.writeFileSync('NOTES.txt', 'later'); };\n`;
    const project = windowsProject(subject, {
      'redproof.json': { mutate: { operators: ['string'] } },
      'notes.txt': 'first',
      'src/files.js': source,
      'test/files.test.js': `${subject.header} import { clean, note } from '../src/files.js';\ntest('cleans', () => { clean(); note(); });\n`,
    });
    writeFiles(project.scratch, { 'home/letter.txt': 'Dear all' });
    const everything = () => [project.snapshot(), treeOf(`${project.scratch}/home`, [])];
    const before = everything();
    const { mutants } = await project.json<MutateAnswer>('mutate', 'src/files.js');
    expect(mutants.find(({ old }) => old === `'out'`)).toMatchObject({
      state: 'error',
      undecided: 'blocked',
    });
    expect(mutants.find(({ old }) => old === `'later'`)).toMatchObject({ state: 'survived' });
    expect(everything()).toEqual(before);
  });
});
