// One run of a test file in a process whose modules the platform's own loader reads, and how its recording begins.
import { isMainThread } from 'node:worker_threads';
import type { Choice } from '../model/choice.ts';
import { reportPrinting } from './printing.ts';
import { probesFrom, type Probing } from './probed-texts.ts';
import { TSX_FILES } from './trace/loaders.ts';
import { hidePreload } from './trace/preload-option.ts';
import { Recorder } from './trace/recorder.ts';

export interface FileJob extends Choice {
  /** The test file's absolute path. */
  path: string;
  /** Absolute paths with their text for this run. */
  variant: [string, string][];
  probing?: Probing;
  /** The process runs all the test files, and each test's name begins with the path of its file. */
  isShared: boolean;
}

/** Yarn's loader, like tsx, reads ES modules in the place of Node's own. */
const LOADERS = new RegExp(String.raw`${TSX_FILES.source}|\.pnp\.loader\.mjs$`);

/**
 * For the preload of a Node process that makes one run. Gives the recorder in the main thread, and nothing in
 * any other. `runnerFiles` matches the runner's packages and those that transform the project's modules.
 */
export function beginRecording(
  job: FileJob,
  childPreload: string,
  ownPreload: string,
  runnerFiles: RegExp,
): Recorder | undefined {
  // A thread that a test started reports as a child does. Any other holds the project's module hooks.
  if (!isMainThread && childPreload in require.cache) return undefined;
  hidePreload(ownPreload);
  const { probing } = job;
  const recorder = new Recorder({
    childPreload,
    runnerFiles,
    loaderFiles: LOADERS,
    instrument: probing && (isMainThread || probing.tsx) ? probesFrom(probing) : undefined,
  });
  recorder.begin(new Map(job.variant));
  if (!isMainThread) {
    recorder.reportAtOnce();
    return undefined;
  }
  // `fork` hands these on, and its child is no test process.
  process.execArgv.splice(process.execArgv.indexOf(ownPreload) - 1, 2);
  if (job.plain) reportPrinting();
  return recorder;
}
