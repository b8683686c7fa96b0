// The entry of a Jest test process of the slow way, which hands one file to Jest's own worker code and then ends.
// Its arguments are the install's folder and the children's preload.
import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import vm from 'node:vm';
import { openChannel } from '../../../../process/channel.ts';
import { emit } from '../../../../runtime/events.ts';
import { intercept, isRecord, type Interceptor } from '../../../../runtime/intercept.ts';
import { Probes } from '../../../../runtime/probes.ts';
import { Recorder } from '../../../../runtime/trace/recorder.ts';
import { describeError } from '../errors.ts';
import { FileRun } from '../file-run.ts';
import { watchImports } from '../imports.ts';
import { folderIn, requireIn, type RuntimeArguments, type TestWorker } from '../internals.ts';
import { guardSnapshots, isJestsOwn } from '../own-calls.ts';
import { RUNNER_FILES, TOOLCHAIN, type WorkerJob } from '../protocol.ts';
import { VariantTexts } from '../../../../runtime/variant-texts.ts';
import { followJasmine } from './jasmine.ts';
import type { SlowJob, SlowWorkerApi } from './job.ts';
import { followCircus, listenerOf } from './old-events.ts';
import { serveSources } from './sources.ts';

type RuntimeClass = new (...args: RuntimeArguments) => object;

// Taken before any test can fake it.
const pause = setTimeout;

const [install = '', childPreload = ''] = process.argv.splice(2);
const recorder = new Recorder({ childPreload, runnerFiles: TOOLCHAIN, isRunnersOwn: isJestsOwn });
const runnerFolder = folderIn(install, '@jest/core', 'jest-runner');
const require = requireIn(runnerFolder);

openChannel<object, SlowWorkerApi>(process, { run: runFile });
process.on('disconnect', () => process.exit(1));
// Jest sends its scheduler each result, with whatever values the errors hold.
process.send = () => true;

async function runFile(job: SlowJob): Promise<void> {
  const { setup, path, plain } = job;
  const run = new FileRun(job as SlowJob & WorkerJob, recorder);
  const variant = new VariantTexts(job.variant);
  process.env['JEST_WORKER_ID'] = String(job.workerId);
  // Jest copies the functions of `fs` as it loads.
  const reportChecked = serveSources(variant, recorder);
  guardSnapshots(() => plain?.update === true);
  const jest = require(join(runnerFolder, 'build', 'testWorker.js')) as TestWorker;
  // Jest's own listener exits. While tests run, the test framework puts its own in the place of this one.
  process.removeAllListeners('uncaughtException').on('uncaughtException', (error) => {
    emit({ type: 'error', error: describeError(error, 'unhandled') });
  });

  recorder.begin(variant);
  try {
    await jest.setup({ serializableResolvers: [setup] });
    observeRuntime(job, run);
    const globalConfig = { ...setup.globalConfig, updateSnapshot: plain?.update ? 'all' : 'none' };
    const { console: printed } = await jest.worker({ config: setup.config, globalConfig, path, context: {} });
    for (const { message } of (plain && printed) ?? []) emit({ type: 'output', text: `${message}\n` });
  } catch (error) {
    emit({ type: 'error', error: describeError(error, run.declared ? 'hook' : 'load') });
  }
  // Errors that were about to surface do so meanwhile.
  await pause(0);
  reportChecked();
  recorder.end();
  run.reach.close();
  emit({ type: 'done', reuse: 'none' });
}

/** The runtime's constructor is the first code of Jest's that has the sandbox, and no module has loaded by then. */
function observeRuntime(job: SlowJob, run: FileRun): void {
  const { config } = job.setup;
  // Jest 28 renamed the option.
  const custom = config.runtime ?? (Reflect.get(config, 'moduleLoader') as string | undefined);
  const path = require.resolve(custom ?? 'jest-runtime');
  const exported = require(path) as RuntimeClass & { default?: RuntimeClass };
  const probes = new Probes(recorder.functions, (probe) => run.reach.hit(probe));
  probes.begin(job);
  const whileLoading: Interceptor = (args, call) => run.reach.whileRequiring(() => call(args));
  const esm: unknown = Reflect.get(vm, 'Module');
  if (isRecord(esm)) intercept(esm['prototype'] as object, 'evaluate', whileLoading);

  const Runtime = new Proxy(exported.default ?? exported, {
    construct(target, args: RuntimeArguments): object {
      const [, environment, resolver] = args;
      const { global } = environment;
      watchImports(resolver, recorder);
      recorder.step('load', 0);
      probes.offerTo(global);
      // Only now, since Jest 28 would copy it into the sandbox as a member that cannot be replaced.
      probes.offerTo(globalThis);
      recorder.watchRealm(global);
      global.process.env = recorder.traceVariables(global.process.env, RUNNER_FILES);
      const listener = listenerOf(run, environment);
      followCircus(environment, listener);

      const runtime = new target(...args);
      followJasmine(runtime, global, listener);
      const executor: unknown = Reflect.get(runtime, 'executor');
      if (isRecord(executor)) intercept(executor, 'exec', whileLoading);
      else intercept(runtime, '_execModule', whileLoading);
      return runtime;
    },
  });
  Object.assign(require.cache[path] ?? {}, { exports: { __esModule: true, default: Runtime } });
}
