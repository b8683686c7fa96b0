// The entry of a Vitest worker process. Its arguments are the install's folder, the children's preload and the compile cache.
import { openChannel } from '../../process/channel.ts';
import { useCompileCache } from '../compile-cache.ts';
import { Recorder } from '../recorder.ts';
import { Scrub } from '../scrub.ts';
import { importFrom, loadVitest, type WorkerEntry } from './internals.ts';
import { RUNNER_FILES, type ExecutorApi, type WorkerApi } from './protocol.ts';
import { WarmWorker } from './warm-worker.ts';

const [install = '', childPreload = '', compileCache = ''] = process.argv.splice(2);
useCompileCache(compileCache);

const recorder = new Recorder({ childPreload, runnerFiles: RUNNER_FILES });
const scrub = new Scrub(RUNNER_FILES);
const executor = openChannel<ExecutorApi, WorkerApi>(process, {
  run: (job) => ready.then((worker) => worker.run(job)),
});
const ready = start();

async function start(): Promise<WarmWorker> {
  const entry = await importFrom<WorkerEntry>(install, 'worker.js');
  return new WarmWorker({ entry, vitest: await loadVitest(install), executor, recorder, scrub });
}
