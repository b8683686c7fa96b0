import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import type { DefectsAnswer, ProveAnswer } from '../../src/index.ts';
import type { Project } from '../support/project.ts';
import { ADD, executed, MINUS, NEG, replace, shopOf, until, witnessed } from '../support/shop.ts';
import { NODE_TEST } from '../support/subjects.ts';

const SAME = {
  id: 'same',
  defect: 'No sign',
  test: { file: NEG, name: 'negates' },
  mutation: { file: 'src/neg.js', old: '-a', new: 'a' },
};

async function fileStates(project: Project): Promise<string[]> {
  return (await project.json<DefectsAnswer>('defects')).defects.map(
    ({ state, freshness }) => `${state} ${freshness}`,
  );
}

test('evidence lasts exactly as long as what it depended on', async () => {
  const project = shopOf(NODE_TEST, { 'a.defects.json': { defects: [MINUS, SAME] } });
  expect(await project.json('prove')).toMatchObject({ verified: true, executed: 2, eligible: 2 });
  executed(project);
  project.write({ 'a.defects.json': { defects: [{ ...MINUS, defect: 'Other words' }, SAME] } });
  expect(await project.json('prove')).toMatchObject({ verified: true, executed: 0 });

  replace(project, 'src/neg.js', 'return', '/* edited */ return');
  expect(await fileStates(project)).toEqual(['detected current', 'detected stale']);
  expect(executed(project)).toEqual([]);
  await project.run('prove');
  expect(new Set(executed(project))).toEqual(new Set([NEG]));

  project.write({
    'a.defects.json': { defects: [{ ...MINUS, mutation: { ...MINUS.mutation, new: 'b + a' } }, SAME] },
  });
  expect(await fileStates(project)).toEqual(['detected stale', 'detected current']);
  expect((await project.json<ProveAnswer>('prove')).defects[0]).toMatchObject({
    state: 'survived',
    freshness: 'current',
  });

  project.write({ 'redproof.json': { assertionErrors: ['Violation'] } });
  expect(await fileStates(project)).toEqual(['survived stale', 'detected stale']);
  replace(project, 'src/add.js', 'a + b', 'b + a');
  expect((await fileStates(project))[0]).toBe('anchor-missing current');
});

test('what only the mutated run executes is an input too', async () => {
  const source =
    'export function add(a, b) {\n  return a > 9 ? other() : a + b;\n}\nfunction other() {\n  return 0;\n}\n';
  const mutation = { file: 'src/add.js', old: 'a > 9', new: 'a < 9' };
  const project = shopOf(NODE_TEST, {
    'src/add.js': source,
    'a.defects.json': { defects: [{ ...MINUS, mutation }] },
  });
  await project.run('prove');
  replace(project, 'src/add.js', 'return 0', 'return 3');
  expect(await project.json('prove')).toMatchObject({ counts: { survived: 1 }, gaps: [] });
});

test('an interrupted prove keeps each verdict that it had reached, and no other', async () => {
  const slow = witnessed(
    NEG,
    `import { neg } from '../src/neg.js';
test('negates', async () => {
  while (neg(1) !== -1 && !fs.existsSync(process.env.SCRATCH + '/go')) await new Promise((done) => setTimeout(done, 20));
  assert.equal(neg(1), -1);
});`,
  );
  const project = shopOf(NODE_TEST, { ...slow, 'a.defects.json': { defects: [MINUS, SAME] } });
  const { child, ended } = project.start(['prove', '--jobs', '1']);
  await until(async () => expect((await fileStates(project))[0]).toBe('detected current'));
  child.kill('SIGINT');
  await ended;
  expect(await fileStates(project)).toEqual(['detected current', 'not-proven unknown']);
  executed(project);
  writeFileSync(join(project.scratch, 'go'), '');
  expect(await project.json('prove')).toMatchObject({ verified: true });
  expect(executed(project)).not.toContain(ADD);
});
