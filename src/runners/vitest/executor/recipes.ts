import { EventEmitter } from 'node:events';
import pLimit from 'p-limit';
import type { PoolOptions, PoolWorker, TestProject, TestSpecification, Vitest } from 'vitest/node';
import type { PoolRequest } from '../../../runtime/vitest/protocol.ts';
import type { Recording } from '../../hosted/recorder.ts';

/** How Vitest would start a worker for one test file, and what it would send it. */
export interface Recipe {
  env: NodeJS.ProcessEnv;
  execArgv: string[];
  start: PoolRequest;
  run: PoolRequest;
}

const POOL = 'redproof';
const NODE_POOLS = new Set(['forks', 'threads', 'vmForks', 'vmThreads']);
const REPLIES: Record<string, string> = { start: 'started', run: 'testfileFinished', stop: 'stopped' };

/** What a project needs that Redproof lacks, if anything. */
export function unmetNeed({ config }: TestProject): string | undefined {
  if (config.browser.enabled) return 'browser mode';
  if (config.experimental.viteModuleRunner === false) return 'the option viteModuleRunner: false';
  return NODE_POOLS.has(config.pool) || config.pool === POOL ? undefined : `the custom pool ${config.pool}`;
}

/**
 * Learns recipes by letting Vitest run a file on a pool that only listens. So the variables, Node
 * options, environment and global set-up are whatever this version of Vitest makes of the config.
 */
export class Recipes {
  readonly #vitest: Vitest;
  readonly #shared: Recording;
  readonly #known = new Map<TestSpecification, Promise<Recipe>>();
  readonly #oneAtATime = pLimit(1);
  #heard: Partial<Recipe> = {};

  /** Made before any file is listed, since a specification keeps its project's pool. */
  constructor(vitest: Vitest, shared: Recording) {
    this.#vitest = vitest;
    this.#shared = shared;
    for (const project of vitest.projects.filter((candidate) => !unmetNeed(candidate))) {
      project.config.pool = POOL;
      project.config.poolRunner = { name: POOL, createPoolWorker: (options) => this.#listener(options) };
    }
  }

  /** Whether learning this recipe would run a global set-up. */
  setsUp({ project }: TestSpecification): boolean {
    if ([...this.#known.keys()].some((known) => known.project === project)) return false;
    return [project, this.#vitest].some(({ config }) => [config.globalSetup].flat().length > 0);
  }

  /** A test file's pragmas are part of its recipe. */
  forget(): void {
    this.#known.clear();
  }

  /** Rejects if the global set-up throws. */
  of(specification: TestSpecification): Promise<Recipe> {
    const recipe = this.#known.get(specification) ?? this.#oneAtATime(() => this.#learn(specification));
    this.#known.set(specification, recipe);
    return recipe;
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

  #listener({ env, execArgv }: PoolOptions): PoolWorker {
    const events = new EventEmitter();
    Object.assign(this.#heard, { env, execArgv });
    return {
      name: POOL,
      on: (event, listener) => void events.on(event, listener),
      off: (event, listener) => void events.off(event, listener),
      send: (request) => {
        const type = REPLIES[request.type];
        if (!type) return;
        Object.assign(this.#heard, { [request.type]: request });
        queueMicrotask(() => events.emit('message', { __vitest_worker_response__: true, type }));
      },
      deserialize: (data) => data,
      start: () => Promise.resolve(),
      stop: () => Promise.resolve(),
    };
  }
}
