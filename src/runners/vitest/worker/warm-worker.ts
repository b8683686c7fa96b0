// Runs Vitest files one after another in one process, and cleans up between them.
import { isAbsolute, normalize } from 'node:path';
import { setImmediate, setTimeout } from 'node:timers/promises';
import { isInstalled } from '../../../project/paths.ts';
import { saveCompileCache } from '../../../runtime/compile-cache.ts';
import { emit } from '../../../runtime/events.ts';
import { intercept } from '../../../runtime/intercept.ts';
import { Probes } from '../../../runtime/probes.ts';
import { ModuleRenewal } from '../../../runtime/renewal/module-renewal.ts';
import type { Recorder } from '../../../runtime/trace/recorder.ts';
import type { ProcessState, Scrub } from '../../../runtime/clean-up/scrub.ts';
import { VariantTexts } from '../../../runtime/variant-texts.ts';
import { DomRenewal } from './dom-renewal.ts';
import type { Driver } from './driver.ts';
import { describeReported, ErrorReader } from './errors.ts';
import { FileRun } from './file-run.ts';
import type { RunnerClass, WorkerState } from './internals.ts';
import { ModuleObserver } from './modules.ts';
import { PoolCalls } from './pool-calls.ts';
import {
  environmentOf,
  hasOwnEnvironment,
  RUNNER_FILES,
  RUNNER_MODULE,
  type ExecutorApi,
  type FetchedModule,
  type PoolRequest,
  type WorkerJob,
} from './protocol.ts';
import { releaseMatchers, sharedApi, undoMocks } from './shared-api.ts';
import { observingRunner } from './test-runner.ts';

const MAX_MEMORY_BYTES = 520 * 1024 * 1024;
/** After this long Vitest gives up on a worker that is stopping, and the results stand. */
const TEARDOWN_LIMIT_MS = 10_000;
const RENEWED_ENVIRONMENTS = new Set(['jsdom', 'happy-dom']);

// Taken before any test can fake them.
const [nextTurn, pause] = [setImmediate, setTimeout];
const memory = process.memoryUsage.rss.bind(process);

interface WorkerParts {
  driver: Driver;
  executor: ExecutorApi;
  recorder: Recorder;
  scrub: Scrub;
}

/** Stands in for Vitest's pool, and sends each job to Vitest's own worker code. */
export class WarmWorker {
  readonly #parts: WorkerParts;
  readonly #reader: ErrorReader;
  readonly #calls: PoolCalls;
  readonly #probes: Probes;
  readonly #guarded = new WeakSet<object>();
  readonly #teardowns: (() => unknown)[] = [];
  readonly #packages: ModuleRenewal;
  #dom: DomRenewal | undefined;
  /** The packages and the window of the last run serve no later one. */
  #wasRenewed = false;
  /** The environment's set-up, if it began before the first job. */
  #prepared: Promise<unknown> | undefined;
  #run: FileRun<WorkerJob> | undefined;
  #state: WorkerState | undefined;
  #projectRunner: string | undefined;
  #observing = false;

