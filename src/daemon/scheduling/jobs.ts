// Starts, tracks and interrupts the daemon's jobs: runs of test files, proofs of named defects, a client's
// work and the runaways that a client left.
import { setMaxListeners } from 'node:events';
import type { ReadableDefinition } from '../../defects/evidence.ts';
import type { Context } from '../../experiment/context.ts';
import type { Checker } from '../../freshness/check/checker.ts';
import { hasFailed } from '../../freshness/results/result.ts';
import { runFile } from '../../freshness/steps.ts';
import type { ProjectSnapshot } from '../../freshness/results/project-snapshot.ts';
import type { LaunchFiles } from '../../freshness/results/launch-files.ts';
import { refusalOf } from '../../model/refusal.ts';
import type { Runaways } from '../../mutants/store.ts';
import type { Store } from '../../store/store.ts';
import type { Attempts } from './attempts.ts';
import type { ClientWork, InTurn } from './client-work.ts';
import type { KeptEngines } from './kept-engines.ts';
import type { Log } from '../log.ts';
import { loadedAmong } from './planner.ts';
import type { Queued } from './queue.ts';

/** A job that ended without a result. */
export interface Unfinished {
  job: string;
  reason: string;
}

interface Running extends Queued {
  interrupt: AbortController;
  /**
   * The digest, at the start of the run, of each module that the test file loaded in its previous
   * run.
   */
  modules: Map<string, string>;
}

/** What one scan of the project found. */
export interface Plan {
  context: Context;
  snapshot: ProjectSnapshot;
  /** The launches whose code may run now. */
  allLaunchFiles: LaunchFiles[];
}

export interface JobDependencies {
  attempts: Attempts;
  engines: KeptEngines;
  log: Log;
  /**
   * `failed` is true after a fault of the store or of Redproof. The same job must then not start
   * again at once.
   */
  onEnded(failed: boolean): void;
}

const PROOF_LIMIT_MS = 600_000;
/**
 * Limits the interruptions of one file, because a test that writes a module which it loads would
 * interrupt itself for ever.
 */
const MOST_INTERRUPTIONS = 2;
const MOST_UNFINISHED = 10;

/** A job that runs alone, while no test file is due. */
interface Background {
  stop: AbortController;
  activity: 'trying mutants' | 'proving defects';
  /** Absent for the daemon's own work. */
  work?: ClientWork;
}

/** The jobs that are running: either test files, or one job in the background. */
export class Jobs {
  readonly running = new Map<string, Running>();
  readonly unfinished: Unfinished[] = [];
  background: Background | undefined;
  readonly #parts: JobDependencies;
  /** The keys of the test files that make up the first run of their launch. */
  readonly #firstRuns = new Set<string>();
  readonly #interruptions = new Map<string, number>();

  constructor(parts: JobDependencies) {
    this.#parts = parts;
  }

  get busy(): boolean {
    return this.running.size > 0 || this.background !== undefined;
  }

