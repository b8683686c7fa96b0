// Runs Jest files one after another in one process, and cleans up between them.
import Module, { isBuiltin } from 'node:module';
import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import vm from 'node:vm';
import { rootRelative } from '../../../project/paths.ts';
import { saveCompileCache } from '../../../runtime/compile-cache.ts';
import { emit } from '../../../runtime/events.ts';
import { intercept, isRecord, type Interceptor } from '../../../runtime/intercept.ts';
import { Probes } from '../../../runtime/probes.ts';
import type { Recorder } from '../../../runtime/trace/recorder.ts';
import { nearestFile, type ProcessState, type Scrub } from '../../../runtime/clean-up/scrub.ts';
import { statelessInModule } from '../../../runtime/clean-up/stateless.ts';
import { VariantTexts } from '../../../runtime/variant-texts.ts';
import { simplifyCacheWrites } from './cache-writes.ts';
import { isJestsEnvironment, sharedClassesOf } from './environments.ts';
import { describeError } from './errors.ts';
import { FileRun } from './file-run.ts';
import { watchImports } from './imports.ts';
import {
  folderIn,
  requireIn,
  type RuntimeArguments,
  type TestWorker,
  type TransformPackage,
} from './internals.ts';
import { guardSnapshots } from './own-calls.ts';
import { OwnModules } from './own-modules.ts';
import { RUNNER_FILES, type ProjectSetup, type WorkerJob } from './protocol.ts';
import { Transforms, type Instrument } from './transforms.ts';

/** Sandboxes are freed late, and each holds all the modules of its run. */
const MAX_MEMORY_BYTES = 520 * 1024 * 1024;
/** A process whose first run was large, as under a type checker, may still grow by this factor. */
const MOST_GROWTH = 1.75;

// Taken before any test can fake them.
const pause = setTimeout;
const memory = process.memoryUsage.rss.bind(process);

type RuntimeClass = new (...args: RuntimeArguments) => object;

/**
 * Stands in for Jest's scheduler, and sends each job to Jest's own worker code, which gives each run a new
 * sandbox.
 */
export class WarmWorker {
  readonly #require: NodeJS.Require;
  readonly #jest: TestWorker;
  readonly #transformPackage: TransformPackage;
  readonly #cacheWriter: object;
  readonly #recorder: Recorder;
  readonly #scrub: Scrub;
  readonly #probes: Probes;
  readonly #ownModules: OwnModules;
  readonly #sandboxFiles = new Set<string>();
  readonly #whileLoading: Interceptor = (args, call) =>
    this.#run ? this.#run.reach.whileRequiring(() => call(args)) : call(args);
  #project: ProjectSetup | undefined;
  #transforms: Transforms | undefined;
  #memoryLimit: number | undefined;
  #firstEnvironment: unknown;
  #run: FileRun | undefined;
  #variant: ReadonlyMap<string, string> = new Map();

