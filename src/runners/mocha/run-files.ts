// Starts the processes that run Mocha.
import { join } from 'node:path';
import type { RunRequest, SessionOptions } from '../contract.ts';
import { entryPath } from '../../process/entry.ts';
import type { CollectedFacts } from '../shared/collector.ts';
import { launchEnvironment } from '../shared/environment.ts';
import { allNodeOptions, LOADS_CODE, valuesOf } from '../shared/node-options.ts';
import {
  fileJobOf,
  nodeCommandWith,
  runInOwnProcess,
  withoutNodeCaches,
  writeJobPreload,
} from '../shared/own-process.ts';
import type { ProbedModules } from '../shared/probed-modules.ts';
import type { TestProcessOptions } from '../shared/test-process.ts';
import type { WarmSetting } from '../shared/warm-process.ts';
import { argumentsOf, type MochaListing } from './launch.ts';
import { servesOtherFiles } from './serving-files.ts';
import { libPath } from './worker/internals.ts';
import type { MochaJob } from './worker/protocol.ts';

export class MochaProcesses {
  readonly #options: SessionOptions;
  readonly #listing: MochaListing;
  readonly #probed: ProbedModules | undefined;
  #helpers: Set<string> | undefined;

  constructor(options: SessionOptions, listing: MochaListing, probed: ProbedModules | undefined) {
    this.#options = options;
    this.#listing = listing;
    this.#probed = probed;
  }

  /** Runs the requested file, or all files if `isShared`, in a process of its own. */
  async run(request: RunRequest, signal: AbortSignal, isShared = false): Promise<CollectedFacts> {
    const { root, workspace, launch, install } = this.#options;
    const { nodeOptions, preloads, setupFiles } = this.#listing;
    const cwd = join(root, workspace.name);
    const probing = this.#probed && { folder: this.#probed.folder, tsx: preloads.transform === 'tsx' };
    const job = { ...this.#jobOf(request, isShared), probing };
    const command: TestProcessOptions['command'] = (childPreload) =>
      nodeCommandWith(
        writeJobPreload(entryPath('mocha-preload.cjs'), job, childPreload),
        [...nodeOptions, libPath(install.folder, 'cli/cli'), ...argumentsOf(launch)],
        this.#environmentOf(request),
        cwd,
      );
    const setting = { options: this.#options, setupFiles, probed: this.#probed };
    return (await runInOwnProcess(setting, { command }, request, signal)).facts;
  }

  /** Nothing where a module hook or a preload of Node would run only once in a warm process. */
  warmSetting(): WarmSetting | undefined {
    const options = this.#options;
    const { nodeOptions, preloads, setupFiles } = this.#listing;
    const given = allNodeOptions(launchEnvironment(options)['NODE_OPTIONS'], nodeOptions);
    if (preloads.transform !== 'none' || valuesOf(given, LOADS_CODE).length > 0) return undefined;
    return {
      options,
      entry: 'mocha-worker.js',
      nodeOptions,
      args: [options.install.folder, ...argumentsOf(options.launch)],
      setupFiles: [...setupFiles],
      probed: this.#probed,
      environmentOf: (request) => this.#environmentOf(request),
      jobOf: (request) => this.#jobOf(request, false),
      runInOwnProcess: (request, signal) => this.run(request, signal),
    };
  }

  expectEdits(): void {
    this.#helpers = undefined;
  }

  #jobOf(request: RunRequest, isShared: boolean): MochaJob {
    const { root, install } = this.#options;
    const { firstPaths, testFiles, isParallel } = this.#listing;
    const job = fileJobOf(root, request);
    const all = testFiles.map(({ file }) => join(root, file));
    const helpers = (this.#helpers ??= new Set(isParallel ? [] : all.filter(servesOtherFiles)));
    const loaded = all.filter((path) => isShared || path === job.path || helpers.has(path));
    return { ...job, isShared, install: install.folder, files: [...new Set([...firstPaths, ...loaded])] };
  }

  #environmentOf(request: RunRequest): NodeJS.ProcessEnv {
    const { variant } = request;
    return {
      ...withoutNodeCaches(launchEnvironment(this.#options), request),
      ...(this.#listing.isParallel && { MOCHA_WORKER_ID: '0' }),
      ...(variant.length > 0 && { BABEL_DISABLE_CACHE: '1' }),
      // Probes and switches do not type-check.
      ...(variant.some(({ uninstrumented }) => uninstrumented !== undefined) && {
        TS_NODE_TRANSPILE_ONLY: 'true',
      }),
    };
  }
}
