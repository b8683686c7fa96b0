import type { FileRun } from './file-run.ts';
import type { RunnerClass, Suite, Test, Vitest } from './internals.ts';

export interface WorkerAccess {
  vitest: Vitest;
  current(): FileRun;
  /** Vitest is set up, and the file's own code is about to load. */
  beforeLoad(): void;
}

/** Extends the project's runner class, or Vitest's own, so that the current run sees each step. */
export function observingRunner(Base: RunnerClass, worker: WorkerAccess): RunnerClass {
  return class extends Base {
    readonly #run = worker.current();

    override onBeforeCollect(paths: string[]): unknown {
      worker.beforeLoad();
      return super.onBeforeCollect?.(paths);
    }

    override async onCollected(files: Suite[]): Promise<void> {
      await super.onCollected?.(files);
      for (const file of files) this.#run.collected(file, this.config.hookTimeout);
    }

    override onBeforeRunSuite(suite: Suite): unknown {
      this.#run.suiteStarted(suite);
      return super.onBeforeRunSuite?.(suite);
    }

    override onAfterRunSuite(suite: Suite): unknown {
      // First, because Vitest goes on to fail the file for the snapshots that a failed test never reached.
      this.#run.suiteEnded(suite);
      return super.onAfterRunSuite?.(suite);
    }

    override onBeforeTryTask(test: Test, options: unknown): unknown {
      this.#run.tryStarted(test);
      return super.onBeforeTryTask?.(test, options);
    }

    override runTask(test: Test): unknown {
      return this.#run.body(test, () =>
        super.runTask ? super.runTask(test) : worker.vitest.getTestFn(test)(),
      );
    }

    override async onAfterTryTask(test: Test, options: unknown): Promise<void> {
      try {
        await super.onAfterTryTask?.(test, options);
      } catch (error) {
        this.#run.countFailed(test);
        throw error;
      }
    }

    override onTaskFinished(test: Test): unknown {
      this.#run.tryEnded(test);
      return super.onTaskFinished?.(test);
    }

    override async onAfterRunTask(test: Test): Promise<void> {
      await super.onAfterRunTask?.(test);
      this.#run.testEnded(test);
    }

    override onAfterRunFiles(files: Suite[]): unknown {
      for (const file of files) this.#run.fileEnded(file);
      return super.onAfterRunFiles?.(files);
    }
  };
}
