// Follows the runs in Vitest's frame for tests, and cleans up between them. Only the first loads modules as a browser does.
import { intercept, isRecord } from '../../../../runtime/intercept.ts';
import { Probes } from '../../../../runtime/probes.ts';
import { FunctionHits } from '../../../../runtime/trace/function-hits.ts';
import { ErrorReader } from '../errors.ts';
import { FileRun, type StepRecorder } from '../file-run.ts';
import type { Vitest } from '../internals.ts';
import type { PageJob } from '../page-protocol.ts';
import { releaseMatchers, sharedApi, undoMocks } from '../shared-api.ts';
import { observeRunner } from '../test-runner.ts';
import { globalOf, jobUnderWay, type PageRunner, type TesterState, type WorkerState } from './internals.ts';
import { ModuleRenewal } from './modules.ts';
import { importPreloaded, notePreloaded, preloaded } from './preloaded.ts';
import { PageScrub } from './scrub.ts';
import { ServerCalls } from './server-calls.ts';
import { emit } from './stand-ins/events.ts';

/** Vitest puts a mock in the place of a module as the browser loads it, which happens only in a page's first run. */
const MOCKING = ['queueMock', 'queueUnmock', 'importActual', 'importMock'];
const MOST_RESOURCES = 10_000;

const STEPS: StepRecorder = {
  step: (step, timeoutMs, test) => emit({ type: 'step', step, timeoutMs, test }),
};

export class PageWorker {
  readonly #functions = new FunctionHits((seen) => emit({ type: 'inputs', inputs: [seen] }));
  readonly #probes = new Probes(this.#functions, (probe) => this.#run?.reach.hit(probe));
  readonly #calls = new ServerCalls(jobUnderWay);
  readonly #modules = new ModuleRenewal(() => this.#scrub?.markHoldsState('module'));
  readonly #turns = new MessageChannel();
  readonly #post = this.#turns.port1.postMessage.bind(this.#turns.port1);
  #parts: { vitest: Vitest; reader: ErrorReader } | undefined;
  #scrub: PageScrub | undefined;
  #run: FileRun | undefined;
  #runs = 0;
  #hasMocks = false;

  constructor() {
    performance.setResourceTimingBufferSize(MOST_RESOURCES);
    this.#functions.watchSourceText(Function.prototype);
    Object.assign(this.#probes, { endRun: () => this.#end() }).offerTo(window);
  }

  follow(runner: PageRunner, state: TesterState): void {
    observeRunner(runner, {
      getTestFn: (test) => this.#parts?.vitest.getTestFn(test) as () => unknown,
      current: () => this.#current(),
      beforeLoad: () => this.#begin(runner, jobUnderWay()),
    });
    intercept(runner, 'importFile', ([path, ...rest], call) =>
      this.#runs === 1
        ? call([path, ...rest])
        : this.#modules.import(`/@fs/${String(path).replace(/^\//, '')}?browserv=0`),
    );
    for (const name of ['wrapDynamicImport', 'wrapModule'])
      intercept(
        state,
        name,
        (args, call) => this.#run?.reach.whileLoading(async () => call(args)) ?? call(args),
      );
  }

  async #begin(runner: PageRunner, job: PageJob): Promise<void> {
    const worker = globalOf<WorkerState>(window, '__vitest_worker__');
    const { reader } = (this.#parts ??= await this.#setUp(worker, job));
    this.#runs++;
    this.#run = new FileRun(job, STEPS, reader);
    this.#probes.begin(job);
    this.#modules.begin(job.texts);
    worker.providedContext = worker.ctx.providedContext = structuredClone(job.provided);
    runner.config.includeTaskLocation = job.lines ?? false;
    runner.config.snapshotOptions.updateSnapshot = job.plain?.update ? 'all' : 'none';
    if (job.isCanary) runner.config.setupFiles = [];
    STEPS.step('load', 0);
  }

  async #setUp(
    worker: WorkerState,
    { plain, isLast }: PageJob,
  ): Promise<{ vitest: Vitest; reader: ErrorReader }> {
    notePreloaded();
    emit({ type: 'preloaded', urls: [...preloaded] });
    const api = globalOf<Pick<Vitest, 'chai' | 'vi' | 'TestRunner'> & Vitest['api']>(
      window,
      '__vitest_index__',
    );
    const statics = api.TestRunner as unknown as Pick<Vitest, 'getTestFn' | 'getCurrentSuite'>;
    const vitest = { ...api, api, getTestFn: statics.getTestFn, getCurrentSuite: statics.getCurrentSuite };
    const client = (await importPreloaded(/@vitest[/_]browser[/_](?:dist\/)?client\b(?!\/)/))['client'] as {
      rpc: object;
    };
    worker.rpc = this.#calls.standInFor(worker.rpc);
    const { rpc } = client;
    const standIn = this.#calls.standInFor(rpc);
    client.rpc = standIn;
    const mocker = globalOf<{ rpc: object }>(window, '__vitest_mocker__');
    mocker.rpc = this.#calls.standInFor(mocker.rpc);
    for (const name of MOCKING) {
      intercept(mocker, name, (args, call) => {
        this.#hasMocks = true;
        if (this.#runs === 1) return call(args);
        emit({ type: 'abandoned' });
        throw new Error('A used page cannot mock a module.');
      });
    }
    const reader = new ErrorReader(vitest);
    if (!plain && !isLast) {
      releaseMatchers(vitest);
      const context = await importPreloaded(/vitest\/browser(?:\/context)?(?:$|\?)/);
      const locator: unknown = Reflect.apply(
        globalOf(context['page'] as object, 'getByText'),
        context['page'],
        [''],
      );
      const state: unknown = Reflect.apply(globalOf(api['expect'] as object, 'getState'), undefined, []);
      const shared = [
        { ...api },
        { ...api.chai },
        state,
        { ...context },
        worker.metaEnv,
        isRecord(locator) && Object.getPrototypeOf(locator),
      ];
      this.#scrub = new PageScrub(sharedApi(vitest, shared));
    }
    return { vitest, reader };
  }

  async #end(): Promise<void> {
    // Errors that were about to surface do so meanwhile.
    for (let turn = 0; turn < 2; turn++) await this.#nextTurn();
    const run = this.#current();
    this.#functions.report();
    run.reach.close();
    // A test that timed out may go on, and so may one that did not wait for a command.
    if (run.timedOut || this.#calls.pending > 0) this.#scrub?.markHoldsState('work');
    const isClean = this.#hasMocks ? undefined : this.#cleanUp();
    emit({ type: 'done', reuse: isClean === undefined ? 'none' : 'any-file', clean: isClean === true });
  }

  /** Nothing if the page is fit for no further run. */
  #cleanUp(): boolean | undefined {
    const { vi } = this.#parts?.vitest ?? {};
    if (!this.#scrub || !vi) return undefined;
    try {
      undoMocks(vi);
      return this.#scrub.restore();
    } catch {
      return undefined;
    }
  }

  #nextTurn(): Promise<unknown> {
    return new Promise((resolve) => {
      this.#turns.port2.onmessage = resolve;
      this.#post(0);
    });
  }

  #current(): FileRun {
    if (!this.#run) throw new Error('Vitest did not start the file.');
    return this.#run;
  }
}
