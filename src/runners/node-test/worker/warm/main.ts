// The entry of a process that makes many runs of node:test files.
import { serveWarmRuns } from '../../../../runtime/warm-process.ts';
import { WarmWorker } from './warm-worker.ts';

serveWarmRuns((childPreload) => WarmWorker.start(childPreload));
