import type { RunnerClass, Vitest, WorkerState } from './internals.ts';
import type { ModuleObserver } from './modules.ts';
import type { PoolRequest } from './protocol.ts';

/** Calls Vitest's own worker code, which was rewritten between versions 3 and 4. */
export interface Driver {
  readonly vitest: Vitest;
  /** Makes the driver ready for requests. */
  serve(pool: Pool): void;
  /** Handles one request of the pool. Resolves to the error that ended the request, if there was one. */
  request(request: PoolRequest): Promise<unknown>;
  /** Handles a request to run, with no file and none of the project's code, so that Vitest loads the rest of itself. */
  runEmpty?(request: PoolRequest): Promise<unknown>;
  /** Loads the project's own runner class. Only during a run. */
  importRunner(id: string): Promise<RunnerClass>;
  /** Starts reporting modules to the observer. Called once, during the first run. */
  observe(observer: ModuleObserver): void;
  /** Forgets the loaded modules, so that the next run evaluates each afresh. */
  forgetModules(): void;
  /** Call this only between runs, and call `setUpEnvironment` after it. */
  tearDownEnvironment(): Promise<unknown>;
  setUpEnvironment(): Promise<unknown>;
}

/** What stands in for Vitest's pool. */
export interface Pool {
  rpc: Record<string, (...args: unknown[]) => Promise<unknown>>;
  /** Called before each run. */
  prepare(state: WorkerState): void;
}
