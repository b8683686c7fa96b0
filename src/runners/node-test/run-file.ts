import { readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { choiceOf } from '../../model/choice.ts';
import type { Ending, RunFacts } from '../../model/facts.ts';
import { entryPath } from '../../process/entry.ts';
import { pnpFolderOf, withoutPnp, withPnp } from '../../project/plug-and-play.ts';
import { FileLog } from '../../runtime/trace/file-log.ts';
import { madeUp } from './worker/errors.ts';
import type { NodeTestJob } from './worker/protocol.ts';
import { withPreload } from '../../runtime/trace/preload-option.ts';
import { Collector } from '../shared/collector.ts';
import type { RunRequest, SessionOptions } from '../contract.ts';
import { scriptEnvironment } from '../shared/environment.ts';
import { TestProcess } from '../shared/test-process.ts';
import { NODE_MAJOR, type Arguments } from './arguments.ts';
import type { GlobalSetup } from './global-setup.ts';
import type { Preloads } from './preloads.ts';
import type { ProbedModules } from './probed-modules.ts';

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
    command: (childPreload) => {
      const preload = writePreload(job, childPreload);
      const env = environmentOf(setUp?.env ?? launchEnvironment(options), request, job.isShared);
      // What the variable loads would come before the command line's. Only Yarn's file must, as it replaces `fs`.
      const others = withoutPnp(env['NODE_OPTIONS']);
      if (others)
        Object.assign(env, withPnp(withPreload({ NODE_OPTIONS: others }, preload), pnpFolderOf(cwd)));
      return {
        args: [
          '--require',
          preload,
          ...args.nodeOptions,
          ...updating,
          ...args.sharing,
          ...(sharedPaths ?? [job.path]),
        ],
        env,
      };
    },
    cwd,
    ipc: false,
    rules: request.rules,
    provide: (path) => probed?.provide(path),
  });

  let overdue = false;
  const close = (): void => child.close();
  const timer = args.fileTimeoutMs && setTimeout(() => ((overdue = true), close()), args.fileTimeoutMs);
  signal.addEventListener('abort', close);
  if (signal.aborted) close();
  let ending: Ending = await child.watch(collector, request, () => Promise.resolve());
  signal.removeEventListener('abort', close);
  clearTimeout(timer);
  close();
  if (overdue && ending.kind === 'crashed')
    ending = { ...ending, detail: `The file outlasted its --test-timeout of ${args.fileTimeoutMs} ms.` };

  return withExitCode(factsOf(ending), child.owned.child.exitCode);
}

export function jobOf(root: string, request: RunRequest): NodeTestJob {
  const { file, variant, plain } = request;
  const path = join(root, file.file);
  return {
    path,
    variant: variant.map((replaced) => [join(root, replaced.file), replaced.text]),
    ...choiceOf(request),
    isShared: false,
    script: !plain && assertsByItself(path) ? file.file : undefined,
  };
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

/** It holds the job, so that a thread for module hooks gets it too and the tests see no variable of ours. */
function writePreload(job: NodeTestJob, childPreload: string): string {
  const preload = join(dirname(childPreload), 'job.cjs');
  const [runtime, ...given] = [entryPath('node-test-preload.cjs'), job, childPreload].map((value) =>
    JSON.stringify(value),
  );
  writeFileSync(preload, `require(${runtime}).start(${given.join(', ')}, __filename);\n`);
  return preload;
}

export function launchEnvironment({ root, workspace, env, launch }: SessionOptions): Record<string, string> {
  return scriptEnvironment(join(root, workspace.name), env, launch.env);
}

export function environmentOf(
  given: NodeJS.ProcessEnv,
  request: RunRequest,
  isShared: boolean,
): NodeJS.ProcessEnv {
  return {
    ...given,
    ...(!isShared && { NODE_TEST_CONTEXT: 'child-v8' }),
    ...(NODE_MAJOR >= 24 && { NODE_TEST_WORKER_ID: '1' }),
    // Unless it is set, Node copies this one from the parent.
    NODE_V8_COVERAGE: '',
    ...(request.variant.length > 0 && { TSX_DISABLE_CACHE: '1', NODE_DISABLE_COMPILE_CACHE: '1' }),
  };
}

/** To Node, any exit code but 0 fails the file. */
function withExitCode(facts: RunFacts, code: number | null): RunFacts {
  const explained = facts.errors.length > 0 || facts.tests.some(({ errors }) => errors.length > 0);
  if (!code || explained || facts.ending.kind !== 'finished') return facts;
  const phase = facts.tests.length > 0 ? 'unhandled' : 'load';
  return { ...facts, errors: [madeUp('unknown', phase, `The test process exited with code ${code}.`)] };
}
