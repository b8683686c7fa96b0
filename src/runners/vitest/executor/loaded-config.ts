// Holds one loaded Vitest config inside the executor, and runs its test files in worker processes.
import { normalize } from 'node:path';
import type { TestProject, TestSpecification } from 'vitest/node';
import type { RunFacts } from '../../../model/facts.ts';
import type { TestFile } from '../../../model/identity.ts';
import { rootRelative } from '../../../project/paths.ts';
import { describeReported } from '../worker/errors.ts';
import { usesViteNode } from '../worker/internals.ts';
import { environmentOf, hasOwnEnvironment } from '../worker/protocol.ts';
import { Collector } from '../../shared/collector.ts';
import type { RunRequest } from '../../contract.ts';
import type { ExecutorRecorder } from '../../shared/executor/recorder.ts';
import type { LoadedConfig, Listing, OpenRequest } from '../../shared/executor/protocol.ts';
import { WorkerIds } from '../../shared/executor/worker-ids.ts';
import { isShareable, SharedProcess } from '../../shared/shared-process.ts';
import { Browsers } from './browser/browsers.ts';
import { CommandGuard } from './browser/command-guard.ts';
import { needOfBrowser } from './browser/settings.ts';
import { GroupQueue } from './group-queue.ts';
import { createInstance, executorRecorder, type Instance } from './instance.ts';
import { Launcher } from './launcher.ts';
import { listenAsPool, type Recipe } from './listening-pool.ts';
import { isTypeTest, listingOf, projectNameOf, type NeedOf } from './listing.ts';
import { ModuleServer, type Instrument, type Wanted } from './module-server.ts';
import { Recipes, unmetNeed } from './recipes.ts';
import { environmentKey, hasOneWorker, sharedRecipe, workerLimitOf } from './shared-files.ts';
import { needOfTypeTests } from './types/command.ts';
import { TypeTests } from './types/type-tests.ts';
import { fetchFromViteNode, listenOnTinypool } from './vite-node.ts';
import { VitestWorker, type Assignment, type VitestJob } from './worker.ts';

/** An executor ends a run by closing its worker, and not with a signal. */
const NEVER_ABORTED = new AbortController().signal;

export class LoadedVitestConfig implements LoadedConfig {
  readonly listing: Listing;
  readonly #request: OpenRequest;
  readonly #parts: LoadedConfigParts;
  readonly #launcher: Launcher;
  readonly #specifications: Map<string, TestSpecification>;
  readonly #testPaths: Set<string>;
  readonly #answers = new Map<TestProject, VitestJob['answer']>();
  readonly #servers = new Map<TestProject['vite'], ModuleServer>();
  readonly #typeTests = new Map<TestProject, TypeTests>();
  readonly #browsers: Browsers;
  readonly #queue = new GroupQueue();
  readonly #workerIds = new WorkerIds();
  readonly #workers = new Map<number, VitestWorker>();
  /** The projects whose files plain Vitest would run in one process for each environment. */
  readonly #sharing: TestProject[];
  /** By project and environment. */
  readonly #sharedProcesses = new Map<string, SharedProcess>();
  /** The workers of shared processes count down from here, since a session numbers its own from 1. */
  #lastSharedId = 0;
  /** Spare workers whose environment is set up. */
  #prepared: VitestWorker[] = [];
  /** True once a file has needed another project or environment than the spare workers had. */
  #missedPrepared = false;

  static async open(request: OpenRequest): Promise<LoadedVitestConfig> {
    const guard = new CommandGuard();
    const recorder = executorRecorder();
    const shared = recorder.sharing;
    const probing = request.record ? import('../../../runtime/instrument.ts') : undefined;
    const instance = await createInstance(request.install, request.launch, shared);
    const listen = usesViteNode(request.install) ? await listenOnTinypool(request.install) : listenAsPool;
    const recipes = new Recipes(instance.vitest, listen, shared);
    const found = await instance.vitest.globTestSpecifications(instance.filters);
    const probes = await probing;
    const instrument: Instrument = (path, bytes) =>
      probes?.instrument(rootRelative(request.root, path), bytes);
    return new LoadedVitestConfig(request, { instance, recipes, recorder, guard, instrument }, found);
  }

