import fs from 'node:fs';
import { syncBuiltinESMExports } from 'node:module';
import { intercept } from './intercept.ts';
import { isInstalled, pathOf } from './paths.ts';

export interface FileObserver {
  read(path: string): void;
  absent(path: string): void;
  /** Node's own loader is reading a project module. The text returned, if any, is loaded in its place. */
  load(path: string): string | undefined;
  /** Something in an installed package was read. */
  installed?(): void;
}

const READS = ['readFile', 'open', 'readdir', 'opendir', 'copyFile', 'cp', 'createReadStream', 'openAsBlob'];
const LOOKUPS = ['exists', 'stat', 'lstat', 'access'];

// Taken before any test can replace them.
const exists = fs.existsSync;
const NativeError = Error;

/**
 * Reports each path outside installed packages that this thread reads, or looks for in vain.
 * Both of Node's loaders read through `fs`, so this also sees `require` and `import` on every
 * supported version, without the thread that module hooks need on Node 20. A canary checks that.
 */
export function traceFiles(observer: FileObserver): void {
  let nested = false;
  const watch = (owner: object, method: string, reads: boolean): void =>
    intercept(owner, method, (args, call) => {
      const path = nested ? undefined : pathOf(args[0]);
      if (path === undefined) return call(args);
      if (isInstalled(path)) {
        if (reads) observer.installed?.();
      } else if (!exists(path)) {
        observer.absent(path);
      } else if (method.startsWith('readFile') && calledByLoader()) {
        const text = observer.load(path);
        if (text !== undefined) return asRead(text, args[1], owner === fs.promises);
      } else if (reads) {
        observer.read(path);
      }
      // `readFileSync` calls `openSync`, which is no second read. `cpSync` calls the user's filter.
      nested = method === 'readFileSync';
      try {
        return call(args);
      } finally {
        nested = false;
      }
    });

  for (const name of [...READS, ...LOOKUPS]) {
    watch(fs, name, READS.includes(name));
    watch(fs, `${name}Sync`, READS.includes(name));
    watch(fs.promises, name, READS.includes(name));
  }
  syncBuiltinESMExports();
}

function asRead(text: string, encoding: unknown, promised: boolean): unknown {
  const content = encoding === undefined ? Buffer.from(text) : text;
  return promised ? Promise.resolve(content) : content;
}

function calledByLoader(): boolean {
  // oxlint-disable-next-line typescript/unbound-method -- it is only put back
  const { prepareStackTrace, stackTraceLimit } = NativeError;
  const holder: { stack?: NodeJS.CallSite[] } = {};
  NativeError.prepareStackTrace = (_, sites) => sites;
  NativeError.stackTraceLimit = 4;
  NativeError.captureStackTrace(holder);
  const files = holder.stack?.map((site) => site.getFileName()) ?? [];
  Object.assign(NativeError, { prepareStackTrace, stackTraceLimit });
  return files.find((file) => file !== files[0])?.startsWith('node:internal/modules/') ?? false;
}
