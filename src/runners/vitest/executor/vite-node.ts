// The parts of the executor that differ for Vitest 3.2, which uses Tinypool and vite-node.
import type { TestProject } from 'vitest/node';
import { intercept } from '../../../runtime/intercept.ts';
import { importFrom } from '../worker/internals.ts';
import type { FetchedModule } from '../worker/protocol.ts';
import { runnerPackage } from '../../shared/packages.ts';
import { IN_THREAD, type Listen, type Recipe } from './listening-pool.ts';
import { usesThreads } from './threads.ts';

interface PoolOptions {
  execArgv?: string[];
  singleFork?: boolean;
  singleThread?: boolean;
  maxForks?: number;
  maxThreads?: number;
}

interface Config {
  pool: string;
  poolOptions?: Record<string, PoolOptions | undefined>;
  maxWorkers?: number;
  fileParallelism?: boolean;
}

type Call = <T>(method: string, args: unknown[]) => Promise<T>;

/**
 * Vitest 3.2 tells a custom pool neither the environment nor the worker's options, so this listens on the
 * pool of forks.
 */
export async function listenOnTinypool(install: string): Promise<Listen> {
  const folder = runnerPackage('Vitest', 'tinypool', install);
  const { Tinypool } = await importFrom<{ Tinypool: new () => object }>(folder, 'index.js');
  return (projects, hear) => {
    const [first] = projects;
    if (!first) return;
    // Only the root's config has a say in how workers start.
    const root = first.vitest.config as Config;
    const options = { ...root.poolOptions };
    const { fileParallelism, maxWorkers: rootMaxWorkers } = root;
    const own = new Map<unknown, string[]>();
    const threaded = new Set<unknown>(
      projects.flatMap(({ name, config }) => (usesThreads(config.pool) ? [name] : [])),
    );
    for (const project of projects) {
      const config = project.config as Config;
      const { execArgv = [], maxForks, maxThreads } = options[config.pool] ?? {};
      const { singleFork, singleThread } = { ...options[config.pool], ...config.poolOptions?.[config.pool] };
      own.set(project.name, execArgv);
      const maxWorkers =
        singleFork || singleThread || !fileParallelism
          ? 1
          : (maxForks ?? maxThreads ?? rootMaxWorkers ?? config.maxWorkers);
      Object.assign(config, { pool: 'forks', poolMatchGlobs: [], poolOptions: {}, maxWorkers });
    }
    Object.assign(root, { poolOptions: { forks: { minForks: 0 } }, fileParallelism: true });

    intercept(Tinypool.prototype as object, 'run', (args, call, pool) => {
      // Pass the context through JSON, as Vitest does for a forked worker.
      const context = JSON.parse(JSON.stringify(args[0])) as Record<string, unknown> | null;
      const added = own.get(context?.['projectName']);
      if (!context || !added) return call(args);
      const { env, execArgv } = (pool as { options: Pick<Recipe, 'env' | 'execArgv'> }).options;
      hear({
        env,
        execArgv: [...added, ...execArgv],
        start: { type: 'start', context: { ...context, [IN_THREAD]: threaded.has(context['projectName']) } },
        run: { type: 'run', context },
      });
      return Promise.resolve();
    });
  };
}

/** Fetches a module in the shape that later versions give it. */
export async function fetchFromViteNode(
  project: TestProject,
  call: Call,
  [url, , environment]: unknown[],
): Promise<FetchedModule> {
  const mode = environment === 'client' ? 'web' : 'ssr';
  const { fetchCaches } = Reflect.get(project, 'vitenode') as {
    fetchCaches: Record<typeof mode, Map<string, unknown>>;
  };
  // vite-node caches a module by its path alone, and so would not notice a changed text.
  fetchCaches[mode].clear();
  const { code, externalize } = await call<{ code?: string; externalize?: string }>('fetch', [
    url,
    mode,
  ]).finally(() => fetchCaches[mode].clear());
  if (externalize !== undefined) return { externalize };
  const node = await project.vite.environments[String(environment)]?.moduleGraph.getModuleByUrl(String(url));
  return { code, id: node?.id ?? undefined, file: node?.file };
}
