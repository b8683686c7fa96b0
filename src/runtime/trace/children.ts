// Records the programs that a test starts, and makes those that are Node report what they read.
import type { ChildProcess } from 'node:child_process';
import { syncBuiltinESMExports } from 'node:module';
import threads from 'node:worker_threads';
import type { Observation } from '../../model/inputs.ts';
import { isStartingOwnProcess } from '../../process/own-start.ts';
import { callers } from '../callers.ts';
import { folderOf, takesPreload, type ChildStart } from './child-preload.ts';
import { intercept, isRecord } from '../intercept.ts';
import { pathOf } from '../../project/paths.ts';
import { startsCompiler } from './loaders.ts';
import { pairsOf, variablesOfPairs, withPreload } from './preload-option.ts';
import { cloneable } from './variables.ts';

const LOADER_DEPTH = 16;

export interface ChildObserver {
  /** The file that a child of Node must load first in order to report what it reads. */
  preload(): string;
  /** Whether the run under way has a variant, which a child must load too. */
  hasVariant?(): boolean;
  started(command: Extract<Observation, { kind: 'command' }>): void;
  /** A process that leads a group of its own, and so would outlive this one's. */
  detached?(pid: number): void;
  /** Matches the files of a module loader, whose compiler works on what the loader has read. */
  loaderFiles?: RegExp;
}

/** Makes every Node process and worker thread that this thread starts load the observer's preload. */
export function traceChildren(observer: ChildObserver): void {
  // Not imported, since Bun's preload holds this file and would load the module in every run.
  const childProcess = process.getBuiltinModule('node:child_process');
  /** Reports a start, and gives whether the child is to load the preload. */
  const announce = (start: ChildStart): boolean => {
    const traced = takesPreload(start, observer.hasVariant?.() ?? false);
    observer.started({
      kind: 'command',
      words: start.words,
      folder: start.folder,
      ...(!traced && { untraced: true }),
    });
    return traced;
  };

  const byLoader = (): boolean =>
    !!observer.loaderFiles && startsCompiler(callers(LOADER_DEPTH), observer.loaderFiles);

  // `spawn`, `exec`, `execFile` and `fork` all end here.
  intercept(childProcess.ChildProcess.prototype, 'spawn', (args, call, self) => {
    const options = args[0] as {
      file?: string;
      args?: unknown[];
      cwd?: unknown;
      envPairs?: string[];
      detached?: boolean;
    };
    if (isStartingOwnProcess() || byLoader()) return call(args);
    const { file = '', envPairs: variables = [] } = options;
    const envPairs = pairsOf(withPreload(variablesOfPairs(variables), observer.preload()));
    // The first argument is the program's name for itself, which `argv0` can change. Node turns
    // an argument of any other type into a string.
    const words = [file, ...(options.args ?? []).slice(1).map(String)];
    const result = call(
      announce({ words, folder: folderOf(options.cwd), variables }) ? [{ ...options, envPairs }] : args,
    );
    const { pid } = self as ChildProcess;
    if (options.detached && pid !== undefined) observer.detached?.(pid);
    return result;
  });

  for (const name of ['spawnSync', 'execSync', 'execFileSync']) {
    intercept(childProcess, name, (args, call) => {
      const at =
        name !== 'execSync' && (Array.isArray(args[1]) || args[1] === undefined || args[1] === null) ? 2 : 1;
      const options = args[at] ?? {};
      // Node refuses options that are no object.
      if (isStartingOwnProcess() || !isRecord(options)) return call(args);
      const given = [args[0], ...(at === 2 ? ((args[1] ?? []) as unknown[]) : [])].map(String);
      const env = variablesOf(options['env']);
      const start = {
        words: options['shell'] ? [given.join(' ')] : given,
        folder: folderOf(options['cwd']),
        variables: pairsOf(env),
      };
      if (!announce(start)) return call(args);
      const traced = { ...options, env: withPreload(env, observer.preload()) };
      return call(at === 2 ? [args[0], args[1] ?? [], traced] : [args[0], traced]);
    });
  }

  threads.Worker = new Proxy(threads.Worker, {
    construct(target, [entry, options]: [unknown, Record<string, unknown>?], newTarget): object {
      const start = (given: unknown): object =>
        Reflect.construct(target, [entry, given], newTarget) as object;
      if (byLoader()) return start(options);
      observer.started({
        kind: 'command',
        words: ['node', (options?.['eval'] ? undefined : pathOf(entry)) ?? ''],
      });
      const plain = {
        ...options,
        ...(options && 'workerData' in options && { workerData: cloneable(options['workerData']) }),
      };
      // A thread is always Node, and its preload takes the option out again before its code runs.
      if (options?.['env'] !== threads.SHARE_ENV) {
        return start({ ...plain, env: withPreload(variablesOf(options?.['env']), observer.preload()) });
      }
      const startWith = (execArgv: unknown): object =>
        start({ ...plain, execArgv: ['--require', observer.preload(), ...(execArgv as string[])] });
      try {
        return startWith(options['execArgv'] ?? process.execArgv);
      } catch (error) {
        // A thread inherits the options that hold for the whole process, but may not be given them.
        if (options['execArgv'] || (error as NodeJS.ErrnoException).code !== 'ERR_WORKER_INVALID_EXEC_ARGV')
          throw error;
        return startWith([]);
      }
    },
  });
  syncBuiltinESMExports();
}

/** The variables that an `env` option stands for. Node takes its inherited members too. */
function variablesOf(option: unknown): Record<string, string> {
  const given = isRecord(option) ? option : process.env;
  const variables: Record<string, string> = {};
  for (const name in given) {
    const value = given[name] as string | undefined;
    if (value !== undefined) variables[name] = String(value);
  }
  return variables;
}
