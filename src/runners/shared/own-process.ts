// Makes one run in a process of its own, which gets its job through a preload.
import { writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { choiceOf } from '../../model/choice.ts';
import type { Ending, RunFacts } from '../../model/facts.ts';
import { pnpFolderOf, withoutPnp, withPnp } from '../../project/plug-and-play.ts';
import { madeUp } from '../../runtime/errors.ts';
import type { FileJob } from '../../runtime/job.ts';
import { withPreload } from '../../runtime/trace/preload-option.ts';
import type { RunRequest, SessionOptions } from '../contract.ts';
import { Collector, type CollectedFacts } from './collector.ts';
import type { ProbedModules } from './probed-modules.ts';
import { TestProcess, type TestProcessOptions } from './test-process.ts';
import { textsByPath } from './variant-paths.ts';

export function fileJobOf(root: string, request: RunRequest): FileJob {
  return {
    path: join(root, request.file.file),
    variant: textsByPath(root, request.variant),
    ...choiceOf(request),
    isShared: false,
  };
}

/** The variables that keep a run's text out of the caches and the coverage of Node and tsx. */
export function withoutNodeCaches(env: NodeJS.ProcessEnv, { variant }: RunRequest): NodeJS.ProcessEnv {
  return {
    ...env,
    // Unless it is set, Node copies this one from the parent.
    NODE_V8_COVERAGE: '',
    ...(variant.length > 0 && { TSX_DISABLE_CACHE: '1', NODE_DISABLE_COMPILE_CACHE: '1' }),
  };
}

/**
 * Writes a file that calls `start` of the built file `runtime`. It holds the job, so that a thread for module hooks gets
 * that too and the tests see no variable of ours.
 */
export function writeJobPreload(runtime: string, job: FileJob, childPreload: string): string {
  const preload = join(dirname(childPreload), 'job.cjs');
  const [path, ...given] = [runtime, job, childPreload].map((value) => JSON.stringify(value));
  writeFileSync(preload, `require(${path}).start(${given.join(', ')}, __filename);\n`);
  return preload;
}

/** Node's arguments and variables, with a file that loads before any other. */
export function nodeCommandWith(
  preload: string,
  args: string[],
  env: NodeJS.ProcessEnv,
  cwd: string,
): { args: string[]; env: NodeJS.ProcessEnv } {
  // What the variable loads would come before the command line's. Only Yarn's file must, as it replaces `fs`.
  const others = withoutPnp(env['NODE_OPTIONS']);
  const inFront = others ? withPnp(withPreload({ NODE_OPTIONS: others }, preload), pnpFolderOf(cwd)) : {};
  return { args: ['--require', preload, ...args], env: { ...env, ...inFront } };
}

/** Follows a process that begins its run without being asked, and ends it afterwards or when `signal` aborts. */
export async function watchToEnd(
  child: TestProcess,
  collector: Collector,
  request: RunRequest,
  signal: AbortSignal,
): Promise<Ending> {
  const close = (): void => child.close();
  signal.addEventListener('abort', close);
  if (signal.aborted) close();
  const ending = await child.watch(collector, request, () => Promise.resolve());
  signal.removeEventListener('abort', close);
  close();
  return ending;
}

/** Starts a process for the run, and gives its facts once it has ended. */
export async function runInOwnProcess(
  {
    options: { root, workspace },
    setupFiles,
    probed,
  }: { options: SessionOptions; setupFiles: readonly string[]; probed?: ProbedModules },
  start: Pick<TestProcessOptions, 'command' | 'program'>,
  request: RunRequest,
  signal: AbortSignal,
): Promise<{ facts: CollectedFacts; child: TestProcess }> {
  const cwd = join(root, workspace.name);
  const provide = (path: string): void => probed?.provide(path);
  const child = new TestProcess({ ...start, cwd, ipc: false, rules: request.rules, provide });
  const collector = new Collector(root);
  const ending = await watchToEnd(child, collector, request, signal);
  const facts = collector.facts(request.file, ending, { setupFiles: [...setupFiles], runInProcess: 1 });
  return { facts, child };
}

/** Any exit code but 0 fails the plain command, so one that no failure explains is an error of the file. */
export function withExitCode<Facts extends RunFacts>(facts: Facts, { owned }: TestProcess): Facts {
  const code = owned.child.exitCode;
  const explained = facts.errors.length > 0 || facts.tests.some(({ errors }) => errors.length > 0);
  if (!code || explained || facts.ending.kind !== 'finished') return facts;
  const phase = facts.tests.length > 0 ? 'unhandled' : 'load';
  return { ...facts, errors: [madeUp('unknown', phase, `The test process exited with code ${code}.`)] };
}
