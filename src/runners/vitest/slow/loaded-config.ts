// Runs one test file with Vitest's own pool and worker, in an executor that makes no other run.
import { readFileSync, writeFileSync } from 'node:fs';
import { join, normalize } from 'node:path';
import type { TestProject, TestSpecification } from 'vitest/node';
import { choiceOf } from '../../../model/choice.ts';
import type { Ending, RunFacts } from '../../../model/facts.ts';
import { entryPath } from '../../../process/entry.ts';
import { NEEDS_TYPE_CHECK } from '../../../model/problem.ts';
import { scratchFolder } from '../../../process/scratch.ts';
import { rootRelative } from '../../../project/paths.ts';
import { intercept } from '../../../runtime/intercept.ts';
import type { RunRequest } from '../../contract.ts';
import { Collector } from '../../shared/collector.ts';
import type { Listing, LoadedConfig, OpenRequest } from '../../shared/executor/protocol.ts';
import type { ExecutorRecorder, RecordingScope } from '../../shared/executor/recorder.ts';
import { TestProcess } from '../../shared/test-process.ts';
import { createInstance, executorRecorder, type Instance } from '../executor/instance.ts';
import { isTypeTest, listingOf } from '../executor/listing.ts';
import { unmetNeed } from '../executor/recipes.ts';
import { inThread } from '../executor/threads.ts';
import { VariantTexts } from '../../../runtime/variant-texts.ts';
import { describeReported } from '../worker/errors.ts';
import { RUNNER_FILES, RUNNER_MODULE } from '../worker/protocol.ts';
import type { SlowJob } from '../worker/slow/job.ts';
import { chooseForks, forkThrough, mostAtOnce, type OwnPool } from './forks.ts';
import { addNewerNames } from './old-versions.ts';
import { serveSources } from './sources.ts';

const OWN_ENVIRONMENTS = /^(?:node|jsdom|happy-dom|edge-runtime)$/;
const ENVIRONMENT_PRAGMA = /@(?:vitest|jest)-environment\s+([\w-]+)/;

interface Parts {
  request: OpenRequest;
  instance: Instance;
  recorder: ExecutorRecorder;
  runnable: TestSpecification[];
  pools: Map<TestProject, OwnPool>;
}

export class SlowVitestConfig implements LoadedConfig {
  readonly listing: Listing;
  readonly #parts: Parts;
  #process: TestProcess | undefined;
  #isReleased = false;

  static async open(request: OpenRequest): Promise<SlowVitestConfig> {
    const recorder = executorRecorder();
    const instance = await createInstance(request.install, request.launch, recorder.sharing);
    const { vitest, filters } = instance;
    addNewerNames(vitest);
    const limit = mostAtOnce(vitest);
    const pools = chooseForks(
      vitest,
      vitest.projects.filter((project) => !unmetNeed(project)),
    );
    const found = await vitest.globTestSpecifications(filters);
    const listing = listingOf(request, instance, found, recorder.shared, {
      needOf: (one) =>
        isTypeTest(one) ? `${NEEDS_TYPE_CHECK}, which the slow way lacks` : unmetNeed(one.project),
    });
    const runnable = found.filter((one) => !isTypeTest(one));
    return new SlowVitestConfig(
      { ...listing, keepsBodiesLocal: false, mostAtOnce: limit },
      { request, instance, recorder, runnable, pools },
    );
  }

  private constructor(listing: Listing, parts: Parts) {
    this.listing = listing;
    this.#parts = parts;
  }

  async run(poolId: number, request: RunRequest): Promise<RunFacts> {
    const { recorder, runnable } = this.#parts;
    const { root, install } = this.#parts.request;
    const { project: name, file } = request.file;
    const path = join(root, file);
    const specification = runnable.find(
      ({ project, moduleId }) => project.name === name && normalize(moduleId) === path,
    );
    if (!specification) throw new Error(`Vitest does not collect ${file}.`);

    const { project } = specification;
    const [collector, scope] = [new Collector(root), recorder.scope('plugin')];
    const ownFolder = scratchFolder('vitest').path;
    const variant = request.variant.map((one): [string, string] => [join(root, one.file), one.text]);
    const job = {
      ...choiceOf(request),
      install,
      variant,
      poolId,
      runner: project.config.runner,
      hasOwnEnvironment: hasOwnEnvironment(project, path),
    };
    this.#configure(project, request, ownFolder, collector);
    serveSources({ variant: new VariantTexts(variant), recorder, scope, collector });
    const ending = await this.#runInFork(specification, request, { job, scope, ownFolder, collector });

    // Vitest reads the test file for its pragmas, in the same call that runs the global set-up.
    const shared = recorder.sharedSoFar().filter((seen) => !('path' in seen && seen.path === path));
    collector.take({ type: 'inputs', inputs: [...shared, ...scope.observations] });
    const setupFiles = project.config.setupFiles.map((setup) => rootRelative(root, setup));
    return collector.facts(request.file, ending, { setupFiles, runInProcess: 1 });
  }

