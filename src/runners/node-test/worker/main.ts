// Loaded first by the process that runs one node:test file, and by its threads.
import { isMainThread } from 'node:worker_threads';
import { reportPrinting } from '../../../runtime/printing.ts';
import { Probes } from '../../../runtime/probes.ts';
import { Recorder } from '../../../runtime/trace/recorder.ts';
import { TSX_FILES } from '../../../runtime/trace/loaders.ts';
import { hidePreload } from '../../../runtime/trace/preload-option.ts';
import { Ending } from './ending.ts';
import { FileRun } from './file-run.ts';
import { probesFrom } from './function-probes.ts';
import { onRoot } from './internals.ts';
import { observeTasks } from './observe.ts';
import { TOOLCHAIN, type NodeTestJob } from './protocol.ts';

/** Yarn's loader, like tsx, reads ES modules in the place of Node's own. */
const LOADERS = new RegExp(String.raw`${TSX_FILES.source}|\.pnp\.loader\.mjs$`);

export function start(job: NodeTestJob, childPreload: string, ownPreload: string): void {
  // A thread that a test started reports as a child does. Any other holds the project's module hooks.
  if (!isMainThread && childPreload in require.cache) return;
  hidePreload(ownPreload);
  const { probing } = job;
  const recorder = new Recorder({
    childPreload,
    runnerFiles: TOOLCHAIN,
    loaderFiles: LOADERS,
    instrument: probing && (isMainThread || probing.tsx) ? probesFrom(probing) : undefined,
  });
  recorder.begin(new Map(job.variant));
  if (!isMainThread) return recorder.reportAtOnce();

  // `fork` hands these on, and its child is no test process.
  process.execArgv.splice(process.execArgv.indexOf(ownPreload) - 1, 2);
  if (job.plain) reportPrinting();
  const run = new FileRun(job, recorder);
  const ending = new Ending(job, run, recorder);
  const probes = new Probes(recorder.functions, (probe) => run.reach.hit(probe));
  probes.begin(job);
  probes.offerTo(globalThis);
  onRoot((root, prototype) => observeTasks(root, prototype, () => run, ending));
  recorder.step('load', 0);
}
