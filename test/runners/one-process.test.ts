// Mocha and Bun run all files in one process, where one file can decide the results of another.
import { describe, expect, test } from 'vitest';
import type { MutateAnswer, RunAnswer } from '../../src/index.ts';
import { ADD, executed, expectAsPlain, NEG, replace, shopOf, witnessed } from '../support/shop.ts';
import { subjectOf } from '../support/subjects.ts';

describe.each(['mocha12', 'bun1'].map(subjectOf))('$title', (subject) => {
  const files = (add: string, neg: string) => ({
    'src/store.js': 'export const items = [];\nexport function count() {\n  return items.length + 1;\n}\n',
    // Bun has an order of its own, so the files work in either one.
    ...witnessed(
      ADD,
      `import { count, items } from '../src/store.js';\ntest('adds', () => { ${add} });`,
      subject,
    ),
    ...witnessed(
      NEG,
      `import { count, items } from '../src/store.js';\ntest('negates', () => { ${neg} });`,
      subject,
    ),
  });
  const either = (check: string): [string, string] => [`items.push(1); ${check}`, `items.push(1); ${check}`];

  test.each([
    ['passes', 'assert.equal(count(), 3);'],
    ['fails', 'assert.equal(count(), 2);'],
  ])('a file that %s only after another one gets the answer of a plain run', async (_, check) => {
    const project = shopOf(subject, files(...either(check)));
    const answer = await project.json<RunAnswer>('run');
    expect(answer.failures).toHaveLength(1);
    await expectAsPlain(project, subject, answer, 'first');
    project.write({ 'src/store.js': project.read('src/store.js').replace('+ 1', '+ 1 + 0') });
    await expectAsPlain(project, subject, await project.json<RunAnswer>('run'), 'after an edit');
  });

  test('an edit that leaves a global and so breaks other files is named, and one that leaves nothing runs alone', async () => {
    const sees = `assert.equal(globalThis.left, undefined);`;
    const more = witnessed('test/z.test.js', `test('last', () => { ${sees} });`, subject);
    const project = shopOf(subject, { ...files(sees, sees), ...more });
    expect(await project.json('run')).toMatchObject({ passing: true });
    const [first = ''] = (await subject.plainRun(project)).map(({ file }) => file);
    executed(project);
    replace(project, first, sees, `${sees} items.push(1);`);
    expect(await project.json('run')).toMatchObject({ passing: true });
    expect(executed(project)).toEqual([first]);

    replace(project, first, sees, 'globalThis.left = 1;');
    const { passing, problems } = await project.json<RunAnswer>('run');
    expect([passing, problems]).toMatchObject([
      false,
      [{ reason: expect.stringContaining('when all files share one') }],
    ]);
    await expectAsPlain(project, subject, await project.json<RunAnswer>('run', '--all'), 'all');
  });

  test('an exit outside any test, which only the run of all files makes, is a problem', async () => {
    const exits = `import { items } from '../src/store.js';\nif (items.push(1) === 2) process.exit(3);\ntest('passes', () => {});`;
    const own = { ...witnessed(ADD, exits, subject), ...witnessed(NEG, exits, subject) };
    const project = shopOf(subject, { ...files('', ''), ...own });
    expect(await project.json('run')).toMatchObject({ passing: false });
  });

  test('a test that needs another file kills mutants', async () => {
    const needs = 'if (items.push(1) === 1) throw new Error("first"); assert.equal(count(), 3);';
    const project = shopOf(subject, files(needs, needs));
    const { mutants } = await project.json<MutateAnswer>('mutate', 'src/store.js');
    expect(mutants.find((mutant) => mutant.new === 'items.length - 1')).toMatchObject({ state: 'killed' });
  });
});
