import { spawnSync } from 'node:child_process';
import { expect, test } from 'vitest';
import type { MutateAnswer } from '../src/index.ts';
import { bun } from '../src/runners/bun/index.ts';
import { subjectOf } from '../test/support/subjects.ts';
import { measured, medianTime, reportRatio } from './support/figures.ts';
import { library, passCanaries } from './support/library.ts';

test('a mutant under Bun, beside a plain run of its test file', async () => {
  const subject = subjectOf('bun1');
  await passCanaries(subject);
  const project = library(subject, 10, 4);
  const { ms, stdout } = await measured(project, 'mutate', '--endless', 'skip', '--jobs', '2', '--json');
  const { mutants } = JSON.parse(stdout) as MutateAnswer;
  expect(mutants.filter(({ undecided }) => undecided && undecided !== 'runaway')).toEqual([]);

  const { program = '' } = bun.install(project.root);
  const plain = await medianTime(9, async () => {
    expect(spawnSync(program, ['test', './test/m0.test.js'], { cwd: project.root }).status).toBe(0);
  });
  reportRatio(
    `Bun: a mutant, of ${mutants.length},`,
    ms / mutants.length,
    'a plain run of its test file',
    plain,
    1.5,
  );
});
