// A session of Mocha. An executor reads the config and ends, and each test process reads the config again.
import { join } from 'node:path';
import pLimit from 'p-limit';
import type { RunFacts } from '../../model/facts.ts';
import { textOf } from '../../project/files.ts';
import type { RunRequest, Session, SessionOptions, Worker } from '../contract.ts';
import { startExecutor } from '../shared/executor/session.ts';
import { withSharedInputs } from '../shared/input-record.ts';
import { OneProcess } from '../shared/one-process.ts';
import { ProbedModules } from '../shared/probed-modules.ts';
import { WarmProcess } from '../shared/warm-process.ts';
import { Workers } from '../shared/workers.ts';
import type { MochaListing } from './launch.ts';
import { MochaProcesses } from './run-files.ts';

export async function openSession(options: SessionOptions): Promise<Session> {
  const { root, record, signal } = options;
  const opened = await startExecutor('mocha-executor.js', options);
  const ended = opened.executor.close();
  const listing = opened.listing as MochaListing;
  const { firstPaths: _first, nodeOptions: _options, preloads, isParallel, ...listed } = listing;
  const { testFiles, patterns, setupFiles, inputs } = listed;
  const probed = record && preloads.transform !== 'other' ? await ProbedModules.open(root) : undefined;
  const processes = new MochaProcesses(options, listing, probed);
  const warmSetting = processes.warmSetting();
  const workers = new Workers(signal);
  const { closing } = workers;

  const plainProcess = warmSetting && new WarmProcess(warmSetting, closing);
  const runQuickly = async (request: RunRequest, warm: WarmProcess): Promise<RunFacts> => {
    const facts = await warm.runWarm(request);
    if (!facts.leftClean) warm.end();
    return facts;
  };
  const oneProcess = new OneProcess({
    root,
    files: testFiles,
    patterns,
    closing,
    runAll: (request, stop) => processes.run(request, stop, true),
    runQuickly: plainProcess && ((request) => runQuickly(request, plainProcess)),
  });
  // Each process runs the global fixtures itself, and those may hold a port.
  const hasFixtures = setupFiles.some((file) => /\bmochaGlobal/.test(textOf(join(root, file))));
  const turn = pLimit(hasFixtures ? 1 : Infinity);

  const worker = (): Worker =>
    workers.add((closed) => {
      const warm = warmSetting && new WarmProcess(warmSetting, closed);
      const runAlone = (request: RunRequest): Promise<RunFacts> =>
        warm?.run(request) ?? processes.run(request, closed);
      return async (request) =>
        withSharedInputs(
          await (isParallel ? turn(runAlone, request) : oneProcess.run(request, runAlone, closed)),
          inputs,
        );
    });

  return {
    ...listed,
    unchecked: testFiles.length > 1 ? [isParallel ? 'shared-process' : 'shared-modules'] : [],
    worker,
    refresh: async () => {
      oneProcess.expectEdits();
      processes.expectEdits();
      plainProcess?.end();
      return true;
    },
    close: async () => {
      workers.close();
      probed?.remove();
      await ended;
    },
  };
}
