// The quick tests of the language server. `npm run test:editors` has the others.
import { expect, test } from 'vitest';
import { Editor } from '../support/editor.ts';
import { FEE, FEE_SOURCE, FEE_TEST, feeProject } from '../support/fee-project.ts';

test('marks follow the saves and the typing, and the daemon ends with the server', async () => {
  const project = feeProject();
  const editor = await Editor.open(project, [FEE, FEE_TEST]);
  await editor.until(
    async () => editor.marks(FEE).length === 2 && !/undecided/.test((await editor.lenses(FEE)).join()),
  );
  expect(editor.allMarks()).toEqual([`${FEE}:2 mutant-survived`, `${FEE}:5 not-reached`]);
  expect(await editor.lenses(FEE)).toEqual([
    '1: 2 tests · 4 of 5 mutants killed',
    '5: no test · 0 of 2 mutants killed',
  ]);
  expect(await editor.lenses(FEE_TEST)).toEqual(['6: passed · current', '9: passed · current']);
  expect(await editor.hover(FEE, 2)).toMatch(/\+ +return n >= 10 [^]*2 tests execute[^]*is waived/);

  editor.type(FEE, `// One line more.\n${FEE_SOURCE.replace('refund', 'credit')}`);
  await editor.until(() => editor.marks(FEE).length === 1);
  expect(editor.marks(FEE)).toMatchObject([
    { range: { start: { line: 2 } }, message: expect.stringMatching(/^\(stale\)/) },
  ]);

  editor.save(FEE, FEE_SOURCE.replace(': 5', ': 6'));
  await editor.until(() => editor.marks(FEE_TEST).length > 0);
  expect(editor.marks(FEE_TEST)).toMatchObject([
    {
      code: 'test-failed',
      range: { start: { line: 6, character: 4 } },
      message: expect.stringMatching(/expected +5\nactual +6/),
    },
  ]);
  expect(editor.messages).toEqual([]);
  await editor.shutDown();
  expect(await project.json('stop')).toMatchObject({ pid: null });
});

test('without trust, the server lists what it would run and starts nothing', async () => {
  const project = feeProject();
  const editor = await Editor.open(project, [FEE], {});
  await editor.until(() => editor.messages.length > 0);
  editor.save(FEE, FEE_SOURCE);
  expect(await editor.lenses(FEE)).toEqual([]);
  expect(editor.messages).toEqual([expect.stringContaining(project.root)]);
  expect(await project.json('summary')).toMatchObject({
    daemon: null,
    counts: { freshness: { current: 0 } },
  });
});
