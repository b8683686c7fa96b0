// Holds one loaded Jest config, and runs each test file in a new process with a new transform cache.
import { readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { choiceOf } from '../../../model/choice.ts';
import type { Ending, RunFacts } from '../../../model/facts.ts';
import type { Replacement } from '../../../model/variant.ts';
import { openChannel } from '../../../process/channel.ts';
import { entryPath } from '../../../process/entry.ts';
import type { RunRequest } from '../../contract.ts';
import type { Collector } from '../../shared/collector.ts';
import type { Listing, LoadedConfig, OpenRequest } from '../../shared/executor/protocol.ts';
import { ExecutorRecorder } from '../../shared/executor/recorder.ts';
import { TestProcess } from '../../shared/test-process.ts';
import { textsByPath } from '../../shared/variant-paths.ts';
import { FileRuns } from '../executor/file-runs.ts';
import { GlobalHooks } from '../executor/global-hooks.ts';
import { createInstance, type Instance } from '../executor/instance.ts';
import { listingOf } from '../executor/listing.ts';
import { findProjects, type Project } from '../executor/projects.ts';
import { TOOLCHAIN, transformerOf } from '../worker/protocol.ts';
import type { SlowWorkerApi } from '../worker/slow/job.ts';
import { addNewerExports } from './old-versions.ts';

const JASMINE = /\bjest-jasmine2$/;

export class SlowJestConfig implements LoadedConfig {
  readonly listing: Listing;
  readonly #request: OpenRequest;
  readonly #recorder: ExecutorRecorder;
  readonly #projects: Project[];
  readonly #hooks: GlobalHooks;
  readonly #runs: FileRuns;
  readonly #running = new Map<number, TestProcess>();

  static async open(request: OpenRequest): Promise<SlowJestConfig> {
    const recorder = new ExecutorRecorder(TOOLCHAIN, () => false);
    addNewerExports(request.install);
    const instance = await createInstance(request.install, request.launch, recorder.sharing);
    const projects = (await findProjects(instance, recorder.sharing)).map((project) =>
      JASMINE.test(project.needs ?? '') ? { ...project, needs: undefined } : project,
    );
    return new SlowJestConfig(request, instance, projects, recorder);
  }

  private constructor(
    request: OpenRequest,
    instance: Instance,
    projects: Project[],
    recorder: ExecutorRecorder,
  ) {
    this.#request = request;
    this.#recorder = recorder;
    this.#projects = projects;
    this.#hooks = new GlobalHooks(instance);
    // An old version does not say whether its number of workers is the project's choice.
    this.#runs = new FileRuns(request.root, recorder, this.#hooks, instance.globalConfig.maxWorkers);
    this.listing = {
      ...listingOf(request, instance, projects, recorder.shared),
      keepsBodiesLocal: false,
      sharesProcesses: false,
    };
  }

  async run(id: number, request: RunRequest): Promise<RunFacts> {
    const { root } = this.#request;
    const { project: name, file } = request.file;
    const project = this.#projects.find((one) => one.name === name && one.paths.includes(join(root, file)));
    if (!project) throw new Error(`Jest does not collect ${file}.`);
    const { config, tsJest } = project.setup;
    const isTyped = (one: Replacement): boolean =>
      !!tsJest?.checksTypes && !!transformerOf(config, join(root, one.file))?.startsWith(tsJest.folder);
    const probed = request.variant.filter(
      (one) => isTyped(one) && (one.uninstrumented ?? one.text) !== one.text,
    );

    // Probes undo the narrowing of types. So the checker judges the text without them, in a run of its own.
    if (
      probed.some((one) => one.uninstrumented !== this.#recorder.unrecorded(() => textAt(root, one.file)))
    ) {
      const variant = request.variant.map((one) => ({ ...one, text: one.uninstrumented ?? one.text }));
      const judged = await this.#runOnce(id, project, { ...request, variant });
      if (judged.errors.some(({ phase }) => phase === 'load')) return judged;
    }
    const variant = request.variant.map((one) =>
      probed.includes(one) ? { ...one, text: withoutTypeCheck(one.text) } : one,
    );
    return this.#runOnce(id, project, { ...request, variant });
  }

  release(id: number): void {
    this.#running.get(id)?.close();
  }

  async close(): Promise<void> {
    for (const testProcess of this.#running.values()) testProcess.close();
    await this.#hooks.tearDown();
  }

  #runOnce(id: number, project: Project, request: RunRequest): Promise<RunFacts> {
    return this.#runs.run(project, request.file, async (workerId, collector) => ({
      ending: await this.#watch({ id, workerId, project, request }, collector),
      runInProcess: 1,
    }));
  }

  async #watch(
    {
      id,
      workerId,
      project,
      request,
    }: { id: number; workerId: number; project: Project; request: RunRequest },
    collector: Collector,
  ): Promise<Ending> {
    const { root, install } = this.#request;
    let cacheDirectory = '';
    const testProcess = new TestProcess({
      command: (preload) => {
        // A transformer reads what a file depends on only when it finds nothing in the cache.
        cacheDirectory = join(dirname(preload), 'node_modules', '.cache');
        const entry = [entryPath('jest-slow-worker.js'), install, preload];
        return { args: [...process.execArgv, ...entry], env: process.env };
      },
      cwd: process.cwd(),
      exemptions: { packages: TOOLCHAIN },
    });
    const channel = openChannel<SlowWorkerApi, object>(testProcess.owned.child, {});
    const { setup } = project;
    const job = {
      ...choiceOf(request),
      setup: { ...setup, config: { ...setup.config, cacheDirectory } },
      path: join(root, request.file.file),
      variant: textsByPath(root, request.variant),
      workerId,
    };
    this.#running.set(id, testProcess);
    return testProcess
      .watch(collector, request, () => channel.run(job))
      .finally(() => this.#running.delete(id));
  }
}

function textAt(root: string, file: string): string {
  return readFileSync(join(root, file), 'utf8');
}

/** TypeScript takes the pragma only from a line of its own, below a shebang. */
function withoutTypeCheck(text: string): string {
  return text.replace(/^\uFEFF?(?:#!.*\n)?/, '$&// @ts-nocheck\n');
}
