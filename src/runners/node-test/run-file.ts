import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Ending, RunFacts } from '../../model/facts.ts';
import { FileLog } from '../../runtime/trace/file-log.ts';
import type { RunRequest, SessionOptions } from '../contract.ts';
import { entryPath } from '../../process/entry.ts';
import { Collector } from '../shared/collector.ts';
import { launchEnvironment } from '../shared/environment.ts';
import { allNodeOptions, LOADS_CODE, valuesOf } from '../shared/node-options.ts';
import {
  fileJobOf,
  nodeCommandWith,
  watchToEnd,
  withExitCode,
  withoutNodeCaches,
  writeJobPreload,
} from '../shared/own-process.ts';
import type { Preloads } from '../shared/preloads.ts';
import type { ProbedModules } from '../shared/probed-modules.ts';
import { TestProcess } from '../shared/test-process.ts';
import type { WarmSetting } from '../shared/warm-process.ts';
import { NODE_MAJOR, type Arguments } from './arguments.ts';
import type { GlobalSetup } from './global-setup.ts';
import type { NodeTestJob } from './worker/protocol.ts';

const IMPORTS_ASSERTIONS =
  /(?:\bfrom|\brequire\s*\()\s*['"](?:(?:node:)?assert(?:\/strict)?|chai|expect)['"]/;
const EXPORTS = /^\s*(?:export\b|module\.exports\b|exports\.)/m;

export interface Setting {
  options: SessionOptions;
  args: Arguments;
  preloads: Preloads;
  setupFiles: string[];
  probed?: ProbedModules;
  /** What `node --test` is given in place of one file, where all files share a process. */
  sharedPaths?: string[];
  /** Starts the global set-up, unless it has started. Absent if there is none. */
  globalSetup?: () => GlobalSetup;
}

/** Runs one file in a process of its own, as `node --test` does. */
export async function runFile(setting: Setting, request: RunRequest, signal: AbortSignal): Promise<RunFacts> {
  const { options, args, preloads, setupFiles, probed, sharedPaths } = setting;
  const { root, workspace } = options;
  const cwd = join(root, workspace.name);
  const job = {
    ...jobOf(root, request),
    ...(sharedPaths && { script: undefined, isShared: true }),
    probing: probed && { folder: probed.folder, tsx: preloads.transform === 'tsx' },
  };
  const updating = request.plain?.update && NODE_MAJOR >= 22 ? ['--test-update-snapshots'] : [];
  const collector = new Collector(root);
  const shared = new FileLog((seen) =>
    collector.take({ type: 'inputs', inputs: [{ ...seen, by: 'shared' }] }),
  );
  for (const path of preloads.data) shared.read(path);
  const globalSetup = setting.globalSetup?.();
  const setUp = await globalSetup?.done;
  const factsOf = (ending: Ending): RunFacts => {
    collector.take({ type: 'inputs', inputs: globalSetup?.inputs() ?? [] });
    return collector.facts(request.file, ending, { setupFiles, runInProcess: 1 });
  };
  if (setUp && 'error' in setUp) {
    collector.take({ type: 'error', error: setUp.error });
    return factsOf({ kind: 'finished' });
  }
  const child = new TestProcess({
    command: (childPreload) =>
      nodeCommandWith(
        writeJobPreload(entryPath('node-test-preload.cjs'), job, childPreload),
        [...args.nodeOptions, ...updating, ...args.sharing, ...(sharedPaths ?? [job.path])],
        environmentOf(setUp?.env ?? launchEnvironment(options), request, job.isShared),
        cwd,
      ),
    cwd,
    ipc: false,
    rules: request.rules,
    provide: (path) => probed?.provide(path),
  });

  let overdue = false;
  const timer = args.fileTimeoutMs && setTimeout(() => ((overdue = true), child.close()), args.fileTimeoutMs);
  let ending = await watchToEnd(child, collector, request, signal);
  clearTimeout(timer);
  if (overdue && ending.kind === 'crashed')
    ending = { ...ending, detail: `The file outlasted its --test-timeout of ${args.fileTimeoutMs} ms.` };

  return withExitCode(factsOf(ending), child);
}

/**
 * How to make runs in a warm process. Nothing where that might give other facts: a preload runs only once in a
 * process, and an option of the test runner may treat the root differently.
 */
export function warmSettingOf(setting: Setting): WarmSetting | undefined {
  const { options, args, setupFiles, probed, globalSetup, sharedPaths } = setting;
  const given = allNodeOptions(launchEnvironment(options)['NODE_OPTIONS'], args.nodeOptions);
  const isPlain =
    valuesOf(given, LOADS_CODE).length === 0 && !given.some((word) => /^--[\w-]*test/.test(word));
  if (!isPlain || args.fileTimeoutMs || globalSetup || sharedPaths) return undefined;
  return {
    options,
    entry: 'node-test-worker.js',
    nodeOptions: args.nodeOptions,
    setupFiles,
    probed,
    environmentOf: (request) => environmentOf(launchEnvironment(options), request, false),
    jobOf: (request) => jobOf(options.root, request),
    runInOwnProcess: (request, signal) => runFile(setting, request, signal),
  };
}

function jobOf(root: string, request: RunRequest): NodeTestJob {
  const job = fileJobOf(root, request);
  return { ...job, script: !request.plain && assertsByItself(job.path) ? request.file.file : undefined };
}

/** Node runs every script in a test folder. One that asserts and exports nothing is a test, and no helper. */
function assertsByItself(path: string): boolean {
  try {
    const text = readFileSync(path, 'utf8');
    return IMPORTS_ASSERTIONS.test(text) && !EXPORTS.test(text);
  } catch {
    // The test process will say that it is missing.
    return false;
  }
}

function environmentOf(given: NodeJS.ProcessEnv, request: RunRequest, isShared: boolean): NodeJS.ProcessEnv {
  return {
    ...withoutNodeCaches(given, request),
    ...(!isShared && { NODE_TEST_CONTEXT: 'child-v8' }),
    ...(NODE_MAJOR >= 24 && { NODE_TEST_WORKER_ID: '1' }),
  };
}
