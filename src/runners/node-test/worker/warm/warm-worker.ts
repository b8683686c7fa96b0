// Runs node:test files one after another in one process. It abandons each run that a new process might end otherwise.
import type { TestContext } from 'node:test';
import { clearTimeout, setTimeout } from 'node:timers';
import { abandonRun } from '../../../../runtime/abandon.ts';
import type { Scrub } from '../../../../runtime/clean-up/scrub.ts';
import { emit } from '../../../../runtime/events.ts';
import type { Instrumented } from '../../../../runtime/instrument.ts';
import { intercept } from '../../../../runtime/intercept.ts';
import { Probes } from '../../../../runtime/probes.ts';
import { ModuleRenewal } from '../../../../runtime/renewal/module-renewal.ts';
import { Recorder } from '../../../../runtime/trace/recorder.ts';
import { failureType } from '../errors.ts';
import { FileRun } from '../file-run.ts';
import { probesFrom } from '../function-probes.ts';
import { onRoot, type Task } from '../internals.ts';
import { observeTasks } from '../observe.ts';
import { TOOLCHAIN, type NodeTestJob } from '../protocol.ts';
import { StandInRoots } from './stand-in-root.ts';

/** How long the event loop may stay busy after the tests. */
const LINGER_MS = 200;
const MAX_MEMORY_BYTES = 400 * 1024 * 1024;
/** A warm process never ends with its run, so it cannot tell what a listener for the end would do. */
const END_EVENTS = ['exit', 'beforeExit'] as const;

// Taken before any test can mock them.
const [later, cancel] = [setTimeout, clearTimeout];
const memory = process.memoryUsage.rss.bind(process);

type Channel = NonNullable<typeof process.channel>;

export class WarmWorker {
  readonly #scrub: Scrub;
  readonly #channel: Channel;
  readonly #recorder: Recorder;
  readonly #modules: ModuleRenewal;
  readonly #probes: Probes;
  #roots: StandInRoots | undefined;
  #instrument: ((path: string) => Instrumented | undefined) | undefined;
  #run: FileRun | undefined;
  #onEmptyLoop: () => void = abandonRun;

  static async start(childPreload: string, scrub: Scrub, channel: Channel): Promise<WarmWorker> {
    const worker = new WarmWorker(childPreload, scrub, channel);
    await worker.#startHarness();
    return worker;
  }

  private constructor(childPreload: string, scrub: Scrub, channel: Channel) {
    this.#scrub = scrub;
    this.#channel = channel;
    this.#recorder = new Recorder({
      childPreload,
      runnerFiles: TOOLCHAIN,
      instrument: (path) => this.#instrument?.(path),
    });
    this.#modules = new ModuleRenewal(this.#recorder, { includesProject: true });
    this.#probes = new Probes(this.#recorder.functions, (probe) => this.#run?.reach.hit(probe));
    this.#probes.offerTo(globalThis);
    // node:test would take an empty event loop for the end of all tests.
    intercept(process, 'emit', (args, call) => (args[0] === 'beforeExit' ? this.#onEmptyLoop() : call(args)));
  }

  async run(job: NodeTestJob): Promise<void> {
    this.#modules.begin();
    this.#instrument ??= job.probing && probesFrom(job.probing);
    this.#scrub.markClean();
    const listeners = endListeners();
    const run = new FileRun(job, this.#recorder);
    this.#probes.begin(job);
    this.#recorder.begin(new Map(job.variant));
    this.#recorder.step('load', 0);

    // From here on, the event loop is empty exactly when a new process would exit.
    this.#channel.unref();
    this.#onEmptyLoop = abandonRun;
    const root = await this.#roots?.run(() => {
      this.#run = run;
      process.argv[1] = job.path;
      return this.#modules.runAsMain(job.path).catch(abandonRun);
    });
    const linger = later(abandonRun, LINGER_MS).unref();
    await new Promise<void>((resolve) => {
      this.#onEmptyLoop = () => (this.#channel.ref(), resolve());
    });
    cancel(linger);

    const endsOtherwise = endListeners() !== listeners || (!!process.exitCode && !run.failed);
    if (!root || hasOwnFailure(root) || root.subtests.length === 0 || endsOtherwise) abandonRun();
    this.#run = undefined;
    this.#recorder.end();
    run.reach.close();
    if (!this.#cleanUp(root)) abandonRun();
    emit({ type: 'done', reuse: 'any-file', clean: memory() < MAX_MEMORY_BYTES });
  }

  /** Starts node:test with a test that never ends, under which each run gets its stand-in for the root. */
  async #startHarness(): Promise<void> {
    const ending = { testsEnded: abandonRun, eventLoopEmptied: abandonRun, disowned: abandonRun };
    let taskPrototype: object = {};
    onRoot((root, prototype) => {
      taskPrototype = prototype;
      observeTasks(root, prototype, () => this.#run, ending);
    });
    const holder = await new Promise<TestContext>((resolve) => {
      void process.getBuiltinModule('node:test').test((context) => new Promise(() => resolve(context)));
    });
    this.#roots = new StandInRoots(holder, taskPrototype, abandonRun);
  }

  #cleanUp(root: Task): boolean {
    process.getBuiltinModule('node:test').mock.reset();
    // node:test keeps the stand-in, which must not keep the run's modules alive.
    Object.assign(root, { subtests: [], hooks: undefined, error: null });
    this.#modules.renew();
    return this.#scrub.restore('renewed') === 'clean';
  }
}

function endListeners(): number {
  return END_EVENTS.reduce((sum, event) => sum + process.listenerCount(event), 0);
}

function hasOwnFailure({ error }: Task): boolean {
  return error !== null && failureType(error) !== 'subtestsFailed';
}