  constructor(install: string, recorder: Recorder, scrub: Scrub) {
    this.#recorder = recorder;
    this.#scrub = scrub;
    this.#ownModules = new OwnModules(recorder);
    scrub.tellTestCodeBy((file) => this.#sandboxFiles.has(file));
    this.#probes = new Probes(recorder.functions, (probe) => this.#run?.reach.hit(probe));
    this.#probes.offerTo(globalThis);
    const esm: unknown = Reflect.get(vm, 'Module');
    if (isRecord(esm)) intercept(esm['prototype'] as object, 'evaluate', this.#whileLoading);
    guardSnapshots(() => this.#run?.job.plain?.update === true);

    const folder = folderIn(install, '@jest/core', 'jest-runner');
    this.#require = requireIn(folder);
    this.#jest = this.#require(join(folder, 'build', 'testWorker.js')) as TestWorker;
    // Jest loads this when it first fills its cache. It adds a global for good, which no test must be blamed for.
    this.#cacheWriter = requireIn(install, '@jest/core', '@jest/transform')('write-file-atomic') as object;
    this.#transformPackage = this.#require('@jest/transform') as TransformPackage;
    // Loaded now, so that a process which waits for its first run has done that work.
    for (const name of ['jest-runtime', 'jest-resolve', 'jest-haste-map', 'jest-environment-node'])
      this.#require(name);
    // Jest's own listener exits. While tests run, jest-circus puts its own in the place of this one.
    process.removeAllListeners('uncaughtException').on('uncaughtException', (error) => {
      if (this.#run) this.#run.unclean = true;
      emit({ type: 'error', error: describeError(error, 'unhandled') });
    });
  }

  preload(paths: readonly string[]): void {
    for (const path of paths) this.#require(path);
  }

  async run(job: WorkerJob): Promise<void> {
    const recorder = this.#recorder;
    const run = (this.#run = new FileRun(job, recorder));
    const instrument = job.project?.record ? await instrumentIn(job.project.root) : undefined;
    this.#variant = new VariantTexts(job.variant);
    this.#probes.begin(job);
    process.env['JEST_WORKER_ID'] = String(job.workerId);
    recorder.begin(this.#variant);
    // Environments, transformers and their configs load once, and count for every later run.
    for (const path of recorder.lastingModules.keys()) recorder.evaluating(path, false);
    try {
      if (job.project) await this.#setUp(job.project, instrument);
      await this.#runFile(job);
    } catch (error) {
      run.unclean ||= run.declared;
      emit({ type: 'error', error: describeError(error, run.declared ? 'hook' : 'load') });
    }
    // Errors that were about to surface do so meanwhile.
    await pause(0);
    this.#transforms?.end();
    recorder.end();
    run.reach.close();
    saveCompileCache();
    // What is still going on may disturb a later run, which can then serve only as a control.
    if (run.hadTimeout) this.#scrub.markHoldsState();
    const state =
      run.unclean || !this.#project || (run.hadTimeout && job.plain) ? 'must-end' : this.#cleanUp(job);
    emit({ type: 'done', reuse: state === 'must-end' ? 'none' : 'any-file', clean: state === 'clean' });
  }

  async #runFile({ path, plain }: WorkerJob): Promise<void> {
    if (!this.#project) throw new Error('The worker has been given no project.');
    // Jest's own text for each failure is never shown, so it need not format the stack.
    const globalConfig = {
      ...this.#project.globalConfig,
      noStackTrace: true,
      updateSnapshot: plain?.update ? 'all' : 'none',
    };
    const result = await this.#jest.worker({ config: this.#project.config, globalConfig, path, context: {} });
    const printed = plain ? (result.console ?? []) : [];
    if (printed.length > 0)
      emit({ type: 'output', text: printed.map(({ message }) => `${message}\n`).join('') });
  }

  async #setUp(project: ProjectSetup, instrument: Instrument | undefined): Promise<void> {
    simplifyCacheWrites(this.#cacheWriter, project.config.cacheDirectory, this.#recorder);
    await this.#jest.setup({ serializableResolvers: [project] });
    const path = this.#require.resolve(project.config.runtime ?? 'jest-runtime');
    const exported = this.#require(path) as RuntimeClass & { default?: RuntimeClass };
    const transforms = (this.#transforms = new Transforms(project, this.#recorder, instrument));
    await transforms.load(() => this.#transformPackage.createScriptTransformer(project.config));
    const Runtime = this.#observed(exported.default ?? exported, transforms);
    Object.assign(this.#require.cache[path] ?? {}, { exports: { __esModule: true, default: Runtime } });

    // Node's own loader keeps what it loads: a native addon for Jest, or a module for a test that gets past the sandbox.
    intercept(Module.prototype, 'require', (args, call, parent) => {
      const id = String(args[0]);
      const isAddon = id.endsWith('.node') && RUNNER_FILES.test((parent as Module).filename);
      if (isAddon || (!isBuiltin(id) && this.#sandboxFiles.has(nearestFile() ?? '')))
        this.#scrub.markHoldsState();
      return call(args);
    });
    this.#project = project;
  }

  #observed(Runtime: RuntimeClass, transforms: Transforms): RuntimeClass {
    return new Proxy(Runtime, {
      construct: (target, args: RuntimeArguments): object => {
        const [, environment, resolver, transformer, texts] = args;
        const { global } = environment;
        // The first sandbox has copied the functions of `process` before the scrub could watch them.
        this.#scrub.markClean(() => ({
          objects: sharedClassesOf(global),
          stateless: [[global.process, statelessInModule('process')]],
        }));
        this.#listSandboxFiles(transformer);
        // An environment's module is loaded once, outside the sandbox, and may hand its own state to the tests.
        if (!isJestsEnvironment(environment)) this.#scrub.markHoldsState();
        // The scrub knows only the shared classes of the first environment.
        if ((this.#firstEnvironment ??= environment.constructor) !== environment.constructor)
          this.#scrub.markHoldsState();
        transforms.adopt(transformer, this.#variant, new Map(this.#run?.job.uninstrumented));
        watchImports(resolver, this.#recorder);
        this.#recorder.step('load', 0);
        this.#probes.offerTo(global);
        this.#recorder.watchRealm(global);
        global.process.env = this.#recorder.traceVariables(global.process.env, RUNNER_FILES);
        this.#run?.listenTo(environment);

        const runtime = new target(...args);
        this.#ownModules.serve(runtime, texts);
        // Later releases of Jest 30 evaluate modules in an object of its own.
        const executor: unknown = Reflect.get(runtime, 'executor');
        if (isRecord(executor)) intercept(executor, 'exec', this.#whileLoading);
        else intercept(runtime, '_execModule', this.#whileLoading);
        return runtime;
      },
    });
  }

  /** Jest hands every file that it loads for the tests to its transformer, and none of its own. */
  #listSandboxFiles(transformer: object): void {
    for (const method of ['transform', 'transformAsync']) {
      intercept(transformer, method, (args, call) => {
        this.#sandboxFiles.add(String(args[0]));
        return call(args);
      });
    }
  }

  #cleanUp(job: WorkerJob): ProcessState {
    // Jest 29 installs its source maps for errors of Node's own modules only once.
    const formatter: unknown = Reflect.get(Error, 'prepareStackTrace');
    this.#memoryLimit ??= Math.max(MAX_MEMORY_BYTES, memory() * MOST_GROWTH);
    const isTooLarge = memory() > this.#memoryLimit;
    // A process that has grown too large may still run the controls that wait for it.
    if (isTooLarge) this.#scrub.markHoldsState();
    const state = this.#scrub.restore('renewed');
    Reflect.set(Error, 'prepareStackTrace', formatter);
    const holdsVariant = [...this.#recorder.lastingModules.values()].includes(true);
    return holdsVariant || (isTooLarge && job.plain) ? 'must-end' : state;
  }
}

async function instrumentIn(root: string): Promise<Instrument> {
  const { instrument } = await import('../../../runtime/instrument.ts');
  return (path, bytes) => instrument(rootRelative(root, path), bytes);
}
