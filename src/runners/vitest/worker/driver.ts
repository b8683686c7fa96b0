import type { RunnerClass, Vitest, WorkerState } from './internals.ts';
import type { ModuleObserver } from './modules.ts';
import type { PoolRequest } from './protocol.ts';

/** Works Vitest's own worker code, which was rewritten between versions 3 and 4. */
export interface Driver {
  readonly vitest: Vitest;
  /** Makes the driver ready for requests. */
  serve(pool: Pool): void;
  /** Gives the error that ended it, if one did. */
  request(request: PoolRequest): Promise<unknown>;
  /** Loads the project's own runner class. Only during a run. */
  importRunner(id: string): Promise<RunnerClass>;
  /** Once, during the first run. */
  observe(observer: ModuleObserver): void;
  /** So that the next run evaluates every module afresh. */
  forgetModules(): void;
  /** Only between runs, with `setUpEnvironment` after it. */
  tearDownEnvironment(): Promise<unknown>;
  setUpEnvironment(): Promise<unknown>;
}

/** What stands in for Vitest's pool. */
export interface Pool {
  rpc: Record<string, (...args: unknown[]) => Promise<unknown>>;
  /** Called before each run. */
  prepare(state: WorkerState): void;
}
