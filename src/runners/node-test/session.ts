// A session of node:test. It has no config to load, and so needs no executor process.
import { join, resolve } from 'node:path';
import pLimit from 'p-limit';
import { Refusal } from '../../model/refusal.ts';
import { rootRelative, staysInside } from '../../project/paths.ts';
import type { Session, SessionOptions, Worker } from '../contract.ts';
import { inputRecord } from '../shared/input-record.ts';
import { SharedProcess } from '../shared/shared-process.ts';
import { readArguments, unknownOptionIn } from './arguments.ts';
import { GlobalSetup } from './global-setup.ts';
import { preloadsOf } from './preloads.ts';
import { ProbedModules } from './probed-modules.ts';
import { filesMatching, patternsOf } from './test-files.ts';
import { launchEnvironment, runFile, type Setting } from './run-file.ts';
import { allowsWarmProcess, WarmProcess } from './warm-process.ts';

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
  const files = filesMatching(folder, patterns)
    .map((path) => ({ workspace: workspace.name, project: '', file: rootRelative(root, path) }))
    .filter(({ file }) => staysInside(file));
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
  const globs = (list: string[]): { glob: string }[] => list.map((glob) => ({ glob }));
  const { include, exclude } = patterns;
  const testPatterns = [
    { project: '', folder: workspace.name, include: globs(include), exclude: globs(exclude), filters: [] },
  ];
  const shared = isShared
    ? new SharedProcess({
        root,
        patterns: testPatterns,
        runAll: (request, ended) => runFile(setting, request, ended),
        runAlone: (request, ended) =>
          runFile({ ...setting, sharedPaths: [join(root, request.file.file)] }, request, ended),
      })
    : undefined;

  const mayBeWarm = allowsWarmProcess(setting);
  const turn = pLimit(isShared ? 1 : args.concurrency);
  const closing = new AbortController();
  const workers = new Set([closing]);
  const stop = (): void => workers.forEach((closed) => closed.abort());
  signal.addEventListener('abort', stop);
  const worker = (): Worker => {
    const closed = new AbortController();
    workers.add(closed);
    const warm = mayBeWarm ? new WarmProcess(setting, closed.signal) : undefined;
    return {
      run: (request) =>
        turn(async () => {
          signal.throwIfAborted();
          const facts = await (shared?.run(request, closed.signal, closing.signal) ??
            warm?.run(request) ??
            runFile(setting, request, closed.signal));
          signal.throwIfAborted();
          return facts;
        }),
      close: () => {
        workers.delete(closed);
        closed.abort();
      },
    };
  };

  return {
    testFiles: files.map((file) => ({ ...file, projectFolder: workspace.name })),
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
      signal.removeEventListener('abort', stop);
      stop();
      probed?.remove();
      await started?.close();
    },
  };
}
