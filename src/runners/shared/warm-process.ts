// Makes runs in one lasting process that gives each of them new modules.
import { join } from 'node:path';
import type { RunFacts } from '../../model/facts.ts';
import { openChannel, type Channel } from '../../process/channel.ts';
import { entryPath } from '../../process/entry.ts';
import type { FileJob } from '../../runtime/job.ts';
import { RENEWAL_FLAGS } from '../../runtime/renewal/flags.ts';
import type { WarmWorkerApi } from '../../runtime/warm-process.ts';
import type { RunRequest, SessionOptions } from '../contract.ts';
import { Collector } from './collector.ts';
import type { ProbedModules } from './probed-modules.ts';
import { TestProcess } from './test-process.ts';

export interface WarmSetting {
  options: SessionOptions;
  /** The build entry of the process, which calls `serveWarmRuns`. */
  entry: string;
  nodeOptions: string[];
  /** What the entry finds as its arguments. */
  args?: string[];
  setupFiles: string[];
  probed?: ProbedModules;
  environmentOf(request: RunRequest): NodeJS.ProcessEnv;
  jobOf(request: RunRequest): FileJob;
  runInOwnProcess(request: RunRequest, signal: AbortSignal): Promise<RunFacts>;
}

interface Started {
  process: TestProcess;
  channel: Channel<WarmWorkerApi<FileJob>, object>;
}

export class WarmProcess {
  readonly #setting: WarmSetting;
  readonly #closed: AbortSignal;
  #started: Started | undefined;
  /** How many runs have been made since the last one in a process of its own, which counts too. */
  #runs = 0;

  constructor(setting: WarmSetting, closed: AbortSignal) {
    this.#setting = setting;
    this.#closed = closed;
    closed.addEventListener('abort', () => this.end());
  }

  /** Only guarded runs of changed code are warm. The first run of a worker has a process of its own, as in a plain run. */
  async run(request: RunRequest): Promise<RunFacts> {
    if (this.#started?.process.reuse === 'none') [this.#started, this.#runs] = [undefined, 0];
    if (this.#runs > 0 && request.guard === 'changed' && !this.#closed.aborted) return this.runWarm(request);
    this.#runs = 1;
    return { ...(await this.#setting.runInOwnProcess(request, this.#closed)), leftClean: true };
  }

  async runWarm(request: RunRequest): Promise<RunFacts> {
    const { options, setupFiles, probed } = this.#setting;
    const job = { ...this.#setting.jobOf(request), probing: probed && { folder: probed.folder, tsx: false } };
    const { process, channel } = (this.#started ??= this.#start(request));
    const collector = new Collector(options.root);
    const ending = await process.watch(collector, request, () => channel.run(job));
    // What ends a warm process might end a test file quietly in a plain run.
    if (ending.kind === 'crashed') collector.take({ type: 'abandoned' });
    return collector.facts(request.file, ending, { setupFiles, runInProcess: ++this.#runs });
  }

  /** Ends the process. The next warm run starts another. */
  end(): void {
    this.#started?.process.close();
    this.#started = undefined;
  }

  #start(request: RunRequest): Started {
    const { options, entry, nodeOptions, args = [], probed } = this.#setting;
    const process = new TestProcess({
      command: (childPreload) => ({
        args: [...nodeOptions, ...RENEWAL_FLAGS, entryPath(entry), childPreload, ...args],
        env: { ...this.#setting.environmentOf(request), NODE_DISABLE_COMPILE_CACHE: '1' },
      }),
      cwd: join(options.root, options.workspace.name),
      provide: (path) => probed?.provide(path),
    });
    return { process, channel: openChannel<WarmWorkerApi<FileJob>, object>(process.owned.child, {}) };
  }
}
