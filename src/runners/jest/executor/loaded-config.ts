// Holds one loaded Jest config inside the executor, and runs its test files in worker processes.
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import pLimit, { type LimitFunction } from 'p-limit';
import type { RunFacts } from '../../../model/facts.ts';
import type { TestFile } from '../../../model/identity.ts';
import { rootRelative } from '../../../project/paths.ts';
import { describeError } from '../worker/errors.ts';
import { TOOLCHAIN } from '../worker/protocol.ts';
import { Collector } from '../../shared/collector.ts';
import type { RunRequest } from '../../contract.ts';
import { remove } from '../../../process/held-files.ts';
import type { LoadedConfig, Listing, OpenRequest } from '../../shared/executor/protocol.ts';
import { ExecutorRecorder } from '../../shared/executor/recorder.ts';
import { WorkerIds } from '../../shared/executor/worker-ids.ts';
import { GlobalHooks } from './global-hooks.ts';
import { createInstance, type Instance } from './instance.ts';
import { listingOf } from './listing.ts';
import { findProjects, type Project } from './projects.ts';
import { Workers } from './workers.ts';

interface Parts {
  instance: Instance;
  projects: Project[];
  recorder: ExecutorRecorder;
  workers: Workers;
}

export class LoadedJestConfig implements LoadedConfig {
  readonly listing: Listing;
  readonly #root: string;
  readonly #recorder: ExecutorRecorder;
  readonly #projects = new Map<string, Project>();
  readonly #hooks: GlobalHooks;
  readonly #turns: LimitFunction;
  readonly #workerIds = new WorkerIds();
  readonly #workers: Workers;

  static async open(request: OpenRequest): Promise<LoadedJestConfig> {
    const recorder = new ExecutorRecorder(TOOLCHAIN, () => false);
    const instance = await createInstance(request.install, request.launch, recorder.sharing);
    const workers = new Workers(request);
    // The first test process loads Jest while this one lists the files.
    if (![instance.globalConfig, ...instance.configs].some(({ globalSetup }) => globalSetup))
      workers.keepSpare(1);
    const projects = await findProjects(instance, recorder.sharing);
    return new LoadedJestConfig(request, { instance, projects, recorder, workers });
  }

  private constructor(request: OpenRequest, { instance, projects, recorder, workers }: Parts) {
    this.#root = request.root;
    this.#recorder = recorder;
    this.#hooks = new GlobalHooks(instance);
    this.#turns = pLimit(instance.maxWorkers ?? Infinity);
    this.#workers = workers;
    this.listing = listingOf(request, instance, projects, recorder.shared);
    for (const project of projects) {
      for (const path of project.paths)
        this.#projects.set(`${project.name}\0${rootRelative(request.root, path)}`, project);
    }
  }

  async run(id: number, request: RunRequest): Promise<RunFacts> {
    const project = this.#projectOf(request.file);
    const { setupFiles, setupFilesAfterEnv } = project.setup.config;
    const failure = await this.#recorder
      .sharing(() => this.#hooks.setUp(project))
      .catch((error: unknown) => describeError(error, 'load'));

    const runIn = async (workerId: number): Promise<RunFacts> => {
      const collector = new Collector(this.#root);
      if (failure) collector.take({ type: 'error', error: failure });
      const { ending, runInProcess } = failure
        ? { ending: { kind: 'finished' as const }, runInProcess: 1 }
        : await this.#workers.run(id, { project, request, workerId }, collector);
      collector.take({ type: 'inputs', inputs: this.#recorder.sharedSoFar() });
      return collector.facts(request.file, ending, {
        setupFiles: [...setupFiles, ...setupFilesAfterEnv].map((path) => rootRelative(this.#root, path)),
        runInProcess,
      });
    };
    return this.#turns(() => this.#workerIds.take(runIn));
  }

  /** A process takes its variables as it starts, and a global set-up may set some. */
  async spare(file: TestFile, count: number): Promise<void> {
    const project = this.#projectOf(file);
    if (!this.#hooks.setsUp(project)) this.#workers.keepSpare(count, project);
  }

  /** What a type checker has passed stays in the cache, though a type that it relied on has changed. */
  async refresh(): Promise<boolean> {
    this.#workers.closeIdle();
    // The session's cache would grow with each save. The lasting cache holds what is still of use.
    const [project] = this.#projects.values();
    if (project && !this.#workers.areHeld) emptyTransformCache(project.setup.config.cacheDirectory);
    return !this.listing.checksTypes;
  }

  release(id: number): void {
    this.#workers.release(id);
  }

  async close(): Promise<void> {
    this.#workers.close();
    await this.#hooks.tearDown();
  }

  #projectOf({ project, file }: TestFile): Project {
    const found = this.#projects.get(`${project}\0${file}`);
    if (!found) throw new Error(`Jest does not collect ${file}.`);
    return found;
  }
}

function emptyTransformCache(folder: string): void {
  for (const name of readdirSync(folder).filter((one) => /^(?:jest-transform-cache|reads)-/.test(one)))
    remove(join(folder, name));
}
