import { setMaxListeners } from 'node:events';
import { statSync } from 'node:fs';
import { join } from 'node:path';
import pLimit from 'p-limit';
import type { Context } from '../experiment/context.ts';
import { Engine } from '../experiment/engine.ts';
import { problemOf } from '../model/problem.ts';
import { NO_RECORD, type SealedRecord } from '../model/record.ts';
import { orRefusal, Refusal } from '../model/refusal.ts';
import type { Session } from '../runners/contract.ts';
import type { Store } from '../store/store.ts';
import { listingOf, listingShelf, NOTHING_LISTED, type Listing } from './listing.ts';
import { lostResult, resultOf, resultShelf } from './result.ts';
import { seal, sealListing } from './seal.ts';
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
  /** The suite's workspace did not load. Its listing says why. */
  onRefused(suite: Suite): void;
}

/** Lists each suite and runs its due files. It settles only when all its processes have ended. */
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
      const session = await this.#list(suite, engine);
      const due = session ? this.#longestFirst(this.#batch.dueIn(suite)) : [];
      this.#expected.set(suite, due.length);
      this.#showProgress();
      if (session)
        await Promise.all(due.map((standing) => this.#runFile(standing, engine, session).catch(this.#fail)));
    } catch (error) {
      this.#fail(error);
    } finally {
      await engine.close();
    }
  }

  async #list(suite: Suite, engine: Engine): Promise<Session | undefined> {
    const { workspace, launch } = suite;
    const { survey } = this.#batch;
    const keep = (listing: Listing, record: SealedRecord): void => {
      listingShelf(this.#store).put(suite.key, listing, record);
      survey.relist(suite, listing, record);
    };
    const session = await this.#orRefusal(engine.session(workspace, launch));
    if (session instanceof Refusal) {
      keep({ ...(suite.listing ?? NOTHING_LISTED), problem: problemOf(session, workspace.name) }, NO_RECORD);
      this.#batch.onRefused(suite);
      return undefined;
    }
    const listing = listingOf(session, this.#context.root, survey.checker.files());
    keep(listing, sealListing(workspace.name, session, this.#context, this.#store.memory));
    return session;
  }

  async #runFile(standing: Standing, engine: Engine, session: Session): Promise<void> {
    const { key, suite, workspace, project, file } = standing;
    const { timeoutMs } = this.#context;
    const target = {
      file: { workspace, project, file },
      workspace: suite.workspace,
      launch: suite.launch,
      session,
    };
    const plain = { update: this.#batch.update(standing) };
    const limit = { stepMs: timeoutMs, honourTimeouts: false };
    const facts = await this.#orRefusal(engine.run(target, { variant: [], plain, limit }));
    const results = resultShelf(this.#store);
    if (facts instanceof Refusal) results.put(key, lostResult(facts.message), NO_RECORD);
    else results.put(key, resultOf(facts, timeoutMs), seal([facts], this.#context, this.#store.memory));
    this.#batch.onStored(standing);
    this.#done++;
    this.#showProgress();
  }

  /** What ends because of an abort says nothing about the project, and is never stored. */
  async #orRefusal<T>(work: Promise<T>): Promise<T | Refusal> {
    const outcome = await orRefusal(work);
    this.#context.signal.throwIfAborted();
    return outcome;
  }

  /** So that no core idles while one long file ends. Files of unknown length go first, the largest ahead. */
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
