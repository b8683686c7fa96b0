// A session of `bun test`. Bun starts so quickly that every run has a process of its own.
import pLimit from 'p-limit';
import type { RunFacts } from '../../model/facts.ts';
import type { Observation } from '../../model/inputs.ts';
import { scratchFolder } from '../../process/scratch.ts';
import { textOf } from '../../project/files.ts';
import { rootRelative } from '../../project/paths.ts';
import { FileLog } from '../../runtime/trace/file-log.ts';
import type { RunRequest, Session, SessionOptions, Worker } from '../contract.ts';
import { inputRecord, withSharedInputs } from '../shared/input-record.ts';
import { collectedFiles } from '../shared/listing.ts';
import { OneProcess } from '../shared/one-process.ts';
import { ProbedModules } from '../shared/probed-modules.ts';
import { Workers } from '../shared/workers.ts';
import { compiledPreload } from './compiled-preload.ts';
import { loadConfig } from './config.ts';
import { BunProcesses } from './run-files.ts';

export async function openSession(options: SessionOptions): Promise<Session> {
  const { root, workspace, record, signal } = options;
  const scratch = scratchFolder('bun');
  const config = await loadConfig(options, scratch.path).catch((error: unknown) => {
    scratch.remove();
    throw error;
  });
  const testFiles = collectedFiles(root, workspace.name, config.paths);
  const setupFiles = config.setup.map((path) => rootRelative(root, path));
  const reads: Observation[] = [];
  const log = new FileLog((seen) => reads.push({ ...seen, by: 'shared' }));
  for (const path of config.data) log.read(path);
  const inputs = inputRecord(root, reads);

  // A plugin may transform a module in any way, and an installed preload may be one.
  const keepsBodiesLocal =
    config.setup.length === config.preloads.length &&
    !config.setup.some((path) => /\bplugin\b/.test(textOf(path)));
  const probed = record && keepsBodiesLocal ? await ProbedModules.open(root) : undefined;
  const preload = await compiledPreload(options, scratch.path);
  const processes = new BunProcesses(options, config, { scratch: scratch.path, preload }, setupFiles, probed);
  const workers = new Workers(signal);
  const patterns = [config.patterns];
  const oneProcess = new OneProcess({
    root,
    files: testFiles,
    patterns,
    closing: workers.closing,
    runAll: (request, stop) => processes.run(request, stop, true),
  });
  const turn = pLimit(config.args.isParallel ? Infinity : 1);

  const worker = (): Worker =>
    workers.add((closed) => {
      const runAlone = (request: RunRequest): Promise<RunFacts> => processes.run(request, closed);
      const run = (request: RunRequest): Promise<RunFacts> => {
        if (!config.isolates) return oneProcess.run(request, runAlone, closed);
        return request.rules ? runAlone(request) : turn(runAlone, request);
      };
      return async (request) => withSharedInputs(await run(request), inputs);
    });

  return {
    testFiles,
    unsupported: [],
    setupFiles,
    patterns,
    inputs,
    keepsBodiesLocal,
    unchecked: [
      ...(config.hasThresholds ? ['coverage-thresholds' as const] : []),
      ...(testFiles.length > 1 && !config.isolates ? ['shared-modules' as const] : []),
    ],
    worker,
    refresh: async () => (oneProcess.expectEdits(), true),
    close: async () => {
      workers.close();
      probed?.remove();
      scratch.remove();
    },
  };
}
