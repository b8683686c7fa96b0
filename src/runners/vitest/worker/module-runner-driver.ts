import { intercept } from '../../../runtime/intercept.ts';
import type { Driver, Pool } from './driver.ts';
import { importFrom, loadVitest, type RunnerClass, type Vitest, type WorkerState } from './internals.ts';
import type { ModuleObserver } from './modules.ts';
import type { FetchedModule, PoolRequest } from './protocol.ts';

interface State extends WorkerState {
  evaluatedModules: { clear(): void };
  ctx: { config: unknown; files: unknown[] };
}

interface ModuleRunnerEntry {
  init(worker: {
    post(response: { type: string; error?: unknown }): void;
    on(listener: (request: unknown) => void): void;
    off(): void;
    setup(context: { rpc: unknown }): Promise<unknown>;
    runTests(state: State, traces: unknown): Promise<void>;
  }): void;
  setupEnvironment(context: unknown): Promise<() => Promise<unknown>>;
  runBaseTests(method: 'run', state: State, traces: unknown): Promise<void>;
}

interface ModuleRunner {
  import(id: string): Promise<{ default: RunnerClass }>;
  evaluator: { runExternalModule: (this: unknown, id: string) => Promise<unknown> };
}

/** For Vitest 4 and 5, which evaluate modules with Vite's module runner. */
export class ModuleRunnerDriver implements Driver {
  readonly vitest: Vitest;
  readonly #entry: ModuleRunnerEntry;
  #state: State | undefined;
  #context: unknown;
  #tearDown: (() => Promise<unknown>) | undefined;
  #deliver: ((request: PoolRequest) => void) | undefined;
  #answered: ((error: unknown) => void) | undefined;

  static async load(install: string): Promise<Driver> {
    const entry = await importFrom<ModuleRunnerEntry>(install, 'worker.js');
    return new ModuleRunnerDriver(entry, await loadVitest(install));
  }

  private constructor(entry: ModuleRunnerEntry, vitest: Vitest) {
    this.#entry = entry;
    this.vitest = vitest;
  }

  serve(pool: Pool): void {
    this.#entry.init({
      // A second listener follows, for the `rpc` that is replaced below.
      on: (listener) => (this.#deliver ??= listener),
      off: () => undefined,
      post: ({ error }) => this.#answered?.(error),
      setup: async (context) => {
        this.#context = Object.assign(context, { rpc: pool.rpc });
        await this.setUpEnvironment();
        return () => this.tearDownEnvironment();
      },
      runTests: (state, traces) => {
        this.#state = state;
        if (state.ctx.files.length > 0) pool.prepare(state);
        else state.ctx.config = state.config = withoutProjectCode(state.config);
        return this.#entry.runBaseTests('run', state, traces);
      },
    });
  }

  request(request: PoolRequest): Promise<unknown> {
    return new Promise((resolve) => {
      this.#answered = resolve;
      this.#deliver?.(request);
    });
  }

  runEmpty(request: PoolRequest): Promise<unknown> {
    return this.request({ ...request, context: { ...request.context, files: [] } });
  }

  async importRunner(id: string): Promise<RunnerClass> {
    return (await moduleRunner().import(id)).default;
  }

  observe(observer: ModuleObserver): void {
    const { evaluator } = moduleRunner();
    intercept(evaluator, 'runInlinedModule', (args, call) => {
      const { id, meta } = args[2] as { id: string; meta?: FetchedModule };
      observer.evaluating({ ...meta, id });
      return observer.whileLoading(() => call(args) as Promise<unknown>);
    });
    const runExternalModule = evaluator.runExternalModule;
    evaluator.runExternalModule = (id) =>
      observer.external(id, (importer) => {
        // This is how Vitest's `vm` pools put another function in the place of `import()`.
        const vm = importer && { externalModulesExecutor: { import: importer } };
        return runExternalModule.call(vm ? Object.create(evaluator, { vm: { value: vm } }) : evaluator, id);
      });
  }

  async tearDownEnvironment(): Promise<void> {
    await this.#tearDown?.();
  }

  async setUpEnvironment(): Promise<void> {
    this.#tearDown = await this.#entry.setupEnvironment(this.#context);
  }

  forgetModules(): void {
    this.#state?.evaluatedModules.clear();
    this.#state?.moduleExecutionInfo.clear();
  }
}

/** A copy of a config without the modules that Vitest loads before a test file. */
function withoutProjectCode(config: State['config']): State['config'] {
  const modules = {
    runner: undefined,
    diff: undefined,
    snapshotSerializers: [],
    snapshotEnvironment: undefined,
  };
  return { ...config, ...modules, snapshotOptions: { ...config.snapshotOptions } };
}

function moduleRunner(): ModuleRunner {
  return (Reflect.get(globalThis, '__vitest_mocker__') as { moduleRunner: ModuleRunner }).moduleRunner;
}
