import { isAbsolute } from 'node:path';
import type { TestProject, TestSpecification } from 'vitest/node';
import type { RunFacts } from '../../../model/facts.ts';
import { rootRelative } from '../../../project/paths.ts';
import type { Input } from '../../../runtime/events.ts';
import { isInstalled } from '../../../runtime/paths.ts';
import { describeReported } from '../../../runtime/vitest/errors.ts';
import { Collector } from '../../collector.ts';
import type { RunRequest } from '../../contract.ts';
import type { Listing, OpenRequest } from '../protocol.ts';
import { traceOwnChildren } from './children.ts';
import { createInstance, type Instance } from './instance.ts';
import { ModuleServer } from './module-server.ts';
import { Recipes, unmetNeed } from './recipes.ts';
import { VitestWorker, type Job } from './worker.ts';

/** One loaded Vitest config, and the workers that run its files. */
export class Host {
  readonly listing: Listing;
  readonly #request: OpenRequest;
  readonly #instance: Instance;
  readonly #recipes: Recipes;
  readonly #specifications = new Map<string, TestSpecification>();
  readonly #answers = new Map<TestProject, Job['answer']>();
  readonly #children = traceOwnChildren();
  readonly #workers = new Map<number, VitestWorker>();

  static async open(request: OpenRequest): Promise<Host> {
    const instance = await createInstance(request.install, request.launch);
    const recipes = new Recipes(instance.vitest);
    return new Host(
      request,
      instance,
      recipes,
      await instance.vitest.globTestSpecifications(instance.filters),
    );
  }

  private constructor(
    request: OpenRequest,
    instance: Instance,
    recipes: Recipes,
    found: TestSpecification[],
  ) {
    this.#request = request;
    this.#instance = instance;
    this.#recipes = recipes;
    const files = found
      .filter(({ pool }) => pool !== 'typescript')
      .map((specification) => {
        const { project, moduleId } = specification;
        const file = { workspace: request.workspace, project: project.name, file: this.#relative(moduleId) };
        this.#specifications.set(`${file.project}\0${file.file}`, specification);
        return { file, projectFolder: this.#relative(project.config.root), needs: unmetNeed(project) };
      });
    const setup = this.#projects().flatMap(({ config }) => [config.setupFiles, config.globalSetup].flat());
    this.listing = {
      testFiles: files.flatMap(({ file, projectFolder, needs }) =>
        needs ? [] : [{ ...file, projectFolder }],
      ),
      unsupported: files.flatMap(({ file, needs }) => (needs ? [{ ...file, needs }] : [])),
      setupFiles: [
        ...new Set(setup.filter((path) => !isInstalled(path)).map((path) => this.#relative(path))),
      ],
    };
  }

  async run(id: number, request: RunRequest): Promise<RunFacts> {
    const specification = this.#specifications.get(`${request.file.project}\0${request.file.file}`);
    if (!specification) throw new Error(`Vitest does not collect ${request.file.file}.`);
    const { project } = specification;
    const setupFiles = project.config.setupFiles.map((path) => this.#relative(path));
    const recipe = await this.#recipes.of(specification).catch((error: unknown) => ({ error }));
    const collector = new Collector(this.#request.root);
    if ('error' in recipe) {
      collector.take({ type: 'error', error: describeReported(recipe.error, 'load') });
      return collector.facts(request.file, { kind: 'finished' }, { setupFiles, runInProcess: 1 });
    }
    const worker = this.#workers.get(id) ?? new VitestWorker(this.#request.root, this.#request.install);
    this.#workers.set(id, worker);
    const job = { project, recipe, request, answer: this.#answerFor(project) };
    const { ending, runInProcess } = await worker.run(job, collector);
    collector.take({ type: 'inputs', inputs: this.#loadedHere(project) });
    return collector.facts(request.file, ending, { setupFiles, runInProcess });
  }

  release(id: number): void {
    this.#workers.get(id)?.close();
    this.#workers.delete(id);
  }

  async close(): Promise<void> {
    for (const id of this.#workers.keys()) this.release(id);
    await this.#instance.vitest.close();
  }

  #answerFor(project: TestProject): Job['answer'] {
    const known = this.#answers.get(project);
    if (known) return known;
    const methods = this.#instance.api.createMethodsRPC(project, { cacheFs: false });
    const pool = (method: string, args: unknown[]): unknown =>
      Reflect.apply(Reflect.get(methods, method) as () => unknown, methods, args);
    const modules = new ModuleServer(project, async (...args) => (await pool('fetch', args)) as object);
    const { onUnhandledError: filter, dangerouslyIgnoreUnhandledErrors: ignored } =
      this.#instance.vitest.config;
    const answer: Job['answer'] = async (method, args, variant) => {
      if (method === 'fetch') return modules.fetch(args, variant);
      // The worker asks whether the error would fail a plain run.
      if (method === 'onUnhandledError') return !ignored && filter?.(args[0] as never) !== false;
      return pool(method, args);
    };
    this.#answers.set(project, answer);
    return answer;
  }

  /** The project's code that ran outside the worker, and so without the variant: configs and global set-up. */
  #loadedHere(project: TestProject): Input[] {
    const paths = [project, project.vitest.getRootProject()].flatMap(({ vite }) => [
      ...vite.config.configFileDependencies,
      ...(vite.environments['__vitest__']?.moduleGraph.fileToModulesMap.keys() ?? []),
    ]);
    const own = paths.filter((path) => isAbsolute(path) && !isInstalled(path));
    return [...own.map((path): Input => ['elsewhere', path]), ...this.#children.read()];
  }

  #projects(): TestProject[] {
    return [...this.#instance.vitest.projects, this.#instance.vitest.getRootProject()];
  }

  #relative(path: string): string {
    return rootRelative(this.#request.root, path);
  }
}
