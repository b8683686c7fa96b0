// Loads the config of each suite, and runs the test files that are due.
import { setMaxListeners } from 'node:events';
import { statSync } from 'node:fs';
import { join } from 'node:path';
import pLimit from 'p-limit';
import type { Context } from '../experiment/context.ts';
import { Engine } from '../experiment/engine.ts';
import type { Store } from '../store/store.ts';
import { listSuite, runFile } from './steps.ts';
import type { Suite } from './suite.ts';
import type { Standing, Survey } from './survey.ts';

/** Which suites to load, and what to run in each. */
export interface Batch {
  survey: Survey;
  suites: readonly Suite[];
  /** Asked again once the suite has been listed anew. */
  dueIn(suite: Suite): Standing[];
  /** Whether this run may write snapshots. */
  update(standing: Standing): boolean;
  onStored(standing: Standing): void;
  /** Called if the suite's workspace did not load. The suite's listing says why. */
  onRefused(suite: Suite): void;
}

/**
 * Lists each suite and runs its due files. The promise settles only when all the processes have
 * ended.
 */
export async function runSuites(context: Context, store: Store, batch: Batch): Promise<void> {
  const failure = new AbortController();
  const signal = AbortSignal.any([context.signal, failure.signal]);
  setMaxListeners(0, signal);
  const execution = new Execution({ ...context, signal }, store, batch, (error) => failure.abort(error));
  // A loaded config costs a process, so no more are open than can be kept busy.
  const open = pLimit(context.slots.jobs);
  const workspaces = new Set(batch.suites.map(({ workspace }) => workspace));
  await Promise.all(
    [...workspaces].map((workspace) =>
      open(async () => {
        // The launches of one script take turns, as they may share a port or a database.
        for (const suite of batch.suites) if (suite.workspace === workspace) await execution.runSuite(suite);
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
  readonly #expected: Map<Suite, number>;
  #done = 0;

  constructor(context: Context, store: Store, batch: Batch, fail: (error: unknown) => void) {
    this.#context = context;
    this.#store = store;
    this.#batch = batch;
    this.#fail = fail;
    this.#expected = new Map(batch.suites.map((suite) => [suite, batch.dueIn(suite).length]));
  }

  async runSuite(suite: Suite): Promise<void> {
    if (this.#context.signal.aborted) return;
    const engine = new Engine({ ...this.#context, record: true });
    try {
      const bench = { context: this.#context, store: this.#store, engine };
      const listed = await listSuite(suite, this.#batch.survey, bench);
      if (!listed) this.#batch.onRefused(suite);
      const due = listed ? this.#longestFirst(this.#batch.dueIn(suite)) : [];
      this.#expected.set(suite, due.length);
      this.#showProgress();
      const run = async (standing: Standing): Promise<void> => {
        await runFile(standing, bench, { update: this.#batch.update(standing) });
        this.#batch.onStored(standing);
        this.#done++;
        this.#showProgress();
      };
      await Promise.all(due.map((standing) => run(standing).catch(this.#fail)));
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
  #longestFirst(standings: Standing[]): Standing[] {
    const sizeOf = (file: string): number =>
      statSync(join(this.#context.root, file), { throwIfNoEntry: false })?.size ?? 0;
    return standings
      .map((standing) => ({
        standing,
        ms: standing.result?.durationMs ?? Number.MAX_VALUE,
        size: sizeOf(standing.file),
      }))
      .toSorted((a, b) => b.ms - a.ms || b.size - a.size)
      .map(({ standing }) => standing);
  }

  #showProgress(): void {
    const total = [...this.#expected.values()].reduce((sum, count) => sum + count, 0);
    this.#context.onProgress({ activity: 'Running test files', done: this.#done, total });
  }
}
