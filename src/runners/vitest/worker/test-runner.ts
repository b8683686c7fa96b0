// Lets the current run see each step of the project's runner, or of Vitest's own.
import type { FileRun } from './file-run.ts';
import type { RunnerClass, TestRunner, Vitest } from './internals.ts';

export interface WorkerAccess {
  getTestFn: Vitest['getTestFn'];
  current(): FileRun;
  /** Vitest is set up, and the file's own code is about to load. */
  beforeLoad(): void | Promise<void>;
}

const STEPS = [
  'onBeforeCollect',
  'onCollected',
  'onBeforeRunSuite',
  'onAfterRunSuite',
  'onBeforeTryTask',
  'runTask',
  'onAfterTryTask',
  'onTaskFinished',
  'onAfterRunTask',
  'onAfterRunFiles',
] as const;

type Steps = Pick<TestRunner, (typeof STEPS)[number]>;

/** For a worker, in which Vitest makes a runner for each run. A subclass may override the steps. */
export function observingRunner(Base: RunnerClass, worker: WorkerAccess): RunnerClass {
  const observed = new WeakMap<object, Required<Steps>>();
  class Observing extends Base {
    constructor(config: unknown) {
      super(config);
      const run = worker.current();
      const steps = stepsOf(Base.prototype as Steps, this);
      observed.set(this, observedSteps(steps, this, { ...worker, current: () => run }));
    }
  }
  for (const name of STEPS) {
    Reflect.set(Observing.prototype, name, function (this: object, ...args: unknown[]): unknown {
      return Reflect.apply((observed.get(this) as Required<Steps>)[name], this, args);
    });
  }
  return Observing;
}

/** For a page, whose one runner Vitest has made already. */
export function observeRunner(runner: TestRunner, worker: WorkerAccess): void {
  Object.assign(runner, observedSteps(stepsOf(runner, runner), runner, worker));
}

function stepsOf(owner: Steps, runner: TestRunner): Steps {
  return Object.fromEntries(STEPS.map((name) => [name, owner[name]?.bind(runner)]));
}

function observedSteps(own: Steps, runner: TestRunner, worker: WorkerAccess): Required<Steps> {
  return {
    onBeforeCollect(paths) {
      const loading = worker.beforeLoad();
      return loading ? loading.then(() => own.onBeforeCollect?.(paths)) : own.onBeforeCollect?.(paths);
    },
    async onCollected(files) {
      await own.onCollected?.(files);
      for (const file of files) worker.current().collected(file, runner.config.hookTimeout);
    },
    onBeforeRunSuite(suite) {
      worker.current().suiteStarted(suite);
      return own.onBeforeRunSuite?.(suite);
    },
    onAfterRunSuite(suite) {
      // First, because Vitest goes on to fail the file for the snapshots that a failed test never reached.
      worker.current().suiteEnded(suite);
      return own.onAfterRunSuite?.(suite);
    },
    onBeforeTryTask(test, options) {
      worker.current().tryStarted(test);
      return own.onBeforeTryTask?.(test, options);
    },
    runTask: (test) =>
      worker.current().body(test, () => (own.runTask ? own.runTask(test) : worker.getTestFn(test)())),
    async onAfterTryTask(test, options) {
      try {
        await own.onAfterTryTask?.(test, options);
      } catch (error) {
        worker.current().countFailed(test);
        throw error;
      }
    },
    onTaskFinished(test) {
      worker.current().tryEnded(test);
      return own.onTaskFinished?.(test);
    },
    async onAfterRunTask(test) {
      await own.onAfterRunTask?.(test);
      worker.current().testEnded(test);
    },
    onAfterRunFiles(files) {
      for (const file of files) worker.current().fileEnded(file);
      return own.onAfterRunFiles?.(files);
    },
  };
}
