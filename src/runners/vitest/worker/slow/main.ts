// The entry of a Vitest test process of the slow way. It starts recording, and then becomes Vitest's own worker.
// Its arguments are the file that holds the job, and the children's preload.
import { readFileSync } from 'node:fs';
import { pathToFileURL } from 'node:url';
import { emit } from '../../../../runtime/events.ts';
import { intercept } from '../../../../runtime/intercept.ts';
import { Probes } from '../../../../runtime/probes.ts';
import { Recorder } from '../../../../runtime/trace/recorder.ts';
import { ErrorReader } from '../errors.ts';
import { FileRun } from '../file-run.ts';
import { loadVitest, type RunnerClass, type Suite, type WorkerState } from '../internals.ts';
import { RUNNER_FILES, type WorkerJob } from '../protocol.ts';
import { observingRunner } from '../test-runner.ts';
import type { SlowJob } from './job.ts';
import { lendFileLinks, withNewerHooks } from './old-versions.ts';

/** Vitest 4 replaced vite-node's executor with Vite's module runner. */
interface Loaders {
  executor?: { executeId(id: string): Promise<unknown> };
  moduleRunner?: { import(id: string): Promise<unknown>; evaluator: object };
}

const [jobFile = '', childPreload = ''] = process.argv.splice(2);
const job = JSON.parse(readFileSync(jobFile, 'utf8')) as SlowJob;
const recorder = new Recorder({ childPreload, runnerFiles: RUNNER_FILES });
let run: FileRun | undefined;

const probes = new Probes(recorder.functions, (probe) => run?.reach.hit(probe));
probes.begin(job);
Object.assign(probes, { runnerClass }).offerTo(globalThis);
if (!job.hasOwnEnvironment) recorder.begin(new Map(job.variant));
process.argv[1] = job.entry;
await import(pathToFileURL(job.entry).href);

async function runnerClass(): Promise<RunnerClass> {
  const vitest = await loadVitest(job.install);
  const fileRun = (run = new FileRun(job as SlowJob & WorkerJob, recorder, new ErrorReader(vitest)));
  lendFileLinks(fileRun);
  process.env['VITEST_POOL_ID'] = String(job.poolId);
  const beforeLoad = (): void => {
    guardSnapshots();
    watchEvaluation(fileRun);
    if (job.hasOwnEnvironment) recorder.begin(new Map(job.variant));
    recorder.step('load', 0);
  };
  const Base = job.runner === undefined ? vitest.TestRunner : await importRunner(job.runner);
  const Observing = observingRunner(Base, {
    getTestFn: vitest.getTestFn,
    current: () => fileRun,
    beforeLoad,
  });
  return class extends (await withNewerHooks(Observing, job.install)) {
    override async onAfterRunFiles(files: Suite[]): Promise<void> {
      await super.onAfterRunFiles?.(files);
      recorder.end();
      fileRun.reach.close();
      emit({ type: 'exiting' });
    }
  };
}

/** Even when told to update none, Vitest rewrites a snapshot file that holds one that no test checked. */
function guardSnapshots(): void {
  const { config } = Reflect.get(globalThis, '__vitest_worker__') as WorkerState;
  const environment = config.snapshotOptions.snapshotEnvironment;
  if (environment && !job.plain?.update) intercept(environment, 'saveSnapshotFile', () => undefined);
}

async function importRunner(id: string): Promise<RunnerClass> {
  const { executor, moduleRunner } = loaders();
  const loaded = await (moduleRunner?.import(id) ?? executor?.executeId(id));
  return (loaded as { default: RunnerClass }).default;
}

/** What a module executes as it loads counts for the later tests too. */
function watchEvaluation({ reach }: FileRun): void {
  const { executor = {}, moduleRunner } = loaders();
  const [owner, method] = moduleRunner
    ? [moduleRunner.evaluator, 'runInlinedModule']
    : [executor, 'runModule'];
  intercept(owner, method, (args, call) => reach.whileLoading(() => call(args) as Promise<unknown>));
}

function loaders(): Loaders {
  return Reflect.get(globalThis, '__vitest_mocker__') as Loaders;
}