  /** Call before a file starts, to learn whether it belongs to the first run of all the files of its launch. */
  noteFirstRun({ fileState }: Queued, snapshot: ProjectSnapshot): void {
    if (fileState.record || this.#firstRuns.has(fileState.key)) return;
    const all = snapshot.fileStates([fileState.launchFiles]);
    if (all.every(({ record }) => !record)) for (const { key } of all) this.#firstRuns.add(key);
  }

  /** With `scanned`, the result is stored only once that has settled, unless the run was interrupted by then. */
  startFile(
    queued: Queued,
    checker: Checker,
    context: Context,
    store: Store,
    scanned?: Promise<unknown>,
  ): void {
    const { attempts, engines, log } = this.#parts;
    const { fileState, check } = queued;
    const { key, file, launchFiles, record } = fileState;
    const loaded = (record?.groups.flat() ?? []).flatMap((input) =>
      input.kind === 'module' ? [input.key] : [],
    );
    const modules = new Map([file, ...loaded].map((module) => [module, checker.disk.digest(module)]));
    const interrupt = new AbortController();
    this.running.set(key, { ...queued, interrupt, modules });
    const work = engines.use(launchFiles, context, async (engine) => {
      const run = await runFile(
        fileState,
        { context, store, engine },
        { interrupt: interrupt.signal, storeAfter: scanned, isWholeLaunch: this.#firstRuns.delete(key) },
      );
      attempts.stored(fileState, check, run);
      this.#interruptions.delete(key);
      log(
        `Stored ${file}: ${hasFailed(run.result) ? 'failed' : 'passed'}${run.record.doubt ? `, in doubt (${run.record.doubt.code})` : ''}`,
      );
      await engines.learn(launchFiles, engine, run);
    });
    void this.#finish(file, work, interrupt.signal, () => this.running.delete(key));
  }

  startProof(due: readonly ReadableDefinition[], context: Context, store: Store, onTried: () => void): void {
    const stop = new AbortController();
    this.background = { stop, activity: 'proving defects' };
    const timer = setTimeout(
      () => (onTried(), stop.abort(new Error('The proof was stopped after ten minutes.'))),
      PROOF_LIMIT_MS,
    );
    const own = { ...context, signal: stop.signal };
    const work = import('../../defects/prove.ts')
      .then(({ proveDefects }) => proveDefects(due, own, store))
      .then(() => this.#parts.log(`Stored the evidence of ${due.map(({ id }) => id).join(', ')}`))
      .finally(() => stop.signal.aborted || onTried());
    void this.#finish('proving named defects', work, stop.signal, () => {
      clearTimeout(timer);
      this.background = undefined;
    });
  }

  startClientWork(work: ClientWork, plan: Plan, store: Store): void {
    const stop = new AbortController();
    this.background = { stop, work, activity: 'trying mutants' };
    const turn = work.takeTurn(stop.signal, this.#inTurn(plan, store));
    void this.#finish(
      work.isOptional ? 'the mutants of the open files' : 'a command',
      turn,
      stop.signal,
      () => (this.background = undefined),
    );
  }

  /** Waits out these runaways under their tests' own timeouts. Calls `onTried` unless it is interrupted. */
  startRunaways(runaways: Runaways, plan: Plan, store: Store, onTried: () => void): void {
    const stop = new AbortController();
    setMaxListeners(0, stop.signal);
    this.background = { stop, activity: 'trying mutants' };
    const work = this.#inTurn(plan, store)(stop.signal, async ({ snapshot, signal, kept }) => {
      const { mutateProject } = await import('../../mutants/mutate.ts');
      const context = { ...plan.context, ...kept, signal };
      const { result } = await mutateProject(context, store, snapshot, { ...runaways, endless: 'wait' });
      this.#parts.log(`Stored the verdicts of ${result.executed} runaway mutants`);
    }).finally(() => stop.signal.aborted || onTried());
    void this.#finish('waiting for runaway mutants', work, stop.signal, () => (this.background = undefined));
  }

  /**
   * Interrupts each run whose test file or modules were edited after it began, because its result
   * would be stale.
   */
  interruptEdited({ checker }: ProjectSnapshot): void {
    for (const [key, { fileState, modules, interrupt }] of this.running) {
      const isEdited = (module: string): boolean => checker.disk.digest(module) !== modules.get(module);
      const edited = [...modules.keys()].find(isEdited);
      const times = this.#interruptions.get(key) ?? 0;
      if (edited === undefined || interrupt.signal.aborted) continue;
      if (times >= MOST_INTERRUPTIONS && edited !== fileState.file) continue;
      this.#interruptions.set(key, times + 1);
      interrupt.abort(new Error(`${edited} was edited while it ran.`));
    }
  }

  interruptAll(reason: string): void {
    for (const { interrupt } of this.running.values()) interrupt.abort(new Error(reason));
    this.background?.stop.abort(new Error(reason));
  }

  /** Stops the job in the background, which goes on later. */
  makeWay(reason: string): void {
    if (this.background?.work?.givesWay !== false) this.background?.stop.abort(new Error(reason));
  }

  note(job: string, reason: string): void {
    this.#parts.log(`No result from ${job}: ${reason}`);
    this.unfinished.push({ job, reason });
    if (this.unfinished.length > MOST_UNFINISHED) this.unfinished.shift();
  }

  #inTurn({ context, snapshot, allLaunchFiles }: Plan, store: Store): InTurn {
    const { engines } = this.#parts;
    return async (signal, work) => {
      // Changed code gets a global set-up of its own, which may need a port that a kept session holds.
      await engines.release();
      // The daemon's sessions cannot run `prepare`, and it keeps none for a launch that it may not run.
      if (context.settings.prepare !== undefined || allLaunchFiles.length < snapshot.allLaunchFiles().length)
        return work({ store, snapshot, signal });
      const startSpares = (): void => engines.prepare(loadedAmong(allLaunchFiles, snapshot), context);
      return engines.lend(allLaunchFiles, context, (lender) =>
        work({ store, snapshot, signal, kept: { lender, slots: context.slots }, startSpares }),
      );
    };
  }

  async #finish(
    job: string,
    work: Promise<unknown>,
    stopped: AbortSignal,
    release: () => void,
  ): Promise<void> {
    let failed = false;
    try {
      await work;
      const earlier = this.unfinished.filter((other) => other.job !== job);
      this.unfinished.splice(0, Infinity, ...earlier);
    } catch (error) {
      failed = !stopped.aborted;
      this.note(job, failed ? refusalOf(error).message : (stopped.reason as Error).message);
    }
    release();
    this.#parts.onEnded(failed);
  }
}
