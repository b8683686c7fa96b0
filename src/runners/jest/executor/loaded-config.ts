// Holds one loaded Jest config inside the executor, and runs its test files in worker processes.
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import type { RunFacts } from '../../../model/facts.ts';
import type { TestFile } from '../../../model/identity.ts';
import { rootRelative } from '../../../project/paths.ts';
import { TOOLCHAIN } from '../worker/protocol.ts';
import type { RunRequest } from '../../contract.ts';
import { remove } from '../../../process/held-files.ts';
import type { LoadedConfig, Listing, OpenRequest } from '../../shared/executor/protocol.ts';
import { ExecutorRecorder } from '../../shared/executor/recorder.ts';
import { FileRuns } from './file-runs.ts';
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
  readonly #projects = new Map<string, Project>();
  readonly #hooks: GlobalHooks;
  readonly #runs: FileRuns;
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
    this.#hooks = new GlobalHooks(instance);
    this.#runs = new FileRuns(request.root, recorder, this.#hooks, instance.maxWorkers ?? Infinity);
    this.#workers = workers;
    this.listing = listingOf(request, instance, projects, recorder.shared);
    for (const project of projects) {
      for (const path of project.paths)
        this.#projects.set(`${project.name}\0${rootRelative(request.root, path)}`, project);
    }
  }

  async run(id: number, request: RunRequest): Promise<RunFacts> {
    const project = this.#projectOf(request.file);
    return this.#runs.run(project, request.file, (workerId, collector) =>
      this.#workers.run(id, { project, request, workerId }, collector),
    );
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