  constructor(parts: WorkerParts) {
    this.#parts = parts;
    this.#packages = new ModuleRenewal(parts.recorder, {
      runnerFiles: RUNNER_FILES,
      runnerExports: Object.values(parts.driver.vitest.api),
    });
    parts.scrub.tellTestCodeBy((file) => this.#packages.isRenewed(file));
    releaseMatchers(parts.driver.vitest);
    this.#reader = new ErrorReader(parts.driver.vitest);
    this.#calls = new PoolCalls(parts.executor, {
      observe: (observation) => parts.recorder.observe(observation),
      fetched: (module, forEnvironment) => (forEnvironment || !this.#observing) && this.#loadedOnce(module),
      printed: (text) => {
        if (this.#current().job.plain)
          for (const type of ['output', 'printed'] as const) emit({ type, text });
      },
      checksLogs: () => this.#current().job.checksLogs,
      unhandled: (error) => emit({ type: 'error', error: describeReported(error, 'unhandled') }),
    });
    this.#probes = new Probes(parts.recorder.functions, (probe) => this.#run?.reach.hit(probe));
    Object.assign(this.#probes, { runnerClass: () => this.#runnerClass() }).offerTo(globalThis);
    parts.driver.serve({ rpc: this.#calls.asRpc(), prepare: (state) => this.#prepare(state) });
  }

  prepareAhead({ start, run }: Pick<WorkerJob, 'start' | 'run'>): void {
    this.#prepared = this.#startEnvironment({ start }).then((error) =>
      error || this.#run ? error : this.#parts.driver.runEmpty?.(run),
    );
  }

  async run(job: WorkerJob): Promise<void> {
    const { driver, recorder } = this.#parts;
    const first = this.#run === undefined;
    const run = new FileRun(job, recorder, this.#reader);
    this.#run = run;
    this.#probes.begin(job);
    this.#calls.variant = new VariantTexts(job.variant);
    const isCustom = !hasOwnEnvironment(job.start);
    if (isCustom) recorder.begin(this.#calls.variant);
    let error = await (first ? (this.#prepared ?? this.#startEnvironment(job)) : this.#renewEnvironment());
    if (!isCustom) recorder.begin(this.#calls.variant);
    recorder.step('load', 0);
    error ??= await driver.request(job.run);
    if (error) emit({ type: 'error', error: describeReported(error, 'load') });

    const stop = isCustom ? { ...job.run, type: 'stop' } : undefined;
    let isTornDown = true;
    if (stop || this.#teardowns.length > 0) {
      const overdue = pause(TEARDOWN_LIMIT_MS, false, { ref: false });
      isTornDown = await Promise.race([this.#tearDown(stop), overdue]);
    }

    // A plain run waits for its pool here, and errors that were about to surface do so meanwhile.
    await nextTurn();
    await (job.plain || this.#parts.scrub.hasPendingWork() ? pause(0) : nextTurn());
    while (this.#calls.pending > 0) await nextTurn();
    recorder.end();
    run.reach.close();
    saveCompileCache();
    // A test that timed out may go on and disturb a later run, which can then serve only as a control.
    if (run.timedOut) this.#parts.scrub.markHoldsState();
    const state = error || !isTornDown || endsProcess(job) || isCustom ? 'must-end' : this.#cleanUp(job);
    emit({
      type: 'done',
      reuse:
        state === 'must-end'
          ? 'none'
          : state === 'only-for-controls' && recorder.usedPackages
            ? 'same-file'
            : 'any-file',
      clean: state === 'clean',
    });
  }

  /** Resolves to the error that kept the environment from being set up, if there was one. */
  #startEnvironment(job: Pick<WorkerJob, 'start' | 'plain' | 'isLast'>): Promise<unknown> {
    const { start } = job;
    const setUp = (): Promise<unknown> => this.#parts.driver.request(start);
    if (endsProcess(job) || !RENEWED_ENVIRONMENTS.has(environmentOf(start).name)) return setUp();
    this.#dom = new DomRenewal();
    return this.#dom.watchSetUp(setUp);
  }

  /** Resolves to the error that kept the environment from being set up, if there was one. */
  async #renewEnvironment(): Promise<unknown> {
    const { driver, scrub } = this.#parts;
    const dom = this.#wasRenewed ? this.#dom : undefined;
    return dom && scrub.changeGlobalsForGood(() => dom.renew(driver)).catch((error: unknown) => error);
  }

  /** What Vitest does as it stops a worker: for the fixtures of a worker's scope, and with `stop` for the environment. False if it fails. */
  async #tearDown(stop: PoolRequest | undefined): Promise<boolean> {
    const ended = await Promise.allSettled(this.#teardowns.splice(0).map(async (teardown) => teardown()));
    const errors = ended.flatMap((one): unknown[] => (one.status === 'rejected' ? [one.reason] : []));
    const stopError = stop && (await this.#parts.driver.request(stop));
    if (stopError) errors.push(stopError);
    for (const error of errors) emit({ type: 'error', error: describeReported(error, 'unhandled') });
    return errors.length === 0;
  }

  #prepare(state: WorkerState): void {
    state.onCleanup = (teardown) => this.#teardowns.push(teardown);
    if (state.config.runner !== RUNNER_MODULE) this.#projectRunner = state.config.runner;
    state.config.runner = RUNNER_MODULE;
    const { lines, plain, poolId } = this.#current().job;
    state.config.includeTaskLocation = lines ?? false;
    state.config.snapshotOptions.updateSnapshot = plain?.update ? 'all' : 'none';
    process.env['VITEST_POOL_ID'] = String(poolId);
    this.#state = state;
  }

  async #runnerClass(): Promise<RunnerClass> {
    const { driver, recorder, scrub } = this.#parts;
    const { vitest } = driver;
    const packages = this.#packages;
    const current = (): FileRun => this.#current();
    const beforeLoad = (): void => {
      this.#guardSnapshots();
      if (endsProcess(current().job)) return;
      packages.begin();
      scrub.markClean(() => sharedApi(vitest, this.#dom?.sharedClasses ?? []));
    };

    const Base = this.#projectRunner ? await driver.importRunner(this.#projectRunner) : vitest.TestRunner;
    driver.observe(new ModuleObserver({ vitest, recorder, scrub, packages, current }));
    this.#observing = true;
    return observingRunner(Base, { getTestFn: vitest.getTestFn, current, beforeLoad });
  }

  /** An environment, a snapshot environment or a runner class is evaluated only once in a process. */
  #loadedOnce({ file, replaced = false, stamp }: FetchedModule): void {
    if (!file || !isAbsolute(file) || isInstalled(file)) return;
    const { recorder } = this.#parts;
    recorder.lastingModules.set(normalize(file), replaced);
    recorder.evaluating(normalize(file), replaced, stamp);
  }

  /** Even when told to update none, Vitest rewrites a snapshot file that holds one that no test checked. */
  #guardSnapshots(): void {
    const environment = this.#state?.config.snapshotOptions.snapshotEnvironment;
    if (!environment || this.#guarded.has(environment)) return;
    this.#guarded.add(environment);
    intercept(environment, 'saveSnapshotFile', (args, call) =>
      this.#current().job.plain?.update ? call(args) : undefined,
    );
  }

  #cleanUp({ start }: WorkerJob): ProcessState {
    const { driver, recorder, scrub } = this.#parts;
    const { vi } = driver.vitest;
    try {
      undoMocks(vi);
    } catch {
      return 'must-end';
    }
    driver.forgetModules();
    if (recorder.lastingModules.size > 0) return 'must-end';
    // A process that has grown too large may still run the controls that wait for it.
    if (memory() > MAX_MEMORY_BYTES) scrub.markHoldsState();

    const packages = this.#packages;
    // A package that was read and never seen to load may have been loaded in some other way.
    packages.canRenew &&= packages.hasLoaded || !recorder.usedPackages;
    const renews = packages.canRenew && (this.#dom !== undefined || environmentOf(start).name === 'node');
    // Some packages would be new and others not.
    if (this.#wasRenewed && !renews) return 'must-end';
    if (renews) packages.renew();
    this.#wasRenewed = renews;
    return scrub.restore(renews ? 'renewed' : 'kept');
  }

  #current(): FileRun<WorkerJob> {
    if (!this.#run) throw new Error('No job has been started.');
    return this.#run;
  }
}

/** A plain run has its process to itself. */
function endsProcess({ plain, isLast }: Pick<WorkerJob, 'plain' | 'isLast'>): boolean {
  return plain !== undefined || isLast === true;
}
