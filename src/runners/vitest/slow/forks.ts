// Has Vitest run a test file in one forked worker, and lets Redproof be the one to start that process.
import childProcess, { type ChildProcess, type ForkOptions } from 'node:child_process';
import { syncBuiltinESMExports } from 'node:module';
import type { TestProject, Vitest } from 'vitest/node';
import { intercept } from '../../../runtime/intercept.ts';
import { usesThreads } from '../executor/threads.ts';
import { pathOf } from '../../../project/paths.ts';

/** What Vitest would have started. */
export interface Fork {
  entry: string;
  execArgv: string[];
  env: NodeJS.ProcessEnv;
}

/** What still counts of the pool that a project's config names. */
export interface OwnPool {
  execArgv: string[];
  hasThreads: boolean;
}

interface PoolOptions {
  execArgv?: string[];
  singleFork?: boolean;
  singleThread?: boolean;
  maxForks?: number;
  maxThreads?: number;
}

/** The options on pools of all versions. Vitest 4 dropped `poolOptions`. */
interface PoolConfig {
  pool: string;
  poolOptions?: Record<string, PoolOptions | undefined>;
  maxWorkers?: number;
  fileParallelism?: boolean;
}

const POOL_FILES = /[\\/]node_modules[\\/](?:tinypool|vitest)[\\/]dist[\\/]/;

/** How many test files the config lets run at once. A global set-up runs anew for each file, so it allows one. */
export function mostAtOnce(vitest: Vitest): number {
  const configs = [vitest.config, ...vitest.projects.map(({ config }) => config)];
  const hasGroups = new Set(vitest.projects.map(({ config }) => config.sequence.groupOrder)).size > 1;
  if (hasGroups || configs.some(({ globalSetup }) => [globalSetup ?? []].flat().length > 0)) return 1;
  return Math.min(...configs.map(limitOf));
}

function limitOf({ pool, poolOptions, maxWorkers, fileParallelism }: PoolConfig): number {
  const { singleFork, singleThread, maxForks, maxThreads } = poolOptions?.[pool] ?? {};
  if (singleFork || singleThread || fileParallelism === false) return 1;
  return maxForks || maxThreads || maxWorkers || Infinity;
}

/** Call this before any file is listed, since a specification keeps its project's pool. */
export function chooseForks(vitest: Vitest, projects: TestProject[]): Map<TestProject, OwnPool> {
  const { poolOptions } = vitest.config as PoolConfig;
  // Before Vitest 4, only the root's config has a say in how workers start.
  const pools = new Map(
    projects.map((project) => {
      const { pool } = project.config;
      return [project, { execArgv: poolOptions?.[pool]?.execArgv ?? [], hasThreads: usesThreads(pool) }];
    }),
  );
  // With no least number of workers, the pool starts none but the one that runs the file.
  const forks = { minForks: 0, maxForks: 1 };
  for (const config of [...projects.map((project) => project.config), vitest.config])
    Object.assign(config, {
      pool: 'forks',
      poolOptions: { forks },
      poolMatchGlobs: [],
      isolate: true,
      fileParallelism: true,
    });
  Object.assign(vitest.config, { maxWorkers: 1 });
  return pools;
}

/** Hands the start of Vitest's worker to `start`. */
export function forkThrough(start: (fork: Fork) => ChildProcess): void {
  intercept(childProcess, 'fork', (args, call) => {
    const entry = pathOf(args[0]) ?? '';
    if (!POOL_FILES.test(entry)) return call(args);
    const { execArgv = [], env = process.env, serialization } = args.at(-1) as ForkOptions;
    const child = start({ entry, execArgv, env });
    // Redproof's channels clone each message, which fails for the functions that JSON leaves out.
    if (serialization !== 'advanced')
      intercept(child, 'send', ([message, ...rest], send) =>
        send([JSON.parse(JSON.stringify(message)), ...rest]),
      );
    return child;
  });
  syncBuiltinESMExports();
}
