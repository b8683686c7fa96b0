// Runs node:test files one after another in one process. It abandons each run that a new process might end otherwise.
import type { TestContext } from 'node:test';
import { abandonRun } from '../../../../runtime/abandon.ts';
import { ASSERTION_FILES } from '../../../../runtime/assertion-libraries.ts';
import { Scrub } from '../../../../runtime/clean-up/scrub.ts';
import { emit } from '../../../../runtime/events.ts';
import { TOOLCHAIN } from '../../../../runtime/trace/loaders.ts';
import { WarmRuns } from '../../../../runtime/warm-process.ts';
import { failureType } from '../errors.ts';
import { FileRun } from '../file-run.ts';
import { onRoot, type Task } from '../internals.ts';
import { observeTasks } from '../observe.ts';
import type { NodeTestJob } from '../protocol.ts';
import { StandInRoots } from './stand-in-root.ts';

export class WarmWorker {
  readonly #scrub = new Scrub(ASSERTION_FILES);
  readonly #runs: WarmRuns;
  #roots: StandInRoots | undefined;
  #run: FileRun | undefined;

  static async start(childPreload: string): Promise<WarmWorker> {
    const worker = new WarmWorker(childPreload);
    await worker.#startHarness();
    return worker;
  }

  private constructor(childPreload: string) {
    this.#runs = new WarmRuns(childPreload, {
      toolFiles: TOOLCHAIN,
      onProbe: (probe) => this.#run?.reach.hit(probe),
    });
  }

  async run(job: NodeTestJob): Promise<void> {
    const runs = this.#runs;
    const run = new FileRun(job, runs.recorder);
    runs.begin(job, () => this.#scrub.markClean());
    const root = await this.#roots?.run(() => {
      this.#run = run;
      process.argv[1] = job.path;
      return runs.modules.runAsMain(job.path).catch(abandonRun);
    });
    if (!(await runs.loopEmpties())) abandonRun();

    const endsOtherwise = runs.listensForEnd || (!!process.exitCode && !run.failed);
    if (!root || hasOwnFailure(root) || root.subtests.length === 0 || endsOtherwise) abandonRun();
    this.#run = undefined;
    runs.recorder.end();
    run.reach.close();
    if (!this.#cleanUp(root)) abandonRun();
    emit({ type: 'done', reuse: 'any-file', clean: runs.isSmall });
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
    this.#runs.modules.renew();
    return this.#scrub.restore('renewed') === 'clean';
  }
}

function hasOwnFailure({ error }: Task): boolean {
  return error !== null && failureType(error) !== 'subtestsFailed';
}
