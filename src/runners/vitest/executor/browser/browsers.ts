// Runs the test files of a config's browser projects, each worker's in a page of its own.
import { join, normalize } from 'node:path';
import type { TestProject, TestSpecification } from 'vitest/node';
import type { RunFacts } from '../../../../model/facts.ts';
import { memoized } from '../../../../model/memoized.ts';
import { scratchFolder } from '../../../../process/scratch.ts';
import { rootRelative } from '../../../../project/paths.ts';
import { intercept } from '../../../../runtime/intercept.ts';
import type { RunRequest } from '../../../contract.ts';
import { Collector } from '../../../shared/collector.ts';
import type { OpenRequest } from '../../../shared/executor/protocol.ts';
import type { ExecutorRecorder } from '../../../shared/executor/recorder.ts';
import { START_LIMIT_MS } from '../../../shared/watchdog.ts';
import { describeReported } from '../../worker/errors.ts';
import type { Instance } from '../instance.ts';
import type { ModuleServer } from '../module-server.ts';
import { browserMisreading } from './canaries.ts';
import type { CommandGuard } from './command-guard.ts';
import { browserOf, internalsOf } from './internals.ts';
import type { Page, PageParts, PageRequest } from './page.ts';
import { PageModules } from './page-modules.ts';
import { PagePool } from './page-pool.ts';
import { servePages } from './page-server.ts';
import { keepOutOfProject } from './settings.ts';

type Server = TestProject['vite'];

/** Vite bundles its packages again when a page imports one that its scan has missed. The run is then repeated. */
const MOST_BUNDLINGS = 5;
/** No session gives a worker this number. */
const CANARY_WORKER = 0;

export interface BrowserParts {
  request: OpenRequest;
  instance: Instance;
  recorder: ExecutorRecorder;
  guard: CommandGuard;
  modulesOf: (server: Server) => ModuleServer;
  /** Does work with Vitest's pools while no other does. */
  inTurn: <T>(work: () => Promise<T>) => Promise<T>;
}

export class Browsers {
  readonly #parts: BrowserParts;
  readonly #pages = new PagePool();
  /** The workers that have not been released. */
  readonly #wanted = new Set<number>();
  /** The test files that leave a frame unclean without any mutant. Preparing to clean up after them would be wasted. */
  readonly #unclean = new Set<string>();
  readonly #started = memoized((project: TestProject) => this.#parts.inTurn(() => this.#start(project)));
  readonly #modulesOf = memoized((server: Server) => this.#serve(server));
  readonly #folderOf = memoized((_server: Server) => scratchFolder('browser').path);
  #misreading: Promise<string | undefined> | undefined;
  #bundlings = 0;
  #hasBundledProject = false;
  #hasFailedToStart = false;

  /** Made before any server listens. */
  constructor(projects: readonly TestProject[], parts: BrowserParts) {
    this.#parts = parts;
    for (const project of projects) {
      const folder = this.#folderOf(project.vite);
      keepOutOfProject(project, folder);
      parts.guard.setup.runnerFolders.push(folder);
    }
  }

