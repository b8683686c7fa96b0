import childProcess, { ChildProcess } from 'node:child_process';
import { syncBuiltinESMExports } from 'node:module';
import threads from 'node:worker_threads';
import { isStartingOwnProcess } from '../process/own-start.ts';
import { callers } from './callers.ts';
import { intercept, isRecord } from './intercept.ts';
import { pathOf } from './paths.ts';

const LOADER_DEPTH = 16;
const COMPILER = /^node:|[\\/]node_modules[\\/]esbuild[\\/]/;

export interface ChildObserver {
  /** The file that a child of Node must load first in order to report what it reads. */
  preload(): string;
  started(command: string[]): void;
  /** A process that leads a group of its own, and so would outlive this one's. */
  detached?(pid: number): void;
  /** Matches the files of a module loader, whose compiler works on what the loader has read. */
  loaderFiles?: RegExp;
}

/** The Node option that loads a file first. */
export function preloadOption(file: string): string {
  return `--require ${JSON.stringify(file)}`;
}

/** Lets the program see `NODE_OPTIONS` as it was before a preload was put in front. */
export function hidePreload(file: string): void {
  const [option, given] = [preloadOption(file), process.env['NODE_OPTIONS']];
  if (given === option) delete process.env['NODE_OPTIONS'];
  else if (given?.includes(option)) process.env['NODE_OPTIONS'] = given.replace(`${option} `, '');
}

/** Makes every Node process and worker thread that this thread starts load the observer's preload. */
export function traceChildren(observer: ChildObserver): void {
  const nodeOptions = (given: unknown): string =>
    [preloadOption(observer.preload()), ...(typeof given === 'string' ? [given] : [])].join(' ');
  const withPreload = (options: Record<string, unknown> = {}): Record<string, unknown> => {
    const env = isRecord(options['env']) ? options['env'] : process.env;
    return { ...options, env: { ...env, NODE_OPTIONS: nodeOptions(env['NODE_OPTIONS']) } };
  };

  const byLoader = (): boolean => {
    const { loaderFiles } = observer;
    if (!loaderFiles) return false;
    // Further out, the loader is also on the stack of every module that it evaluates.
    const caller = callers(LOADER_DEPTH).find((file) => !COMPILER.test(file));
    return loaderFiles.test(caller ?? '');
  };

  // `spawn`, `exec`, `execFile` and `fork` all end here.
  intercept(ChildProcess.prototype, 'spawn', (args, call, self) => {
    const options = args[0] as { args?: string[]; envPairs?: string[]; detached?: boolean };
    if (isStartingOwnProcess() || byLoader()) return call(args);
    const prefix = 'NODE_OPTIONS=';
    const given = options.envPairs?.find((pair) => pair.startsWith(prefix));
    const others = options.envPairs?.filter((pair) => pair !== given) ?? [];
    observer.started(options.args ?? []);
    const result = call([
      { ...options, envPairs: [...others, prefix + nodeOptions(given?.slice(prefix.length))] },
    ]);
    const { pid } = self as ChildProcess;
    if (options.detached && pid !== undefined) observer.detached?.(pid);
    return result;
  });

  for (const name of ['spawnSync', 'execSync', 'execFileSync']) {
    intercept(childProcess, name, ([command, ...rest], call) => {
      if (isStartingOwnProcess()) return call([command, ...rest]);
      const words: unknown[] | undefined = Array.isArray(rest[0]) ? rest[0] : undefined;
      const options = rest.find((value) => isRecord(value) && !Array.isArray(value));
      observer.started([command, ...(words ?? [])].map(String));
      return call([command, ...(words ? [words] : []), withPreload(isRecord(options) ? options : undefined)]);
    });
  }

  threads.Worker = new Proxy(threads.Worker, {
    construct(target, [entry, options]: [unknown, Record<string, unknown>?], newTarget): object {
      if (byLoader()) return Reflect.construct(target, [entry, options], newTarget) as object;
      observer.started(['node', (options?.['eval'] ? undefined : pathOf(entry)) ?? '']);
      const traced =
        options?.['env'] === threads.SHARE_ENV
          ? {
              ...options,
              execArgv: ['--require', observer.preload(), ...((options['execArgv'] ?? []) as string[])],
            }
          : withPreload(options);
      return Reflect.construct(target, [entry, traced], newTarget) as object;
    },
  });
  syncBuiltinESMExports();
}
