// The entry of a Jest worker process. Its arguments are the install's folder, the children's preload and the compile cache.
import { openChannel } from '../../../process/channel.ts';
import { useCompileCache } from '../../../runtime/compile-cache.ts';
import { Recorder } from '../../../runtime/trace/recorder.ts';
import { Scrub } from '../../../runtime/clean-up/scrub.ts';
import { isJestsOwn } from './own-calls.ts';
import { RUNNER_FILES, TOOLCHAIN, type WorkerApi } from './protocol.ts';
import { WarmWorker } from './warm-worker.ts';

const [install = '', childPreload = '', compileCache = ''] = process.argv.splice(2);
useCompileCache(compileCache, () => [...recorder.lastingModules.values()].includes(true));
const recorder = new Recorder({ childPreload, runnerFiles: TOOLCHAIN, isRunnersOwn: isJestsOwn });
const worker = new WarmWorker(install, recorder, new Scrub(RUNNER_FILES));

openChannel<object, WorkerApi>(process, {
  preload: async (paths) => worker.preload(paths),
  run: (job) => worker.run(job),
});
process.on('disconnect', () => process.exit(1));
// Jest sends its scheduler each result, with whatever values the errors hold.
process.send = () => true;
