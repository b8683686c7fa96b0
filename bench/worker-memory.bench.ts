import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import type { MutateAnswer } from '../src/index.ts';
import { reportFigure } from './support/figures.ts';
import { loggedRuns, reactProject } from './support/fixtures.ts';
import { defectsOf, FUNCTIONS, library } from './support/library.ts';
import { VITEST } from './support/peers.ts';

const EXPERIMENTS = 1_000;

test('the memory of a worker', async () => {
  const project = library(VITEST.subject, 1, 2);
  const few = defectsOf(1, 2);
  const defects = Array.from({ length: EXPERIMENTS }, (_, index) => ({
    ...few[index % (FUNCTIONS * 2)],
    id: `again-${index}`,
  }));
  project.write({
    'all.defects.json': { defects },
    'test/m0.test.js': `${project.read('test/m0.test.js')}
import { appendFileSync } from 'node:fs';
appendFileSync(process.env.SCRATCH + '/memory', process.memoryUsage.rss() + '\\n');`,
  });

  expect(await project.json('prove', '--jobs', '1')).toMatchObject({ counts: { detected: EXPERIMENTS } });
  const samples = readFileSync(join(project.scratch, 'memory'), 'utf8').trim().split('\n').map(Number);
  expect(samples.length).toBeGreaterThanOrEqual(EXPERIMENTS);
  reportFigure(
    `vitest4: a worker's peak over ${EXPERIMENTS} experiments`,
    Math.max(...samples) / 1e6,
    500,
    ' MB',
  );
});

test('the memory of a worker with jsdom', async () => {
  const project = reactProject(100);
  const { executed } = await project.json<MutateAnswer>('mutate', '--jobs', '2');
  expect(executed).toBeGreaterThanOrEqual(EXPERIMENTS);
  const runs = loggedRuns(project);
  const processes = new Set(runs.map(({ process }) => process)).size;
  reportFigure(
    `vitest4: the peak of ${processes} workers over ${executed} mutants with jsdom and React`,
    Math.max(...runs.map(({ megabytes }) => megabytes)),
    600,
    ' MB',
  );
});
