// Loads the config of each launch, and runs the test files that are due.
import { setMaxListeners } from 'node:events';
import { statSync } from 'node:fs';
import { join } from 'node:path';
import pLimit from 'p-limit';
import type { Context } from '../experiment/context.ts';
import { Engine } from '../experiment/engine.ts';
import type { Store } from '../store/store.ts';
import { runPaced } from './pacing.ts';
import { listLaunch, runFile } from './steps.ts';
import type { LaunchFiles } from './results/launch-files.ts';
import type { TestFileState, ProjectSnapshot } from './results/project-snapshot.ts';

/** Which launches to load, and what to run in each. */
export interface Batch {
  snapshot: ProjectSnapshot;
  allLaunchFiles: readonly LaunchFiles[];
  /** Asked again once the launch has been listed anew. */
  dueIn(launchFiles: LaunchFiles): TestFileState[];
  /** Whether the file must run with no other beside it. */
  runsAlone(fileState: TestFileState): boolean;
  /** Whether this run may write snapshots. */
  update(fileState: TestFileState): boolean;
  /** Chooses tests by their names. */
  matching?: string;
  onStored(fileState: TestFileState): void;
  /** Called if the launch's workspace did not load. The launch's listing says why. */
  onRefused(launchFiles: LaunchFiles): void;
}

/**
 * Lists each launch and runs its due files. The promise settles only when all the processes have
 * ended.
 */
export async function runLaunches(context: Context, store: Store, batch: Batch): Promise<void> {
  const failure = new AbortController();
  const signal = AbortSignal.any([context.signal, failure.signal]);
  setMaxListeners(0, signal);
  const execution = new Execution({ ...context, signal }, store, batch, (error) => failure.abort(error));
  // A loaded config costs a process, so no more are open than can be kept busy.
  const open = pLimit(context.slots.jobs);
  const workspaces = new Set(batch.allLaunchFiles.map(({ workspace }) => workspace));
  await Promise.all(
    [...workspaces].map((workspace) =>
      open(async () => {
        // The launches of one script take turns, as they may share a port or a database.
        for (const launchFiles of batch.allLaunchFiles)
          if (launchFiles.workspace === workspace) await execution.runLaunch(launchFiles);
      }),
    ),
  );
  signal.throwIfAborted();
}

class Execution {
  readonly #context: Context;
  readonly #store: Store;
  readonly #batch: Batch;
  readonly #fail: (error: unknown) => void;
  readonly #expected: Map<LaunchFiles, number>;
  #done = 0;

  constructor(context: Context, store: Store, batch: Batch, fail: (error: unknown) => void) {
    this.#context = context;
    this.#store = store;
    this.#batch = batch;
    this.#fail = fail;
    this.#expected = new Map(
      batch.allLaunchFiles.map((launchFiles) => [launchFiles, batch.dueIn(launchFiles).length]),
    );
  }

  async runLaunch(launchFiles: LaunchFiles): Promise<void> {
    if (this.#context.signal.aborted) return;
    const engine = new Engine({ ...this.#context, record: true });
    try {
      const resources = { context: this.#context, store: this.#store, engine };
      const listed = await listLaunch(launchFiles, this.#batch.snapshot, resources);
      if (!listed) this.#batch.onRefused(launchFiles);
      const due = listed ? this.#longestFirst(this.#batch.dueIn(launchFiles)) : [];
      this.#expected.set(launchFiles, due.length);
      this.#showProgress();
      const isWholeLaunch = due.length === launchFiles.files.length;
      const run = async (fileState: TestFileState): Promise<void> => {
        const { matching } = this.#batch;
        await runFile(fileState, resources, {
          isWholeLaunch,
          update: this.#batch.update(fileState),
          matching,
        });
        this.#batch.onStored(fileState);
        this.#done++;
        this.#showProgress();
      };
      const session = listed ? await engine.session(launchFiles.workspace, launchFiles.launch) : undefined;
      const runOrFail = (fileState: TestFileState): Promise<void> => run(fileState).catch(this.#fail);
      const alone = due.filter((fileState) => this.#batch.runsAlone(fileState));
      const together = due.filter((fileState) => !alone.includes(fileState));
      if (session?.sharesProcesses) await runPaced(together, this.#context.slots.jobs, runOrFail);
      else await Promise.all(together.map(runOrFail));
      for (const fileState of alone) await runOrFail(fileState);
    } catch (error) {
      this.#fail(error);
    } finally {
      await engine.close();
    }
  }

  /**
   * Orders the longest files first, so that no core idles while the last one ends. Files that never
   * ran go first, the largest ahead.
   */
  #longestFirst(fileStates: TestFileState[]): TestFileState[] {
    const sizeOf = (file: string): number =>
      statSync(join(this.#context.root, file), { throwIfNoEntry: false })?.size ?? 0;
    return fileStates
      .map((fileState) => ({
        fileState,
        ms: fileState.result?.durationMs ?? Number.MAX_VALUE,
        size: sizeOf(fileState.file),
      }))
      .toSorted((a, b) => b.ms - a.ms || b.size - a.size)
      .map(({ fileState }) => fileState);
  }

  #showProgress(): void {
    const total = [...this.#expected.values()].reduce((sum, count) => sum + count, 0);
    this.#context.onProgress({ activity: 'Running test files', done: this.#done, total });
  }
}
