// The entry of a process that makes many runs of node:test files. Its argument is the children's preload.
import { openChannel } from '../../../../process/channel.ts';
import { Scrub } from '../../../../runtime/clean-up/scrub.ts';
import { hideRenewalFlags } from '../../../../runtime/renewal/vm-modules.ts';
import { RUNNER_FILES, type WarmWorkerApi } from '../protocol.ts';
import { WarmWorker } from './warm-worker.ts';

const [childPreload = ''] = process.argv.splice(2);
hideRenewalFlags();

const { channel } = process;
openChannel<object, WarmWorkerApi>(process, { run: (job) => ready.then((worker) => worker.run(job)) });
// A plain run gives a test file no channel.
for (const name of ['send', 'disconnect']) Reflect.deleteProperty(process, name);
const ready = WarmWorker.start(childPreload, new Scrub(RUNNER_FILES), channel as NonNullable<typeof channel>);
