// Loaded first by Mocha's own command in a process that makes one run, and by its threads.
import { emit } from '../../../runtime/events.ts';
import { intercept } from '../../../runtime/intercept.ts';
import { beginRecording } from '../../../runtime/job.ts';
import { Linger } from '../../../runtime/linger.ts';
import { Probes } from '../../../runtime/probes.ts';
import type { Recorder } from '../../../runtime/trace/recorder.ts';
import { FileRun } from './file-run.ts';
import { takeOverCommand, TOOL_FILES } from './internals.ts';
import type { MochaJob } from './protocol.ts';
import { MochaRuns } from './run-mocha.ts';

export function start(job: MochaJob, childPreload: string, ownPreload: string): void {
  const recorder = beginRecording(job, childPreload, ownPreload, TOOL_FILES);
  if (recorder) void runJob(job, recorder);
}

async function runJob(job: MochaJob, recorder: Recorder): Promise<void> {
  const run = new FileRun(job, recorder);
  const probes = new Probes(recorder.functions, (probe) => run.reach.hit(probe));
  probes.begin(job);
  probes.offerTo(globalThis);
  const linger = job.plain ? undefined : new Linger(recorder);
  const { options, helpers } = recorder.unrecorded(() => takeOverCommand(job.install));
  const mocha = new MochaRuns(job.install, helpers);

  let state: 'running' | 'tests-ended' | 'over' = 'running';
  const finish = (lingered = false): void => {
    if (state === 'over') return;
    state = 'over';
    recorder.end();
    run.reach.close();
    emit({ type: 'done', reuse: 'none', lingered });
  };
  const fail = (thrown: unknown): void => {
    // An error that has been reported already may end the process too.
    if (state !== 'over' && !run.hasReported(thrown))
      run.fileError(thrown, run.hasBegun ? 'unhandled' : 'load');
    finish();
  };
  intercept(process, 'emit', (args, call) => {
    const [event, thrown] = args;
    if (event === 'beforeExit' && state === 'running' && !job.plain) emit({ type: 'stalled' });
    let isHandled: unknown;
    try {
      isHandled = call(args);
    } catch (error) {
      // Once the tests have ended, Mocha's listener throws each error again.
      if (event === 'exit' || (event === 'uncaughtException' && state !== 'running')) fail(error);
      throw error;
    }
    if (event === 'uncaughtException' && !isHandled) fail(thrown);
    // Mocha replaces the exit code by its count of failures.
    if (event === 'exit' && state === 'tests-ended') finish();
    return isHandled;
  });

  const given = await options;
  recorder.step('load', 0);
  const runner = await mocha.run(job, given, run);
  state = 'tests-ended';
  if (!runner || given.exit) return finish();
  const isExplained = run.failed || run.partial;
  linger?.wait(isExplained, () => finish(!isExplained));
}
