// Results that travel between branches and worktrees.
import { cpSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { settled, startDaemon } from '../support/daemon.ts';
import { writeFiles } from '../support/folder.ts';
import { ADD, executed, MINUS, NEG, replace, shopOf, witnessed } from '../support/shop.ts';
import { NODE_TEST, RECENT_SUBJECTS, subjectOf } from '../support/subjects.ts';

test('a tested branch and a new worktree run nothing, and an edit there is still noticed', async () => {
  const project = shopOf(NODE_TEST, { 'a.defects.json': { defects: [MINUS] } });
  const workOf = async (...flags: string[]): Promise<string[]> => {
    for (const command of ['run', 'prove', 'mutate']) await project.run(command, ...flags);
    return [...new Set(executed(project))];
  };
  project.env.NODE_PATH = join(project.root, 'lib');
  await workOf();
  project.git('checkout', '--quiet', '-b', 'work');
  project.commit('Change', {
    'src/add.js': 'export function add(a, b) {\n  return 0 + a + b;\n}\n',
    [NEG]: null,
  });
  expect(await workOf()).toEqual([ADD]);
  project.git('checkout', '--quiet', 'main');
  expect(await workOf()).toEqual([]);

  const other = join(project.scratch, 'other');
  project.git('worktree', 'add', '--quiet', other, 'work');
  project.env.NODE_PATH = join(other, 'lib');
  expect(await workOf('--root', other)).toEqual([]);
  cpSync(join(project.root, NEG), join(other, NEG));
  writeFiles(other, { 'src/neg.js': 'export function neg(a) {\n  return a;\n}\n' });
  expect(await project.json('run', '--root', other)).toMatchObject({
    executed: 1,
    failures: [{ file: NEG }],
  });
});

test.each(RECENT_SUBJECTS.filter(({ usable }) => usable))(
  'on $title a new script reruns only the test that reads the manifest',
  async (subject) => {
    const reads = `import manifest from '../package.json'${subject === NODE_TEST || subject.runner === 'mocha' ? " with { type: 'json' }" : ''};
test('scripts', () => { assert.equal(manifest.scripts.lint, undefined); });`;
    const project = shopOf(subject, witnessed(NEG, reads, subject));
    expect(await project.json('run')).toMatchObject({ passing: true });
    executed(project);
    replace(project, 'package.json', '"test":', '"lint": "true", "test":');
    expect(await project.json('run')).toMatchObject({ failures: [{ file: NEG }] });
    expect(executed(project)).toEqual([NEG]);
    replace(project, 'package.json', '"scripts":', '"imports": {}, "scripts":');
    expect(await project.json('run')).toMatchObject({ executed: 2 });
  },
);

test('the daemon drops a session whose config was undone, though every result is current again', async () => {
  const subject = subjectOf('vitest4');
  const config = (sum: number) => ({
    'vitest.config.js': `import manifest from './package.json';\nexport default { define: { SUM: ${sum}, LINT: !!manifest.scripts.lint } };`,
  });
  const adds = `import { add } from '../src/add.js';\ntest('adds', () => { assert.deepEqual([add(1, 2), LINT], [SUM, false]); });`;
  const project = shopOf(subject, { ...config(3), ...witnessed(ADD, adds, subject), [NEG]: null });
  await startDaemon(project);
  await settled(project);
  project.write(config(4));
  expect(await settled(project)).toMatchObject({ passing: false });
  project.write(config(3));
  await settled(project);
  replace(project, 'src/add.js', 'a + b', 'b + a');
  expect(await settled(project)).toMatchObject({ passing: true });
  replace(project, 'package.json', '"test":', '"lint": "true", "test":');
  expect(await settled(project)).toMatchObject({ passing: false });
});
