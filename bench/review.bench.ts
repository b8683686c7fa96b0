import { cpSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import type { CheckAnswer } from '../src/index.ts';
import type { Project } from '../test/support/project.ts';
import { median, medianTime, range, reportRatio, timed } from './support/figures.ts';
import { passCanaries } from './support/library.ts';
import { runPlain, VITEST } from './support/peers.ts';
import { CART_FEATURE, reactProject } from './support/fixtures.ts';

const MODULES = 12;

/** A React project whose tests have run on `main`, with a feature of 40 lines committed on a branch. */
async function withFeature(): Promise<Project> {
  await passCanaries(VITEST.subject);
  const project = reactProject(MODULES);
  expect(await project.json('run')).toMatchObject({ passing: true });
  project.git('checkout', '--quiet', '-b', 'cart');
  project.commit('feat: a cart', CART_FEATURE);
  return project;
}

test('check of a feature', async () => {
  const project = await withFeature();
  const plain = await medianTime(3, () => runPlain(project, VITEST));
  const ours = await timed(async () => {
    const { mutate, changedTests } = await project.json<CheckAnswer>('check');
    expect(mutate?.mutants.length).toBeGreaterThan(40);
    expect([mutate?.counts.error, changedTests.filter(({ state }) => state === 'unknown')]).toEqual([0, []]);
  });
  reportRatio('check of a 40-line feature', ours, 'a plain run of the suite', plain, 4);
});

test('a tested branch and a new worktree', async () => {
  const project = await withFeature();
  const idleRun = (...flags: string[]): Promise<number> =>
    timed(async () =>
      expect(await project.json('run', ...flags)).toMatchObject({ executed: 0, passing: true }),
    );
  const edits = range(MODULES)
    .map((at) => `src/m${at}.js`)
    .map((file) => [file, project.read(file).replace('count >= most', 'most <= count')]);
  project.commit('refactor: turn each comparison', Object.fromEntries(edits));
  await project.run('run');
  const [unchanged, returned, elsewhere]: [number[], number[], number[]] = [[], [], []];
  for (const turn of range(5)) {
    unchanged.push(await idleRun());
    project.git('checkout', '--quiet', turn % 2 === 0 ? 'main' : 'cart');
    returned.push(await idleRun());
    const other = join(project.scratch, `worktree-${turn}`);
    project.git('worktree', 'add', '--quiet', '--detach', other, 'cart');
    cpSync(join(project.root, 'node_modules'), join(other, 'node_modules'), { recursive: true });
    elsewhere.push(await idleRun('--root', other));
  }
  reportRatio('returning to a tested branch', median(returned), 'a run with no change', median(unchanged), 2);
  reportRatio(
    'a first run in a new worktree',
    median(elsewhere),
    'a run with no change',
    median(unchanged),
    2,
  );
});