  private constructor(request: OpenRequest, parts: LoadedConfigParts, found: TestSpecification[]) {
    this.#request = request;
    this.#parts = parts;
    this.#launcher = new Launcher(request.install);
    this.#specifications = new Map(
      found.map((one) => [`${projectNameOf(one, found)}\0${rootRelative(request.root, one.moduleId)}`, one]),
    );
    this.#testPaths = new Set(found.map(({ moduleId }) => normalize(moduleId)));
    this.#sharing = parts.instance.unisolated.filter(
      (project) => !isInBrowser(project) && hasOneWorker(project),
    );
    const needOf: NeedOf = (file) => {
      if (isTypeTest(file)) return needOfTypeTests(file.project, parts.recorder.shared.log);
      return isInBrowser(file.project) ? needOfBrowser(file.project) : unmetNeed(file.project);
    };
    this.#browsers = new Browsers(parts.instance.vitest.projects.filter(isInBrowser), {
      ...parts,
      request,
      modulesOf: (server) => this.#modulesOf(server),
      inTurn: parts.recipes.inTurn,
    });
    this.listing = listingOf(request, parts.instance, found, parts.recorder.shared, {
      needOf,
      sharing: this.#sharing,
    });
  }

  run(id: number, request: RunRequest): Promise<RunFacts> {
    const specification = this.#specificationOf(request.file);
    const { project } = specification;
    if (isTypeTest(specification)) return this.#typeTestsOf(project).run(request, specification);
    // A config that limits or groups its files often does so because they share something, such as a database.
    const group = {
      order: project.config.sequence.groupOrder,
      maxWorkers: this.#isShared(request, project) ? 1 : (workerLimitOf(project) ?? Infinity),
    };
    return this.#queue.run(group, () => this.#run(id, request, specification));
  }

  async spare(file: TestFile, count: number): Promise<void> {
    const specification = this.#specificationOf(file);
    const { recipes } = this.#parts;
    if (isTypeTest(specification) || isInBrowser(specification.project) || recipes.setsUp(specification))
      return;
    const { project } = specification;
    const recipe = await recipes.of(specification);
    // A prepared process serves only one project and environment. For a DOM that is always worth it.
    if (
      !hasOwnEnvironment(recipe.start) ||
      (this.#missedPrepared && environmentOf(recipe.start).name === 'node')
    )
      return this.#launcher.keepSpare(recipe, count);
    const assignment = { project, recipe, answer: this.#answerFor(project) };
    for (const other of this.#prepared) if (!other.isFitFor(assignment)) other.close();
    this.#prepared = this.#prepared.filter((worker) => worker.isFitFor(assignment));
    while (this.#prepared.length < count) {
      const worker = new VitestWorker(this.#request.root, this.#launcher);
      worker.prepare(assignment);
      this.#prepared.push(worker);
    }
  }

  async refresh(): Promise<boolean> {
    this.#parts.recipes.forgetEdited();
    for (const typeTests of this.#typeTests.values()) typeTests.refresh();
    for (const shared of this.#sharedProcesses.values()) shared.expectEdits();
    await Promise.all([...this.#servers.values()].map((modules) => modules.refresh()));
    return this.#browsers.refresh();
  }

  release(id: number): void {
    this.#browsers.release(id);
    this.#workers.get(id)?.close();
    this.#workers.delete(id);
  }

  async close(): Promise<void> {
    for (const id of this.#workers.keys()) this.release(id);
    for (const worker of this.#prepared) worker.close();
    for (const typeTests of this.#typeTests.values()) typeTests.close();
    this.#launcher.close();
    await this.#browsers.close();
    await this.#parts.instance.vitest.close();
  }

  #specificationOf({ project, file }: TestFile): TestSpecification {
    const specification = this.#specifications.get(`${project}\0${file}`);
    if (!specification) throw new Error(`Vitest does not collect ${file}.`);
    return specification;
  }

  #filesOf(project: TestProject): TestSpecification[] {
    return [...this.#specifications.values()].filter((one) => one.project === project);
  }

  #typeTestsOf(project: TestProject): TypeTests {
    const known = this.#typeTests.get(project);
    if (known) return known;
    const { recorder, recipes } = this.#parts;
    const files = this.#filesOf(project).filter(isTypeTest);
    const typeTests = new TypeTests(project, {
      root: this.#request.root,
      recorder,
      files,
      inTurn: recipes.inTurn,
    });
    this.#typeTests.set(project, typeTests);
    return typeTests;
  }

  async #run(id: number, request: RunRequest, specification: TestSpecification): Promise<RunFacts> {
    const { project } = specification;
    if (isInBrowser(project))
      return this.#workerIds.take((poolId) => this.#browsers.run(id, { ...request, poolId }, specification));
    const recipe = await this.#parts.recipes.of(specification).catch((error: unknown) => ({ error }));
    if (!this.#isShared(request, project) || 'error' in recipe)
      return this.#runRecipe(id, request, project, recipe);
    return this.#sharedProcessOf(project, environmentKey(recipe)).run(request, NEVER_ABORTED, NEVER_ABORTED);
  }

  /** An experiment is on one file, and so gets the answer of `vitest run FILE`. */
  #isShared(request: RunRequest, project: TestProject): boolean {
    return isShareable(request) && this.#sharing.includes(project);
  }

  #sharedProcessOf(project: TestProject, environment: string): SharedProcess {
    const key = `${project.name}\0${environment}`;
    const known = this.#sharedProcesses.get(key);
    if (known) return known;
    const { instance, recipes } = this.#parts;
    const files = this.#filesOf(project).filter((one) => !isTypeTest(one));
    const runOnce = async (request: RunRequest, learning: Promise<Recipe>): Promise<RunFacts> => {
      const recipe = await learning.catch((error: unknown) => ({ error }));
      const id = --this.#lastSharedId;
      return this.#runRecipe(id, request, project, recipe).finally(() => this.release(id));
    };
    const shared = new SharedProcess({
      root: this.#request.root,
      patterns: this.listing.patterns.filter((patterns) => patterns.project === project.name),
      runAll: (request) => runOnce(request, sharedRecipe(instance.vitest, recipes, files, environment)),
      runAlone: (request) => runOnce(request, recipes.of(this.#specificationOf(request.file))),
    });
    this.#sharedProcesses.set(key, shared);
    return shared;
  }

  async #runRecipe(
    id: number,
    request: RunRequest,
    project: TestProject,
    recipe: Recipe | { error: unknown },
  ): Promise<RunFacts> {
    const { root } = this.#request;
    const collector = new Collector(root);
    let ran: Pick<RunFacts, 'ending' | 'runInProcess'> = { ending: { kind: 'finished' }, runInProcess: 1 };
    if ('error' in recipe) {
      collector.take({ type: 'error', error: describeReported(recipe.error, 'load') });
    } else {
      this.#parts.recorder.recordPreloads(recipe.execArgv, recipe.env);
      const answer = this.#answerFor(project);
      const worker = this.#workers.get(id) ?? this.#newWorkerFor({ project, recipe, answer });
      this.#workers.set(id, worker);
      ran = await this.#workerIds.take((poolId) =>
        worker.run({ project, recipe, request, poolId, answer }, collector),
      );
    }
    // Vitest reads each test file for its pragmas, in the same call that runs the global set-up.
    const shared = this.#parts.recorder
      .sharedSoFar()
      .filter((seen) => !('path' in seen && this.#testPaths.has(seen.path)));
    collector.take({ type: 'inputs', inputs: shared });
    const setupFiles = project.config.setupFiles.map((path) => rootRelative(root, path));
    return collector.facts(request.file, ran.ending, { setupFiles, runInProcess: ran.runInProcess });
  }

  #newWorkerFor(assignment: Assignment): VitestWorker {
    const prepared = this.#prepared.find((worker) => worker.isFitFor(assignment));
    this.#missedPrepared ||= !prepared && this.#prepared.length > 0;
    this.#prepared = this.#prepared.filter((worker) => worker !== prepared);
    return prepared ?? new VitestWorker(this.#request.root, this.#launcher);
  }

  /** Vitest 5 lets projects share a server. */
  #modulesOf(server: TestProject['vite']): ModuleServer {
    const { recorder, instrument } = this.#parts;
    const sources: Instrument = (path, bytes) =>
      this.#testPaths.has(path) ? undefined : instrument(path, bytes);
    const modules = this.#servers.get(server) ?? new ModuleServer(server, recorder, sources);
    this.#servers.set(server, modules);
    return modules;
  }

  #answerFor(project: TestProject): VitestJob['answer'] {
    const known = this.#answers.get(project);
    if (known) return known;
    const { instance, recorder } = this.#parts;
    const methods = instance.api.createMethodsRPC(project, { cacheFs: false });
    const pool = async <T>(method: string, args: unknown[]): Promise<T> =>
      (await Reflect.apply(Reflect.get(methods, method) as () => unknown, methods, args)) as T;
    const modules = this.#modulesOf(project.vite);
    const {
      onUnhandledError: filter,
      dangerouslyIgnoreUnhandledErrors: ignored,
      onConsoleLog,
    } = instance.vitest.config;
    const fetch: Wanted['fetch'] = usesViteNode(this.#request.install)
      ? (args) => fetchFromViteNode(project, pool, args)
      : (args) => pool('fetch', args);
    const answer: VitestJob['answer'] = async (method, args, variant) => {
      if (method === 'fetch') return modules.serve({ project: project.name, args, fetch }, variant);
      // The worker asks whether the error would fail a plain run.
      if (method === 'onUnhandledError')
        return !ignored && recorder.sharing(() => filter?.(args[0] as never)) !== false;
      if (method === 'onUserConsoleLog') {
        const { content, type } = args[0] as { content: string; type: 'stdout' | 'stderr' };
        return void recorder.sharing(() => onConsoleLog?.(content, type, undefined));
      }
      // The config may have a function for this too.
      if (method === 'resolveSnapshotPath') return recorder.sharing(() => pool(method, args));
      return pool(method, args);
    };
    this.#answers.set(project, answer);
    return answer;
  }
}

function isInBrowser({ config }: TestProject): boolean {
  return config.browser.enabled;
}

interface LoadedConfigParts {
  instance: Instance;
  recipes: Recipes;
  recorder: ExecutorRecorder;
  guard: CommandGuard;
  instrument: Instrument;
}
