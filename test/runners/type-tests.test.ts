// Vitest's type tests, and the mark on survivors that do not type-check. The cases that cost more are in test/browser.
import { expect, test } from 'vitest';
import { TYPED, typedProject } from '../support/typed.ts';

test('a type test is run by name, goes stale with a type, and leaves nothing behind', async () => {
  const project = typedProject('browser4');
  const before = project.snapshot();
  expect(await project.json('run')).toMatchObject({ exit: 0, counts: { states: { passed: 3 } } });
  expect(project.snapshot()).toEqual(before);

  project.write({ 'src/id.ts': TYPED.wide });
  expect(await project.json('summary')).toMatchObject({ passing: false });
  expect(await project.json('run')).toMatchObject({
    exit: 1,
    counts: { states: { passed: 2, failed: 1 } },
    failures: [{ file: 'test/id.test-d.ts', name: ['id', 'keeps the type'] }],
  });
});
