import { EventEmitter } from 'node:events';
import type { PoolOptions, PoolWorker, TestProject } from 'vitest/node';
import type { PoolRequest } from '../worker/protocol.ts';
import { usesThreads } from './threads.ts';

/** How Vitest would start a worker for one test file, and what it would send it. */
export interface Recipe {
  env: NodeJS.ProcessEnv;
  execArgv: string[];
  start: PoolRequest;
  run: PoolRequest;
  /** Set if `run` names several files, which share the process. */
  isShared?: true;
}

/** Puts projects on a pool that runs nothing, and tells what it is asked for. */
export type Listen = (projects: TestProject[], hear: (part: Partial<Recipe>) => void) => void;

export const POOL = 'redproof';
/** The member of a `start` request's context which says that the project's own pool is one of threads. */
export const IN_THREAD = 'redproofInThread';
const REPLIES: Record<string, string> = { start: 'started', run: 'testfileFinished', stop: 'stopped' };

export const listenAsPool: Listen = (projects, hear) => {
  const threaded = new Set(projects.filter(({ config }) => usesThreads(config.pool)));
  const createPoolWorker = ({ env, execArgv, project }: PoolOptions): PoolWorker => {
    const events = new EventEmitter();
    hear({ env, execArgv });
    return {
      name: POOL,
      on: (event, listener) => void events.on(event, listener),
      off: (event, listener) => void events.off(event, listener),
      send: (request) => {
        const type = REPLIES[request.type];
        if (!type) return;
        const context = { ...(request as PoolRequest).context, [IN_THREAD]: threaded.has(project) };
        hear({ [request.type]: request.type === 'start' ? { ...request, context } : request });
        queueMicrotask(() => events.emit('message', { __vitest_worker_response__: true, type }));
      },
      deserialize: (data) => data,
      start: () => Promise.resolve(),
      stop: () => Promise.resolve(),
    };
  };
  for (const { config } of projects) {
    config.pool = POOL;
    config.poolRunner = { name: POOL, createPoolWorker };
  }
};
