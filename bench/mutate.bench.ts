import { expect, test } from 'vitest';
import type { MutateAnswer } from '../src/index.ts';
import { measured, medianTime, reportFigure, reportRatio } from './support/figures.ts';
import { loggedRuns, loopProject, packageProject, reactProject } from './support/fixtures.ts';
import { library, passCanaries } from './support/library.ts';
import { runPlain, VITEST } from './support/peers.ts';

async function memoryFor(modules: number): Promise<{ megabytes: number; text: string }> {
  const { megabytes, stdout } = await measured(library(VITEST.subject, modules, 2), 'mutate', '--json');
  const { length } = (JSON.parse(stdout) as MutateAnswer).mutants;
  return { megabytes, text: `${megabytes.toFixed(0)} MB for ${length} mutants` };
}

test('the memory of mutate, as the mutants grow', async () => {
  const [few, many] = [await memoryFor(10), await memoryFor(100)];
  reportFigure(`mutate: ${many.text} over ${few.text}`, many.megabytes / few.megabytes, 2);
});

test.each([
  ['React', reactProject],
  ['packages', packageProject],
  ['endless loops', loopProject],
])('the runs, processes and time of mutate, with %s', async (fixture, projectOf) => {
  await passCanaries(VITEST.subject);
  const project = projectOf(10);
  const { ms, stdout } = await measured(project, 'mutate', '--endless', 'skip', '--jobs', '2', '--json');
  const { executed, mutants } = JSON.parse(stdout) as MutateAnswer;
  expect(mutants.filter(({ undecided }) => undecided && undecided !== 'runaway')).toEqual([]);

  const runs = loggedRuns(project);
  reportFigure(`${fixture}: runs a mutant, of ${executed}`, runs.length / executed, 1.5);
  reportFigure(`${fixture}: processes`, new Set(runs.map(({ process }) => process)).size, 4);
  const plain = await medianTime(3, () => runPlain(project, VITEST, 'test/m0.test.js'));
  reportRatio(`${fixture}: a mutant`, ms / mutants.length, 'a plain run of its test file', plain, 1 / 10);
});
