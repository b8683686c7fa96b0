// Makes the guarded runs of changed code in one lasting process, where that is known to give the same facts.
import { join } from 'node:path';
import type { RunFacts } from '../../model/facts.ts';
import { openChannel, type Channel } from '../../process/channel.ts';
import { entryPath } from '../../process/entry.ts';
import { RENEWAL_FLAGS } from '../../runtime/renewal/flags.ts';
import type { RunRequest } from '../contract.ts';
import { Collector } from '../shared/collector.ts';
import { allNodeOptions, LOADS_CODE, valuesOf } from '../shared/node-options.ts';
import { TestProcess } from '../shared/test-process.ts';
import { environmentOf, jobOf, launchEnvironment, runFile, type Setting } from './run-file.ts';
import type { WarmWorkerApi } from './worker/protocol.ts';

/** A preload runs only once in a process, and an option of the test runner may treat the root differently. */
export function allowsWarmProcess({ options, args, globalSetup, sharedPaths }: Setting): boolean {
  const given = allNodeOptions(launchEnvironment(options)['NODE_OPTIONS'], args.nodeOptions);
  const isPlain =
    valuesOf(given, LOADS_CODE).length === 0 && !given.some((word) => /^--[\w-]*test/.test(word));
  return isPlain && !args.fileTimeoutMs && !globalSetup && !sharedPaths;
}

/** The first run of a worker has a process of its own, as in a plain run. So has each baseline. */
export class WarmProcess {
  readonly #setting: Setting;
  readonly #closed: AbortSignal;
  #started: { process: TestProcess; channel: Channel<WarmWorkerApi, object> } | undefined;
  /** How many runs have been made since the last one in a process of its own, which counts too. */
  #runs = 0;

  constructor(setting: Setting, closed: AbortSignal) {
    this.#setting = setting;
    this.#closed = closed;
    closed.addEventListener('abort', () => this.#started?.process.close());
  }

  async run(request: RunRequest): Promise<RunFacts> {
    if (this.#started?.process.reuse === 'none') [this.#started, this.#runs] = [undefined, 0];
    const { options, setupFiles, probed } = this.#setting;
    const job = { ...jobOf(options.root, request), probing: probed && { folder: probed.folder, tsx: false } };
    if (this.#runs === 0 || request.guard !== 'changed' || this.#closed.aborted) {
      this.#runs = 1;
      return { ...(await runFile(this.#setting, request, this.#closed)), leftClean: true };
    }
    const { process, channel } = (this.#started ??= this.#start(request));
    const collector = new Collector(options.root);
    const ending = await process.watch(collector, request, () => channel.run(job));
    // What ends a warm process might end a test file quietly in a plain run.
    if (ending.kind === 'crashed') collector.take({ type: 'abandoned' });
    return collector.facts(request.file, ending, { setupFiles, runInProcess: ++this.#runs });
  }

  #start(request: RunRequest): { process: TestProcess; channel: Channel<WarmWorkerApi, object> } {
    const { options, args, probed } = this.#setting;
    const process = new TestProcess({
      command: (childPreload) => ({
        args: [...args.nodeOptions, ...RENEWAL_FLAGS, entryPath('node-test-worker.js'), childPreload],
        env: {
          ...environmentOf(launchEnvironment(options), request, false),
          NODE_DISABLE_COMPILE_CACHE: '1',
        },
      }),
      cwd: join(options.root, options.workspace.name),
      provide: (path) => probed?.provide(path),
    });
    return { process, channel: openChannel<WarmWorkerApi, object>(process.owned.child, {}) };
  }
}