  async run(
    worker: number,
    request: RunRequest & { poolId: number },
    file: TestSpecification,
  ): Promise<RunFacts> {
    this.#wanted.add(worker);
    // The worker may have been released while its page was not ready yet.
    return this.#run(worker, request, file).finally(
      () => this.#wanted.has(worker) || this.#pages.release(worker),
    );
  }

  /** False if Vite has bundled files of the project, whose edits it would not see, or if a start is worth another try. */
  refresh(): boolean {
    this.#pages.retireFrames();
    this.#unclean.clear();
    return !this.#hasBundledProject && !this.#hasFailedToStart;
  }

  release(worker: number): void {
    this.#wanted.delete(worker);
    this.#pages.release(worker);
  }

  /** Vitest closes only the browsers that its own pool has used. */
  async close(): Promise<void> {
    this.#pages.close();
    const { projects } = this.#parts.instance.vitest;
    await Promise.allSettled(projects.map(async ({ browser }) => browser?.provider?.close()));
  }

  async #run(
    worker: number,
    request: RunRequest & { poolId: number },
    { project, moduleId }: TestSpecification,
  ): Promise<RunFacts> {
    const { root } = this.#parts.request;
    const unrun = (ending: RunFacts['ending'], collector = new Collector(root)): RunFacts => {
      this.#hasFailedToStart = true;
      return collector.facts(request.file, ending, { setupFiles: [], runInProcess: 1 });
    };
    const parts = await this.#started(project).catch((error: unknown) => ({ error }));
    if ('error' in parts) {
      const collector = new Collector(root);
      collector.take({ type: 'error', error: describeReported(parts.error, 'load') });
      collector.take({ type: 'inputs', inputs: this.#parts.recorder.sharedSoFar() });
      return unrun({ kind: 'finished' }, collector);
    }
    const misreading = await (this.#misreading ??= this.#runCanaries(parts));
    if (misreading !== undefined) return unrun({ kind: 'crashed', step: 'load', detail: misreading });
    // A command that compares pictures asks the config whether it may write them.
    project.config.snapshotOptions.updateSnapshot = project.vitest.config.snapshotOptions.updateSnapshot =
      request.plain?.update ? 'all' : 'none';
    return this.#runInPage(worker, { ...request, moduleId }, parts);
  }

  async #runInPage(worker: number, request: PageRequest, parts: PageParts): Promise<RunFacts> {
    const { root, project, modules, recorder } = parts;
    const optimizer = browserOf(project).vite.environments.client.depsOptimizer;
    for (let tries = 1; ; tries++) {
      const [collector, bundlings] = [new Collector(root), this.#bundlings];
      // Vitest maps the line of a test only in a module that the browser has loaded.
      const page = await this.#pages.take(worker, parts, !request.lines && !request.plain);
      const isNew = page.runs === 0;
      const isLast = request.isLast || (isNew && this.#unclean.has(request.moduleId));
      const ending = await page.run({ ...request, isLast }, collector);
      await Promise.all(
        Object.values(optimizer?.metadata.discovered ?? {}).flatMap(({ processing }) => processing ?? []),
      );
      const isReleased = !request.isCanary && !this.#wanted.has(worker);
      if (this.#bundlings !== bundlings && tries < MOST_BUNDLINGS && !isReleased) continue;

      const bundled = modules.bundledInputs();
      this.#hasBundledProject ||= bundled.length > 0;
      collector.take({ type: 'inputs', inputs: [...bundled, ...recorder.sharedSoFar()] });
      const setupFiles = project.config.setupFiles.map((path) => rootRelative(root, path));
      const facts = collector.facts(request.file, ending, { setupFiles, runInProcess: page.runs });
      if (isNew && !isLast && request.guard === 'baseline' && !facts.leftClean)
        this.#unclean.add(request.moduleId);
      return facts;
    }
  }

  /** Rejects if the global set-up throws. */
  async #start(project: TestProject): Promise<PageParts> {
    const { request, recorder, guard } = this.#parts;
    const internals = internalsOf(project);
    await recorder.sharing(() => internals.vitest.initializeGlobalSetup([{ project }]));
    const { testerHtmlPath } = project.config.browser;
    if (testerHtmlPath) recorder.shared.log.read(normalize(testerHtmlPath));
    await recorder.unrecorded(() => internals._initBrowserProvider());
    const browser = browserOf(project);
    const pageOf = (sessionId: unknown): Page | undefined => this.#pages.withSession(sessionId);
    intercept(browser.provider, 'openPage', ([sessionId, url, ...rest], call) =>
      call([sessionId, Object.assign(new URL(String(url)), { port: pageOf(sessionId)?.port }).href, ...rest]),
    );
    intercept(browser, 'triggerCommand', (args, call) => {
      const page = pageOf((args[1] as { sessionId: string }).sessionId);
      if (!page) throw new Error('Redproof refuses this command, as its page is closed.');
      return page.command(String(args[0]), () => call(args));
    });
    const modules = this.#modulesOf(browser.vite);
    await browser.vite.environments.client.depsOptimizer?.scanProcessing;
    return { root: request.root, install: request.install, project, modules, recorder, guard };
  }

  #serve(server: Server): PageModules {
    const { modulesOf, instance } = this.#parts;
    const modules = modulesOf(server);
    const { moduleGraph } = server.environments.client;
    // What Vite has transformed so far was not recorded.
    moduleGraph.invalidateAll();
    intercept(moduleGraph, 'invalidateAll', (args, call) => {
      this.#bundlings++;
      modules.forgetAll();
      this.#pages.close('Vite kept bundling its packages again. Name them in `optimizeDeps.include`.');
      return call(args);
    });
    servePages(server);
    return new PageModules(server, modules, (path) =>
      instance.api.isFileLoadingAllowed(server.environments.client.config, path),
    );
  }

  async #runCanaries(parts: PageParts): Promise<string | undefined> {
    const { root, install, project } = parts;
    const folder = join(this.#folderOf(project.vite), 'canaries');
    browserOf(project).vite.config.server.fs.allow.push(folder.replaceAll('\\', '/'));
    const limit = { stepMs: START_LIMIT_MS, honourTimeouts: true };
    return browserMisreading({
      root,
      install,
      versions: [project.vitest.version, this.#parts.instance.api.viteVersion],
      folder,
      run: (path, variant) => {
        const file = { workspace: '.', project: project.name, file: rootRelative(root, path) };
        const request = {
          file,
          variant,
          limit,
          moduleId: path.replaceAll('\\', '/'),
          poolId: 1,
          isCanary: true,
        };
        return this.#runInPage(CANARY_WORKER, request, parts);
      },
    }).finally(() => this.release(CANARY_WORKER));
  }
}
