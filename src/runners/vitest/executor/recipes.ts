// Asks Vitest how it would start a worker for a test file. That answer is the file's recipe.
import pLimit from 'p-limit';
import type { TestProject, TestSpecification, Vitest } from 'vitest/node';
import { fileDigest } from '../../../project/digests.ts';
import type { Recording } from '../../shared/executor/recorder.ts';
import { POOL, type Listen, type Recipe } from './listening-pool.ts';

const NODE_POOLS = new Set(['forks', 'threads', 'vmForks', 'vmThreads']);

/** What a project needs that a worker process lacks, if anything. */
export function unmetNeed({ config }: TestProject): string | undefined {
  if (config.browser.enabled) return 'browser mode';
  // Vitest 3 has no `experimental`.
  if ('experimental' in config && config.experimental.viteModuleRunner === false)
    return 'the option viteModuleRunner: false';
  return NODE_POOLS.has(config.pool) || config.pool === POOL ? undefined : `the custom pool ${config.pool}`;
}

/**
 * Learns recipes by letting Vitest run a file on a pool that only listens. So the variables, Node
 * options, environment and global set-up are whatever this version of Vitest makes of the config.
 */
export class Recipes {
  /** Vitest makes one run at a time, so all other work with its pools takes its turn here too. */
  readonly inTurn = pLimit(1);
  readonly #vitest: Vitest;
  readonly #shared: Recording;
  readonly #known = new Map<
    TestSpecification,
    { digest: string; hasFailed: boolean; recipe: Promise<Recipe> }
  >();
  #heard: Partial<Recipe> = {};

  /** Made before any file is listed, since a specification keeps its project's pool. */
  constructor(vitest: Vitest, listen: Listen, shared: Recording) {
    this.#vitest = vitest;
    this.#shared = shared;
    const runnable = vitest.projects.filter((project) => !unmetNeed(project));
    listen(runnable, (part) => Object.assign(this.#heard, part));
  }

  /** Whether learning this recipe would run a global set-up. */
  setsUp({ project }: TestSpecification): boolean {
    if ([...this.#known.keys()].some((known) => known.project === project)) return false;
    return [project, this.#vitest].some(({ config }) => [config.globalSetup].flat().length > 0);
  }

  /** A test file's pragmas are part of its recipe, so the recipe of an edited file is learnt again. */
  forgetEdited(): void {
    for (const [specification, { digest, hasFailed }] of this.#known)
      if (hasFailed || fileDigest(specification.moduleId) !== digest) this.#known.delete(specification);
  }

  /** Rejects if the global set-up throws. */
  of(specification: TestSpecification): Promise<Recipe> {
    const known = this.#known.get(specification);
    if (known) return known.recipe;
    const digest = fileDigest(specification.moduleId);
    const learnt = { digest, hasFailed: false, recipe: this.inTurn(() => this.#learn(specification)) };
    learnt.recipe.catch(() => (learnt.hasFailed = true));
    this.#known.set(specification, learnt);
    return learnt.recipe;
  }

  async #learn(specification: TestSpecification): Promise<Recipe> {
    this.#heard = {};
    const { unhandledErrors } = await this.#shared(() => this.#vitest.runTestSpecifications([specification]));
    const { env, execArgv, start, run } = this.#heard;
    if (!env || !execArgv || !start || !run) {
      const [cause] = unhandledErrors;
      throw cause instanceof Error ? cause : new Error('Vitest did not start the file.');
    }
    const steady = { ...(start.context['config'] as object), pool: 'forks', isolate: true, bail: 0 };
    return {
      env,
      execArgv,
      start: { ...start, context: { ...start.context, pool: 'forks', config: steady } },
      run,
    };
  }
}