  release(): void {
    this.#isReleased = true;
    this.#process?.close();
  }

  async close(): Promise<void> {
    this.release();
    await this.#parts.instance.vitest.close();
  }

  #configure(project: TestProject, request: RunRequest, ownFolder: string, collector: Collector): void {
    const { vitest } = this.#parts.instance;
    const { config } = project;
    config.runner = RUNNER_MODULE;
    for (const one of [config, vitest.config]) {
      one.includeTaskLocation = request.lines ?? false;
      one.snapshotOptions.updateSnapshot = request.plain?.update ? 'all' : 'none';
    }
    // Vitest hands its worker the transformed modules through files, which a kill would leave behind.
    Object.assign(project, { tmpDir: join(ownFolder, 'modules') });
    const [reporter = {}] = Reflect.get(vitest, 'reporters') as object[];
    Object.assign(reporter, {
      onUserConsoleLog: ({ content: text }: { content: string }) => {
        vitest.config.onConsoleLog?.(text, 'stdout', undefined);
        if (request.plain) collector.take({ type: 'output', text });
      },
    });
  }

  async #runInFork(
    specification: TestSpecification,
    request: RunRequest,
    run: { job: Omit<SlowJob, 'entry'>; scope: RecordingScope; ownFolder: string; collector: Collector },
  ): Promise<Ending> {
    const { recorder, instance, pools } = this.#parts;
    const { vitest } = instance;
    const { job, scope, ownFolder, collector } = run;
    const { execArgv = [], hasThreads } = pools.get(specification.project) ?? {};
    let onEnd: (ending: Ending) => void;
    const watched = new Promise<Ending>((resolve) => (onEnd = resolve));
    forkThrough((fork) => {
      if (this.#process || this.#isReleased)
        throw new Error('Vitest started a worker after the run had ended.');
      const options = [...execArgv, ...fork.execArgv];
      recorder.recordPreloads(options, fork.env);
      return recorder.unrecorded(() => {
        const jobFile = join(ownFolder, 'job.json');
        writeFileSync(jobFile, JSON.stringify({ ...job, entry: fork.entry }));
        const testProcess = (this.#process = new TestProcess({
          command: (preload) => ({
            args: [
              ...options,
              ...(hasThreads ? inThread(preload) : []),
              entryPath('vitest-slow-worker.js'),
              jobFile,
              preload,
            ],
            env: fork.env,
          }),
          cwd: process.cwd(),
          exemptions: { folders: [ownFolder], packages: RUNNER_FILES },
          rules: request.rules,
        }));
        const { child } = testProcess.owned;
        intercept(child, 'emit', (args, call) => recorder.within(scope, () => call(args)));
        void testProcess.watch(collector, request, () => Promise.resolve()).then(onEnd);
        return child;
      });
    });

    const reported = recorder
      .sharing(() => vitest.runTestSpecifications([specification]))
      .then(
        () => (vitest.config.dangerouslyIgnoreUnhandledErrors ? [] : vitest.state.getUnhandledErrors()),
        (error: unknown) => [error],
      );
    const first = await Promise.race([watched, reported]);
    if (!Array.isArray(first) && first.kind !== 'finished' && !this.#wasStopped()) return first;
    const errors = await reported;
    this.#process?.close();
    // If the worker never said that the file had ended, the environment or the global set-up failed.
    const hasRun = this.#process !== undefined && (await watched).kind === 'finished';
    for (const error of errors)
      collector.take({ type: 'error', error: describeReported(error, hasRun ? 'unhandled' : 'load') });
    if (hasRun || errors.length > 0) return { kind: 'finished' };
    return { kind: 'crashed', step: collector.step, detail: 'Vitest did not run the file.' };
  }

  /** Whether Vitest itself ended its worker. */
  #wasStopped(): boolean {
    return this.#process?.owned.child.killed === true;
  }
}

/** Whether the file is sure to run in one of Vitest's own environments, which read nothing of the project. */
function hasOwnEnvironment({ config }: TestProject, path: string): boolean {
  const byGlob = (Reflect.get(config, 'environmentMatchGlobs') ?? []) as [glob: string, name: string][];
  const [, byPragma = config.environment] = ENVIRONMENT_PRAGMA.exec(readFileSync(path, 'utf8')) ?? [];
  return [byPragma, ...byGlob.map(([, name]) => name)].every((name) => OWN_ENVIRONMENTS.test(name));
}
