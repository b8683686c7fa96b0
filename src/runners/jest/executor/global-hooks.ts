import type { Instance } from './instance.ts';
import type { Project } from './projects.ts';

interface Transform {
  createScriptTransformer(config: object): Promise<{
    requireAndTranspileModule(path: string, use: (exported: unknown) => Promise<void>): Promise<unknown>;
  }>;
}

/** Runs each global set-up once, before the first file that needs it, and the teardowns that go with those. */
export class GlobalHooks {
  readonly #instance: Instance;
  readonly #prepared = new Map<Project, Promise<void>>();
  readonly #started = new Map<string, Promise<void>>();
  /**
   * Each global set-up or teardown installs a hook in Node's loader while it runs, so they run one at a
   * time.
   */
  #last: Promise<unknown> = Promise.resolve();

  constructor(instance: Instance) {
    this.#instance = instance;
  }

  setsUp({ setup }: Project): boolean {
    return Boolean(setup.config.globalSetup ?? this.#instance.globalConfig.globalSetup);
  }

  setUp(project: Project): Promise<void> {
    const prepared = this.#prepared.get(project) ?? this.#runAll('globalSetup', project);
    this.#prepared.set(project, prepared);
    return prepared;
  }

  async tearDown(): Promise<void> {
    for (const [project, prepared] of this.#prepared) {
      // Jest runs no teardown after a set-up that failed.
      await prepared.then(
        () => this.#runAll('globalTeardown', project),
        () => undefined,
      );
    }
  }

  async #runAll(hook: 'globalSetup' | 'globalTeardown', project: Project): Promise<void> {
    for (const path of [project.setup.config[hook], this.#instance.globalConfig[hook]]) {
      if (!path) continue;
      const key = `${hook} ${path}`;
      const run = this.#started.get(key) ?? this.#last.then(() => this.#run(path, project));
      this.#started.set(key, run);
      this.#last = Promise.allSettled([this.#last, run]);
      await run;
    }
  }

  async #run(path: string, { setup: { config } }: Project): Promise<void> {
    const { require, globalConfig } = this.#instance;
    const transformer = await (require('@jest/transform') as Transform).createScriptTransformer(config);
    await transformer.requireAndTranspileModule(path, async (hook) => {
      if (typeof hook !== 'function') throw new TypeError(`${path} must export a function.`);
      await (hook as (...configs: object[]) => unknown)(globalConfig, config);
    });
  }
}
