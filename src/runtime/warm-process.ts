// What every process shares that runs many test files with Node's own loaders, each with new modules.
import { clearTimeout, setTimeout } from 'node:timers';
import { openChannel } from '../process/channel.ts';
import { abandonRun } from './abandon.ts';
import type { Instrumented } from './instrument.ts';
import { intercept } from './intercept.ts';
import type { FileJob } from './job.ts';
import { probesFrom } from './probed-texts.ts';
import { Probes } from './probes.ts';
import { ModuleRenewal } from './renewal/module-renewal.ts';
import { hideRenewalFlags } from './renewal/vm-modules.ts';
import { Recorder } from './trace/recorder.ts';

export interface WarmWorkerApi<Job> {
  /** Begins one run, whose facts are sent as events. */
  run(job: Job): Promise<void>;
}

interface WarmOptions {
  /** Matches the packages whose own reads are no inputs. */
  toolFiles: RegExp;
  /** Matches the runner's packages, which are loaded only once. */
  keptFiles?: RegExp;
  onProbe(probe: number): void;
  /** Hears that the event loop is empty while tests run. Gives true if it has made the run go on. */
  onStall?(): boolean;
}

/** How long the event loop may stay busy after the tests. */
const LINGER_MS = 200;
const MAX_MEMORY_BYTES = 400 * 1024 * 1024;
/** A warm process never ends with its run, so it cannot tell what a listener for the end would do. */
const END_EVENTS = ['exit', 'beforeExit'] as const;

// Taken before any test can mock them.
const [later, cancel] = [setTimeout, clearTimeout];
const memory = process.memoryUsage.rss.bind(process);
const channel = process.channel as NonNullable<typeof process.channel>;

/** Makes this process answer the calls of the one that started it. `start` gets the children's preload. */
export function serveWarmRuns<Job>(start: (childPreload: string) => Promise<WarmWorkerApi<Job>>): void {
  const [childPreload = ''] = process.argv.splice(2, 1);
  hideRenewalFlags();
  openChannel<object, WarmWorkerApi<Job>>(process, { run: (job) => ready.then((worker) => worker.run(job)) });
  // A plain run gives a test file no channel.
  for (const name of ['send', 'disconnect']) Reflect.deleteProperty(process, name);
  const ready = start(childPreload);
}

export class WarmRuns {
  readonly recorder: Recorder;
  readonly modules: ModuleRenewal;
  readonly #probes: Probes;
  #instrument: ((path: string) => Instrumented | undefined) | undefined;
  readonly #onStall: () => void;
  #onEmptyLoop: () => void = abandonRun;
  #endListeners = 0;

  constructor(childPreload: string, options: WarmOptions) {
    this.recorder = new Recorder({
      childPreload,
      runnerFiles: options.toolFiles,
      instrument: (path) => this.#instrument?.(path),
    });
    this.modules = new ModuleRenewal(this.recorder, {
      includesProject: true,
      runnerFiles: options.keptFiles,
    });
    this.#probes = new Probes(this.recorder.functions, (probe) => options.onProbe(probe));
    this.#probes.offerTo(globalThis);
    this.#onStall = () => {
      if (!options.onStall?.()) abandonRun();
    };
    // A runner would take an empty event loop for the end of all tests.
    intercept(process, 'emit', (args, call) => (args[0] === 'beforeExit' ? this.#onEmptyLoop() : call(args)));
  }

  /** Whether the run has added a listener for the end of the process, or removed one. */
  get listensForEnd(): boolean {
    return endListeners() !== this.#endListeners;
  }

  get isSmall(): boolean {
    return memory() < MAX_MEMORY_BYTES;
  }

  /** `markClean` fixes the state to return to. Afterwards the event loop is empty exactly when a new process would exit. */
  begin(job: FileJob, markClean: () => void): void {
    this.modules.begin();
    this.#instrument ??= job.probing && probesFrom(job.probing);
    markClean();
    this.#endListeners = endListeners();
    this.#probes.begin(job);
    this.recorder.begin(new Map(job.variant));
    this.recorder.step('load', 0);
    channel.unref();
    this.#onEmptyLoop = this.#onStall;
  }

  /** Resolves to true once the event loop is empty, and to false if that takes too long. */
  async loopEmpties(ms = LINGER_MS): Promise<boolean> {
    let linger: NodeJS.Timeout | undefined;
    const isEmpty = await new Promise<boolean>((resolve) => {
      const end = (how: boolean) => (): void => (channel.ref(), resolve(how));
      linger = later(end(false), ms).unref();
      this.#onEmptyLoop = end(true);
    });
    cancel(linger?.ref());
    return isEmpty;
  }
}

function endListeners(): number {
  return END_EVENTS.reduce((sum, event) => sum + process.listenerCount(event), 0);
}
