// Finds the test files that plain Vitest would run in one process, and the recipe of that process.
import { availableParallelism } from 'node:os';
import type { TestProject, TestSpecification, Vitest } from 'vitest/node';
import { environmentOf } from '../worker/protocol.ts';
import type { Recipe } from './listening-pool.ts';
import type { Recipes } from './recipes.ts';

/** Whether the project's config lets a test file see what an earlier one left. */
export function isUnisolated({ config }: TestProject): boolean {
  // Before Vitest 4, each pool has an option of its own for this.
  const byPool = Reflect.get(config, 'poolOptions') as Record<string, { isolate?: boolean }> | undefined;
  return !config.pool.startsWith('vm') && !(byPool?.[config.pool]?.isolate ?? config.isolate ?? true);
}

/** The most workers that the config allows a project, if it sets a limit. */
export function workerLimitOf({ config, vitest }: TestProject): number | undefined {
  return config.maxWorkers || vitest.config.maxWorkers || undefined;
}

/** With several workers, which files share one differs from one plain run to the next. */
export function hasOneWorker(project: TestProject): boolean {
  return (workerLimitOf(project) ?? Math.max(availableParallelism() - 1, 1)) === 1;
}

/** Vitest gives files with different environments a worker each. */
export function environmentKey({ start }: Recipe): string {
  return JSON.stringify(environmentOf(start));
}

/** The recipe that runs all of these files that have one environment, in the order that Vitest gives them. */
export async function sharedRecipe(
  vitest: Vitest,
  recipes: Recipes,
  files: TestSpecification[],
  environment: string,
): Promise<Recipe> {
  // Before Vitest 5, the sequencer must be told the sizes of the files.
  const { stats } = vitest.cache as Partial<Vitest['cache']>;
  await stats?.populateStats(vitest.config.root, files);
  const sorted = await new vitest.config.sequence.sequencer(vitest).sort(files);
  const all = await Promise.all(sorted.map((file) => recipes.of(file)));
  const sharing = all.filter((recipe) => environmentKey(recipe) === environment);
  const [first] = sharing;
  if (!first) throw new Error('The sequencer of the Vitest config left the test file out.');
  const { start, run } = first;
  const config = {
    ...(start.context['config'] as object),
    isolate: false,
    poolOptions: { forks: { isolate: false } },
  };
  return {
    ...first,
    isShared: true,
    start: { ...start, context: { ...start.context, config } },
    run: { ...run, context: { ...run.context, files: sharing.flatMap((one) => one.run.context['files']) } },
  };
}
