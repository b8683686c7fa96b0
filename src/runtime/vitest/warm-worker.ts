import { setImmediate, setTimeout } from 'node:timers/promises';
import { PROBE_GLOBAL } from '../../model/variant.ts';
import { saveCompileCache } from '../compile-cache.ts';
import { emit, type Reuse } from '../events.ts';
import { intercept } from '../intercept.ts';
import { Probes } from '../probes.ts';
import type { Recorder } from '../recorder.ts';
import type { Scrub } from '../scrub.ts';
import { describeReported, ErrorReader } from './errors.ts';
import { FileRun } from './file-run.ts';
import type { ModuleRunner, RunnerClass, Vitest, WorkerEntry, WorkerState } from './internals.ts';
import { observeModules } from './modules.ts';
import { PoolCalls } from './pool-calls.ts';
import type { ExecutorApi, PoolRequest, WorkerJob } from './protocol.ts';
import { observingRunner } from './test-runner.ts';

const MAX_MEMORY_BYTES = 400 * 1024 * 1024;
/** Vitest takes a runner class only as a module, so this one asks the worker for it. */
const RUNNER_MODULE = `data:text/javascript,export default await globalThis.${PROBE_GLOBAL}.runnerClass()`;
const MATCHER_STATE = Symbol.for('$$jest-matchers-object');

// Taken before any test can fake them.
const [nextTurn, pause] = [setImmediate, setTimeout];
const memory = process.memoryUsage.rss.bind(process);

interface Parts {
  entry: WorkerEntry;
  vitest: Vitest;
  executor: ExecutorApi;
  recorder: Recorder;
  scrub: Scrub;
}

/** Plays the pool's part towards Vitest's own worker code, one job after another in this process. */
export class WarmWorker {
  readonly #parts: Parts;
  readonly #reader: ErrorReader;
  readonly #calls: PoolCalls;
  readonly #probes: Probes;
  readonly #guarded = new WeakSet<object>();
  #run: FileRun | undefined;
  #deliver: ((request: PoolRequest) => void) | undefined;
  #answered: ((error: unknown) => void) | undefined;
  #state: WorkerState | undefined;
  #projectRunner: string | undefined;
  #observing = false;

  constructor(parts: Parts) {
    this.#parts = parts;
    this.#reader = new ErrorReader(parts.vitest);
    this.#calls = new PoolCalls(parts.executor, {
      observe: (observation) => parts.recorder.observe(observation),
      printed: (text) => this.#current().job.plain && emit({ type: 'output', text }),
      unhandled: (error) => {
        this.#current().unclean = true;
        emit({ type: 'error', error: describeReported(error, 'unhandled') });
      },
    });
    this.#probes = new Probes(parts.recorder.functions, (probe) => this.#run?.reach.hit(probe));
    Object.assign(this.#probes, { runnerClass: () => this.#runnerClass() }).offerTo(globalThis);
    parts.entry.init({
      // A second listener follows, for the `rpc` that is replaced below.
      on: (listener) => (this.#deliver ??= listener),
      off: () => undefined,
      post: ({ error }) => this.#answered?.(error),
      setup: (context) => {
        context.rpc = this.#calls.asRpc();
        return parts.entry.setupEnvironment(context);
      },
      runTests: (state, traces) => parts.entry.runBaseTests('run', this.#prepare(state), traces),
    });
  }

  async run(job: WorkerJob): Promise<void> {
    const { recorder } = this.#parts;
    const first = this.#run === undefined;
    const run = new FileRun(job, recorder, this.#reader);
    this.#run = run;
    this.#probes.active = job.active;
    this.#calls.variant = new Map(job.variant);
    let error = first ? await this.#request(job.start) : undefined;
    recorder.begin(this.#calls.variant);
    recorder.step('load', 0);
    error ??= await this.#request(job.run);
    if (error) emit({ type: 'error', error: describeReported(error, 'load') });

    // A plain run waits for its pool here, and errors that were about to surface do so meanwhile.
    await pause(0);
    while (this.#calls.pending > 0) await nextTurn();
    recorder.end();
    run.reach.close();
    saveCompileCache();
    const reuse = error || run.unclean || job.plain ? 'none' : this.#cleanUp();
    emit({
      type: 'done',
      reuse,
      inheritedPackages: !first && run.inheritedPackages,
      keptPackages: run.keptPackages,
    });
  }

  #request(request: PoolRequest): Promise<unknown> {
    return new Promise((resolve) => {
      this.#answered = resolve;
      this.#deliver?.(request);
    });
  }

  #prepare(state: WorkerState): WorkerState {
    if (state.config.runner !== RUNNER_MODULE) this.#projectRunner = state.config.runner;
    state.config.runner = RUNNER_MODULE;
    const { lines, plain, poolId } = this.#current().job;
    state.config.includeTaskLocation = lines ?? false;
    state.config.snapshotOptions.updateSnapshot = plain?.update ? 'all' : 'none';
    process.env['VITEST_POOL_ID'] = String(poolId);
    this.#state = state;
    return state;
  }

  async #runnerClass(): Promise<RunnerClass> {
    const { vitest, recorder, scrub } = this.#parts;
    const current = (): FileRun => this.#current();
    const beforeLoad = (modules: ModuleRunner): void => {
      if (!this.#observing) observeModules(modules, { vitest, recorder, scrub, current });
      this.#observing = true;
      this.#guardSnapshots();
      // A plain run has its process to itself.
      if (!current().job.plain) scrub.markClean();
    };
    const { moduleRunner } = Reflect.get(globalThis, '__vitest_mocker__') as { moduleRunner: ModuleRunner };
    const Base = this.#projectRunner
      ? (await moduleRunner.import(this.#projectRunner)).default
      : vitest.TestRunner;
    return observingRunner(Base, { vitest, current, beforeLoad });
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

  #cleanUp(): Reuse {
    const { vitest, recorder, scrub } = this.#parts;
    try {
      vitest.vi.useRealTimers();
      vitest.vi.restoreAllMocks();
      vitest.vi.unstubAllGlobals();
      vitest.vi.unstubAllEnvs();
    } catch {
      return 'none';
    }
    this.#state?.evaluatedModules.clear();
    this.#state?.moduleExecutionInfo.clear();
    const matchers = Reflect.get(globalThis, MATCHER_STATE) as { customEqualityTesters: unknown[] };
    // An equality tester would go on using the modules of the run that added it.
    const stale = matchers.customEqualityTesters.length > 0 || recorder.nativeModules.size > 0;
    if (stale || !scrub.restore() || memory() > MAX_MEMORY_BYTES) return 'none';
    return recorder.usedPackages ? 'same-file' : 'any-file';
  }

  #current(): FileRun {
    if (!this.#run) throw new Error('No job has been started.');
    return this.#run;
  }
}
