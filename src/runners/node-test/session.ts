// A session of node:test. It has no config to load, and so needs no executor process.
import { join, resolve } from 'node:path';
import pLimit from 'p-limit';
import { Refusal } from '../../model/refusal.ts';
import { rootRelative } from '../../project/paths.ts';
import type { Session, SessionOptions, Worker } from '../contract.ts';
import { launchEnvironment } from '../shared/environment.ts';
import { inputRecord } from '../shared/input-record.ts';
import { collectedFiles, testPatternsOf } from '../shared/listing.ts';
import { preloadsOf } from '../shared/preloads.ts';
import { ProbedModules } from '../shared/probed-modules.ts';
import { SharedProcess } from '../shared/shared-process.ts';
import { WarmProcess } from '../shared/warm-process.ts';
import { Workers } from '../shared/workers.ts';
import { readArguments, unknownOptionIn } from './arguments.ts';
import { GlobalSetup } from './global-setup.ts';
import { runFile, warmSettingOf, type Setting } from './run-file.ts';
import { filesMatching, patternsOf } from './test-files.ts';

export async function openSession(options: SessionOptions): Promise<Session> {
  const { root, workspace, launch, record, signal } = options;
  signal.throwIfAborted();
  const folder = join(root, workspace.name);
  const unknown = unknownOptionIn(launch);
  if (unknown) {
    throw new Refusal(
      'unknown-option',
      `The test script of workspace ${workspace.name} ${unknown}.`,
      'Correct the option, or name a script without it in "scripts" under "workspaces" in redproof.json.',
    );
  }
  const args = readArguments(launch);
  const patterns = patternsOf(folder, launch, args);
  const files = collectedFiles(root, workspace.name, filesMatching(folder, patterns));
  const preloads = preloadsOf(folder, launch);
  const setupPath = args.globalSetup && resolve(folder, args.globalSetup);
  const setupFiles = [...preloads.setup, ...(setupPath ? [setupPath] : [])].map((path) =>
    rootRelative(root, path),
  );
  const probed = record && preloads.transform !== 'other' ? await ProbedModules.open(root) : undefined;
  let started: GlobalSetup | undefined;
  const startSetup = (path: string) => (): GlobalSetup =>
    (started ??= new GlobalSetup({
      path,
      cwd: folder,
      nodeOptions: args.nodeOptions,
      env: launchEnvironment(options),
      limitMs: options.limitMs,
    }));
  const isShared = args.sharing.length > 0;
  const isChosenHere = launch.patterns !== undefined;
  const setting: Setting = {
    options,
    args,
    preloads,
    setupFiles,
    probed,
    ...(setupPath && { globalSetup: startSetup(setupPath) }),
    ...(isShared && { sharedPaths: isChosenHere ? files.map(({ file }) => join(root, file)) : args.paths }),
  };
  const testPatterns = [testPatternsOf(workspace.name, patterns)];
  const shared = isShared
    ? new SharedProcess({
        root,
        patterns: testPatterns,
        runAll: (request, ended) => runFile(setting, request, ended),
        runAlone: (request, ended) =>
          runFile({ ...setting, sharedPaths: [join(root, request.file.file)] }, request, ended),
      })
    : undefined;

  const warmSetting = warmSettingOf(setting);
  const turn = pLimit(isShared ? 1 : args.concurrency);
  const workers = new Workers(signal);
  const worker = (): Worker =>
    workers.add((closed) => {
      const warm = warmSetting && new WarmProcess(warmSetting, closed);
      return (request) =>
        turn(() => {
          signal.throwIfAborted();
          return (
            shared?.run(request, closed, workers.closing) ??
            warm?.run(request) ??
            runFile(setting, request, closed)
          );
        });
    });

  return {
    testFiles: files,
    unsupported: [],
    setupFiles,
    patterns: testPatterns,
    inputs: inputRecord(root, []),
    keepsBodiesLocal: preloads.transform !== 'other',
    worker,
    unchecked: [
      ...(args.hasThresholds ? ['coverage-thresholds' as const] : []),
      ...(setupPath ? ['global-teardown' as const] : []),
    ],
    refresh: async () => {
      shared?.expectEdits();
      return true;
    },
    close: async () => {
      workers.close();
      probed?.remove();
      await started?.close();
    },
  };
}
