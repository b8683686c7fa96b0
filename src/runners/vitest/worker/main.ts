// The entry of a Vitest worker process. Its arguments are the install's folder, the children's preload and the compile cache.
import { openChannel } from '../../../process/channel.ts';
import { useCompileCache } from '../../../runtime/compile-cache.ts';
import { hideRenewalFlags } from '../../../runtime/renewal/vm-modules.ts';
import { Recorder } from '../../../runtime/trace/recorder.ts';
import { Scrub } from '../../../runtime/clean-up/scrub.ts';
import { usesViteNode } from './internals.ts';
import { ModuleRunnerDriver } from './module-runner-driver.ts';
import { RUNNER_FILES, type ExecutorApi, type WorkerApi } from './protocol.ts';
import { ViteNodeDriver } from './vite-node-driver.ts';
import { WarmWorker } from './warm-worker.ts';

const [install = '', childPreload = '', compileCache = ''] = process.argv.splice(2);
useCompileCache(compileCache, () => [...recorder.lastingModules.values()].includes(true));
hideRenewalFlags();

const recorder = new Recorder({ childPreload, runnerFiles: RUNNER_FILES });
const scrub = new Scrub(RUNNER_FILES);
const executor = openChannel<ExecutorApi, WorkerApi>(process, {
  load: () => ready.then(() => undefined),
  prepare: (requests) => ready.then((worker) => worker.prepareAhead(requests)),
  run: (job) => ready.then((worker) => worker.run(job)),
});
const ready = start();

async function start(): Promise<WarmWorker> {
  const driver = await (usesViteNode(install) ? ViteNodeDriver : ModuleRunnerDriver).load(install);
  return new WarmWorker({ driver, executor, recorder, scrub });
}
