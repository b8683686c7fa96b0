// Puts the guard in front of every way to start a process or a thread.
import childProcess, { ChildProcess } from 'node:child_process';
import { resolve } from 'node:path';
import threads from 'node:worker_threads';
import { intercept, isRecord } from '../intercept.ts';
import { withRealFiles } from '../real-files.ts';
import { pairsOf, variablesOfPairs, withPreload } from '../trace/preload-option.ts';
import { cwd } from './disk.ts';
import { optionIn, pathIn } from './fs-functions.ts';
import type { Guard } from './guard.ts';
import type { Start } from './program-key.ts';
import { allow, end } from './program-start.ts';

export function guardPrograms(guard: Guard): void {
  // `spawn`, `exec`, `execFile` and `fork` all end here.
  intercept(ChildProcess.prototype, 'spawn', (args, call, self) => {
    const options = args[0] as { file: string; args?: string[]; envPairs?: string[]; stdio?: unknown };
    const env = options.envPairs ? variablesOfPairs(options.envPairs) : process.env;
    const start = { file: options.file, args: options.args?.slice(1) ?? [], cwd: folderIn(options), env };
    const allowed = allow(guard, start, options.stdio);
    if (!allowed) return call(args);
    const { run, id, other } = allowed;
    const child = self as ChildProcess;
    const envPairs = pairsOf(allowed.env);
    const ended = (): void => end(allowed);
    try {
      return call([{ ...options, envPairs }]);
    } finally {
      const { pid } = child;
      if (pid === undefined) ended();
      else {
        withRealFiles(() => run.note({ kind: 'process', pid }));
        other?.guardInputOf(child, id);
        child.prependOnceListener('exit', ended);
      }
    }
  });

  for (const name of ['spawnSync', 'execSync', 'execFileSync']) {
    intercept(childProcess, name, ([command, ...rest], call) => {
      const words = Array.isArray(rest[0]) ? rest[0].map(String) : undefined;
      const options = (rest.find((value) => isRecord(value) && !Array.isArray(value)) ?? {}) as Start['env'];
      const shell = options['shell'] || name === 'execSync';
      const env = isRecord(options['env']) ? options['env'] : process.env;
      const line = [String(command), ...(words ?? [])];
      const [file = '', ...args] = shell
        ? [typeof shell === 'string' ? shell : 'sh', '-c', line.join(' ')]
        : line;
      const start = { file, args, cwd: folderIn(options), env };
      const allowed = allow(guard, start, options['stdio'], pathIn(options['input']) ?? '');
      if (!allowed) return call([command, ...rest]);
      try {
        return call([command, ...(words ? [words] : []), { ...options, env: allowed.env }]);
      } finally {
        end(allowed);
      }
    });
  }

  intercept(process, 'execve', ([file, args, env], call) => {
    const words = Array.isArray(args) ? args.slice(1).map(String) : [];
    const start = { file: String(file), args: words, cwd: cwd(), env: isRecord(env) ? env : process.env };
    return call([file, args, allow(guard, start, undefined, '')?.env ?? env]);
  });

  threads.Worker = new Proxy(threads.Worker, {
    construct(target, [entry, options]: [unknown, Record<string, unknown>?], newTarget): object {
      const guarded = guard.judge(() => !guard.isCompiling()) ? threadOptions(guard, options ?? {}) : options;
      return Reflect.construct(target, [entry, guarded], newTarget) as object;
    },
  });
}

function threadOptions(guard: Guard, options: Record<string, unknown>): Record<string, unknown> {
  if (options['env'] !== threads.SHARE_ENV)
    return {
      ...options,
      env: withPreload(isRecord(options['env']) ? options['env'] : process.env, guard.preload),
    };
  const execArgv = (options['execArgv'] ?? []) as string[];
  return { ...options, execArgv: ['--require', guard.preload, ...execArgv] };
}

function folderIn(options: object): string {
  return resolve(cwd(), pathIn(optionIn(options, 'cwd')) ?? '');
}
