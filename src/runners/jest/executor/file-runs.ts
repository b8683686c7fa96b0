// What surrounds the run of a file, however its process is started: the global set-up, a turn and a worker's number.
import pLimit, { type LimitFunction } from 'p-limit';
import type { RunFacts } from '../../../model/facts.ts';
import type { TestFile } from '../../../model/identity.ts';
import { rootRelative } from '../../../project/paths.ts';
import { Collector } from '../../shared/collector.ts';
import type { ExecutorRecorder } from '../../shared/executor/recorder.ts';
import { WorkerIds } from '../../shared/executor/worker-ids.ts';
import { describeError } from '../worker/errors.ts';
import type { GlobalHooks } from './global-hooks.ts';
import type { Project } from './projects.ts';

/** Runs the tests under a `JEST_WORKER_ID`, and gives their events to the collector. */
type RunTests = (
  workerId: number,
  collector: Collector,
) => Promise<Pick<RunFacts, 'ending' | 'runInProcess'>>;

export class FileRuns {
  readonly #root: string;
  readonly #recorder: ExecutorRecorder;
  readonly #hooks: GlobalHooks;
  readonly #turns: LimitFunction;
  readonly #workerIds = new WorkerIds();

  constructor(root: string, recorder: ExecutorRecorder, hooks: GlobalHooks, maxWorkers: number) {
    this.#root = root;
    this.#recorder = recorder;
    this.#hooks = hooks;
    this.#turns = pLimit(maxWorkers);
  }

  /** If the global set-up fails, that is the file's error, and no test runs. */
  async run(project: Project, file: TestFile, runTests: RunTests): Promise<RunFacts> {
    const { setupFiles, setupFilesAfterEnv } = project.setup.config;
    const failure = await this.#recorder
      .sharing(() => this.#hooks.setUp(project))
      .catch((error: unknown) => describeError(error, 'load'));

    const runAs = async (workerId: number): Promise<RunFacts> => {
      const collector = new Collector(this.#root);
      if (failure) collector.take({ type: 'error', error: failure });
      const { ending, runInProcess } = failure
        ? { ending: { kind: 'finished' as const }, runInProcess: 1 }
        : await runTests(workerId, collector);
      collector.take({ type: 'inputs', inputs: this.#recorder.sharedSoFar() });
      return collector.facts(file, ending, {
        setupFiles: [...setupFiles, ...setupFilesAfterEnv].map((path) => rootRelative(this.#root, path)),
        runInProcess,
      });
    };
    return this.#turns(() => this.#workerIds.take(runAs));
  }
}
