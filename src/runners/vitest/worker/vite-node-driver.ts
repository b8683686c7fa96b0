import { join } from 'node:path';
import { intercept } from '../../../runtime/intercept.ts';
import type { Driver, Pool } from './driver.ts';
import { importFrom, loadVitest, type RunnerClass, type Vitest, type WorkerState } from './internals.ts';
import type { ModuleObserver } from './modules.ts';
import type { FetchedModule, PoolRequest } from './protocol.ts';

interface State extends WorkerState {
  ctx: { config: WorkerState['config']; environment: { options: unknown } };
  config: WorkerState['config'] & { environmentOptions?: unknown };
  environment: { setup(global: object, options: unknown): SetUp | Promise<SetUp> };
  moduleCache: { clear(): void };
  rpc: Pool['rpc'];
}

interface SetUp {
  teardown(global: object): unknown;
}

interface ViteNodeEntry {
  runVitestWorker(context: object): Promise<void>;
  runBaseTests(method: 'run', state: State): Promise<void>;
  provideWorkerState(global: object, state: object): void;
  unwrapSerializableConfig(config: object): void;
}

interface Executor {
  executeId(id: string): Promise<{ default: RunnerClass }>;
}

const FORKS_WORKER = join('workers', 'forks.js');

/** For Vitest 3.2, which evaluates modules with vite-node. */
export class ViteNodeDriver implements Driver {
  readonly vitest: Vitest;
  readonly #install: string;
  readonly #entry: ViteNodeEntry;
  #pool: Pool | undefined;
  #state: State | undefined;
  #setUp: SetUp | undefined;
  #makeEnvironment: (() => SetUp | Promise<SetUp>) | undefined;

  static async load(install: string): Promise<Driver> {
    const entry = await importFrom<ViteNodeEntry>(install, 'workers.js');
    // Vitest refuses to be imported outside a worker.
    entry.provideWorkerState(globalThis, { environment: {}, config: {} });
    return new ViteNodeDriver(install, entry, await loadVitest(install));
  }

  private constructor(install: string, entry: ViteNodeEntry, vitest: Vitest) {
    this.#install = install;
    this.#entry = entry;
    this.vitest = vitest;
  }

  serve(pool: Pool): void {
    this.#pool = pool;
  }

  async request({ type, context }: PoolRequest): Promise<unknown> {
    const pool = this.#pool as Pool;
    try {
      if (type === 'start') this.#state = await this.#start(context, pool);
      if (type === 'stop') await this.tearDownEnvironment();
      const state = this.#state;
      if (type !== 'run' || !state) return undefined;
      const { providedContext } = context;
      const ctx = { ...context, config: state.config };
      Object.assign(state, { ctx, providedContext, environmentTeardownRun: false });
      pool.prepare(state);
      await this.#entry.runBaseTests('run', state);
      return undefined;
    } catch (error) {
      return error;
    }
  }

  async importRunner(id: string): Promise<RunnerClass> {
    return (await executor().executeId(id)).default;
  }

  observe(observer: ModuleObserver): void {
    // vite-node evaluates each module as soon as it has its code.
    intercept(executor(), '_fetchModule', async (args, call) => {
      const fetched = (await call(args)) as { source?: FetchedModule };
      if (fetched.source) observer.evaluating(fetched.source);
      return fetched;
    });
    intercept(executor(), 'runModule', (args, call) =>
      observer.whileLoading(() => call(args) as Promise<unknown>),
    );
    intercept(executor(), 'importExternalModule', (args, call) =>
      observer.external(String(args[0]), (importer) => importer?.() ?? (call(args) as Promise<unknown>)),
    );
  }

  async tearDownEnvironment(): Promise<void> {
    await this.#setUp?.teardown(globalThis);
  }

  async setUpEnvironment(): Promise<void> {
    this.#setUp = await this.#makeEnvironment?.();
  }

  forgetModules(): void {
    this.#state?.moduleCache.clear();
    this.#state?.moduleExecutionInfo.clear();
  }

  /** Lets Vitest make its state and load the environment, which it would set up anew for each file. */
  async #start(context: object, pool: Pool): Promise<State> {
    const { default: worker } = await importFrom<{ default: object }>(this.#install, FORKS_WORKER);
    const state = await new Promise<State>((runTests, reject) => {
      Object.assign(worker, { getRpcOptions: () => wireTo(asViteNodeRpc(pool.rpc, true)), runTests });
      const path = join(this.#install, 'dist', FORKS_WORKER);
      this.#entry.runVitestWorker({ ...context, worker: path }).catch(reject);
    });
    const { environment, config, ctx } = Object.assign(state, { rpc: asViteNodeRpc(pool.rpc, false) });
    this.#entry.unwrapSerializableConfig(config);
    this.#entry.provideWorkerState(globalThis, state);
    const options = ctx.environment.options ?? config.environmentOptions ?? {};
    this.#makeEnvironment = () => environment.setup(globalThis, options);
    await this.setUpEnvironment();
    state.environment = { ...environment, setup: () => ({ teardown: () => undefined }) };
    return state;
  }
}

function executor(): Executor {
  return (Reflect.get(globalThis, '__vitest_mocker__') as { executor: Executor }).executor;
}

/** vite-node names Vite's environments by a mode, and would take a module's `id` for a file that holds its code. */
function asViteNodeRpc(rpc: Pool['rpc'], forEnvironment: boolean): Pool['rpc'] {
  const fetch = async (id: unknown, mode: unknown): Promise<unknown> => {
    const environment = mode === 'web' ? 'client' : 'ssr';
    const source = (await rpc['fetch']?.(id, undefined, environment, { forEnvironment })) as FetchedModule;
    return { ...source, id: undefined, source };
  };
  return new Proxy(rpc, { get: (_, name: string) => (name === 'fetch' ? fetch : rpc[name]) });
}

/** Answers the messages of Vitest's own `rpc`, through which it loads a custom environment. */
function wireTo(rpc: Pool['rpc']): object {
  let reply: (message: object) => void;
  return {
    on: (listener: typeof reply) => (reply = listener),
    post: ({ i, m, a }: { i: string; m: string; a: unknown[] }) =>
      rpc[m]?.(...a).then(
        (r) => reply({ t: 's', i, r }),
        (e: unknown) => reply({ t: 's', i, e }),
      ),
  };
}
