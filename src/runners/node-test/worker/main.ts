// Loaded first by the process that runs one node:test file, and by its threads.
import { beginRecording } from '../../../runtime/job.ts';
import { Probes } from '../../../runtime/probes.ts';
import { TOOLCHAIN } from '../../../runtime/trace/loaders.ts';
import { Ending } from './ending.ts';
import { FileRun } from './file-run.ts';
import { onRoot } from './internals.ts';
import { observeTasks } from './observe.ts';
import type { NodeTestJob } from './protocol.ts';

export function start(job: NodeTestJob, childPreload: string, ownPreload: string): void {
  const recorder = beginRecording(job, childPreload, ownPreload, TOOLCHAIN);
  if (!recorder) return;
  const run = new FileRun(job, recorder);
  const ending = new Ending(job, run, recorder);
  const probes = new Probes(recorder.functions, (probe) => run.reach.hit(probe));
  probes.begin(job);
  probes.offerTo(globalThis);
  onRoot((root, prototype) => observeTasks(root, prototype, () => run, ending));
  recorder.step('load', 0);
}
