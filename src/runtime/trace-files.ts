import fs from 'node:fs';
import Module, { syncBuiltinESMExports } from 'node:module';
import { dirname, isAbsolute, resolve, sep } from 'node:path';
import { isInstalled } from '../project/paths.ts';
import { callers } from './callers.ts';
import type { FileLog } from './file-log.ts';
import { intercept, isRecord, type Interceptor } from './intercept.ts';
import { pathOf } from './paths.ts';
import { withRealFiles } from './real-files.ts';

export interface FileTracing {
  /** Where to record what happens now. Nothing is recorded without one. */
  log(): FileLog | undefined;
  /** Node's own loader is reading a project module. The text returned, if any, is loaded in its place. */
  load(path: string, log: FileLog): string | undefined;
  /** Matches the files of a package that reads scripts in the loader's place. */
  loaderFiles?: RegExp;
  /** Whether the call under way is one that the runner makes for itself, which is then no input. */
  isRunnersOwn?: (path: string) => boolean;
}

type Effect = (log: FileLog, path: string, args: unknown[]) => void;

const reads: Effect = (log, path) => log.read(path);
const writes: Effect = (log, path) => log.wrote(path);
const looks: Effect = (log, path) => log.look('entry', path);
const measures: Effect = (log, path) => log.look('size', path);
const lists: Effect = (log, path, [, options]) =>
  log.list(path, isRecord(options) && options['recursive'] === true);
const makesSecond: Effect = (log, _, [, target]) => log.wrote(pathOf(target));
const copies: Effect = (log, path, args) => {
  log.readAll(path);
  makesSecond(log, path, args);
};
const alters: Effect = (log) => log.observe({ kind: 'trace' });
const opens: Effect = (log, path, [, given]) => {
  const flags = isRecord(given) ? given['flags'] : given;
  if (typeof flags === 'string' ? flags.includes('+') : typeof flags === 'number' && flags !== 0)
    alters(log, path, []);
  if (typeof flags === 'string' && flags.startsWith('w')) log.wrote(path);
  else if (typeof flags !== 'string' || !/^as?x?$/.test(flags)) log.read(path);
  else log.append(path);
};

const EFFECTS: Record<string, Effect> = {
  readFile: reads,
  createReadStream: reads,
  openAsBlob: reads,
  open: opens,
  readdir: lists,
  opendir: lists,
  exists: looks,
  access: looks,
  readlink: looks,
  realpath: looks,
  stat: measures,
  lstat: measures,
  copyFile: copies,
  cp: copies,
  rename: (log, path, args) => {
    copies(log, path, args);
    log.wrote(path);
  },
  link: copies,
  // What is read through a link that the test made is its target.
  symlink: (log, path, args) => {
    log.readAll(resolve(dirname(pathOf(args[1]) ?? '.'), String(args[0])));
    makesSecond(log, path, args);
  },
  writeFile: (log, path, [, , options]) =>
    opens(log, path, [path, (isRecord(options) && options['flag']) || 'w']),
  appendFile: (log, path) => opens(log, path, [path, 'a']),
  truncate: alters,
  chmod: alters,
  utimes: alters,
  mkdir: (log, path) => log.make(path),
  mkdtemp: (log, path, [prefix]) => log.wroteTemporary(/[\\/]$/.test(String(prefix)) ? path + sep : path),
  rm: writes,
  rmdir: writes,
  unlink: writes,
  glob: (log, _, [, options]) => log.list(pathOf(isRecord(options) && options['cwd']) ?? process.cwd(), true),
};

/**
 * Records what this thread reads, lists, looks for and writes.
 * Both of Node's loaders read through `fs`, so this also sees `require` and `import` on every
 * supported version, without the thread that module hooks need on Node 20. A canary checks that.
 */
export function traceFiles(tracing: FileTracing): void {
  // Recording reads files too, and `readFileSync` calls `openSync`.
  let busy = false;
  const watching =
    (method: string, effect: Effect, promised = false): Interceptor =>
    (args, call) => {
      const log = busy ? undefined : tracing.log();
      const path = log && pathOf(method.startsWith('glob') ? '.' : args[0]);
      if (!log || path === undefined) return call(args);
      busy = true;
      try {
        const loading = effect === reads && !isInstalled(path) && isLoading(path, tracing.loaderFiles);
        const text = loading ? withRealFiles(() => tracing.load(path, log)) : undefined;
        if (text !== undefined) return asRead(text, args[1], promised);
        // A look at an installed package is no input, whoever takes it.
        const counts = !loading && !((effect === looks || effect === measures) && isInstalled(path));
        if (counts && !tracing.isRunnersOwn?.(path)) withRealFiles(() => effect(log, path, args));
        busy = method === 'readFileSync';
        return call(args);
      } finally {
        busy = false;
      }
    };

  intercept(fs.realpathSync, 'native', watching('realpath', looks));
  for (const [name, effect] of Object.entries(EFFECTS)) {
    intercept(fs, name, watching(name, effect));
    intercept(fs, `${name}Sync`, watching(`${name}Sync`, effect));
    intercept(fs.promises, name, watching(name, effect, true));
  }
  intercept(process, 'loadEnvFile', (args, call) =>
    watching('loadEnvFile', reads)([args[0] ?? '.env'], call, process),
  );
  intercept(process, 'dlopen', (args, call) => {
    watching('dlopen', reads)([args[1]], () => undefined, process);
    return call(args);
  });
  // A look-up that fails reads nothing. One of `import` comes here too, from a parent with only an id, for Node's hint.
  intercept(Module, '_resolveFilename', (args, call) => {
    const [specifier, parent] = args as [string, { filename?: string | null; id?: string } | null];
    const path = parent?.filename ?? parent?.id ?? '';
    if (isAbsolute(path) && !isInstalled(path)) tracing.log()?.observe({ kind: 'import', path, specifier });
    return call(args);
  });
  syncBuiltinESMExports();
}

function isLoading(path: string, loaderFiles: RegExp | undefined): boolean {
  const [caller = ''] = callers(7);
  return (
    caller.startsWith('node:internal/modules/') ||
    (/\.[cm]?[jt]sx?$/.test(path) && !!loaderFiles?.test(caller))
  );
}

function asRead(text: string, encoding: unknown, promised: boolean): unknown {
  const content = encoding === undefined ? Buffer.from(text) : text;
  return promised ? Promise.resolve(content) : content;
}
