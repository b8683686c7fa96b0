// Intercepts the functions of `fs` to record which files a run uses.
import fs from 'node:fs';
import { syncBuiltinESMExports } from 'node:module';
import { isScript } from '../../model/endings.ts';
import { isInstalled, pathOf } from '../../project/paths.ts';
import { callAndReport, type Form, type OnEnd } from './call-endings.ts';
import { callers } from '../callers.ts';
import { EFFECTS, LOOKS, looks, reads, type Effect } from './file-effects.ts';
import type { FileLog } from './file-log.ts';
import { intercept, isRecord, type Interceptor } from '../intercept.ts';
import { areFilesReplaced, withRealFiles } from '../real-files.ts';
import { watchMembers } from './status-members.ts';
import { traceLookups } from './lookups.ts';

export interface FileTracing {
  /** The log in which to record what happens now. Without a log, nothing is recorded. */
  log(): FileLog | undefined;
  /** Node's own loader is reading a project module. The text returned, if any, is loaded in its place. */
  load(path: string, log: FileLog): string | undefined;
  /**
   * Whether a file belongs to a tool that finds and caches modules. Its looks among the installed
   * packages are no inputs, and neither are the times and modes that it asks for.
   */
  isTool(file: string): boolean;
  /** Matches the files of the runner's own packages. */
  runnerFiles?: RegExp;
  /** Matches the files of a package that reads scripts in the loader's place. */
  loaderFiles?: RegExp;
  /** Whether the call under way is one that the runner makes for itself, which is then no input. */
  isRunnersOwn?: (path: string) => boolean;
}

const CALLER_DEPTH = 16;
const MANIFEST = /[\\/]package\.json$/;
/** Beside the runner, these read a manifest only for their own settings. For any other reader, all of it counts. */
const COMPILERS = /[\\/]node_modules[\\/](?:@babel[\\/]core|gensync|browserslist|typescript)[\\/]/;
/** Node's loaders, and the parts of `fs` that are built on other parts, such as `cp`. */
const NODES_OWN = /^node:(?:fs$|internal\/(?:fs|modules)\/)/;
/** Matches the files that only pass a call on, and so are not its real caller. */
const GO_BETWEEN = /^node:|[\\/]node_modules[\\/]graceful-fs[\\/]/;

/**
 * Records what this thread reads, lists, looks for and writes.
 * Both of Node's loaders read through `fs`, so this also sees `require` and `import` on every
 * supported version, without the thread that module hooks need on Node 20. A canary checks that.
 */
export function traceFiles(tracing: FileTracing): void {
  const tracer = new FileTracer(tracing);
  for (const realpath of [fs.realpath, fs.realpathSync])
    intercept(realpath, 'native', tracer.watching('realpath', 'sync'));
  for (const name of Object.keys(EFFECTS)) {
    intercept(fs, name, tracer.watching(name, 'callback'));
    intercept(fs, `${name}Sync`, tracer.watching(name, 'sync'));
    intercept(fs.promises, name, tracer.watching(name, 'promise'));
  }
  intercept(fs, 'fstat', (args, call) => tracer.statusOfOpenFile(args[0], 'callback', args, call));
  intercept(fs, 'fstatSync', (args, call) => tracer.statusOfOpenFile(args[0], 'sync', args, call));
  for (const name of ['fchmod', 'fchown', 'futimes']) {
    for (const method of [name, `${name}Sync`])
      intercept(fs, method, (args, call) => (tracer.alterOpenFile(args[0]), call(args)));
  }
  intercept(process, 'loadEnvFile', (args, call) => (tracer.record(reads, args[0] ?? '.env'), call(args)));
  intercept(process, 'dlopen', (args, call) => (tracer.record(reads, args[1]), call(args)));
  intercept(process, 'chdir', (args, call) => (tracer.record(looks, args[0]), call(args)));
  traceLookups((observation) => tracing.log()?.observe(observation));
  syncBuiltinESMExports();
}

class FileTracer {
  readonly #tracing: FileTracing;
  /** The path that each descriptor was last opened with. */
  readonly #opened = new Map<unknown, string>();
  #handlesWatched = false;
  /** Recording reads files too, and `readFileSync` calls `openSync`. */
  #busy = false;

  constructor(tracing: FileTracing) {
    this.#tracing = tracing;
  }

  /** The interceptor for one form of a function in `EFFECTS`. */
  watching(name: string, form: Form): Interceptor {
    return (args, call) => {
      const log = this.#log();
      const path = log && pathOf(name === 'glob' ? '.' : args[0]);
      if (!log || path === undefined) return call(args);
      const replaced = areFilesReplaced();
      const { text, onEnd } = this.#recording(() => this.#before(name, log, path, args, replaced));
      if (text !== undefined) return asRead(text, args[1], form);
      if (onEnd) return callAndReport(form, args, call, onEnd);
      this.#busy = name === 'readFile' && form === 'sync';
      try {
        return call(args);
      } finally {
        this.#busy = false;
      }
    };
  }

  /** Records a call of a function outside `fs` that takes a path. */
  record(effect: Effect, given: unknown): void {
    const [log, path] = [this.#log(), pathOf(given)];
    if (log && path !== undefined)
      this.#recording(() => this.#tracing.isRunnersOwn?.(path) || effect(log, path, []));
  }

  statusOfOpenFile(
    descriptor: unknown,
    form: Form,
    args: unknown[],
    call: (args: unknown[]) => unknown,
  ): unknown {
    const [log, path] = [this.#log(), this.#opened.get(descriptor)];
    const onEnd = log && path !== undefined && this.#recording(() => this.#watchStatus(log, path));
    return onEnd ? callAndReport(form, args, call, onEnd) : call(args);
  }

  alterOpenFile(descriptor: unknown): void {
    this.record((log, path) => log.alter(path), this.#opened.get(descriptor));
  }

  /** Records a call that is about to be made. Gives the text to answer it with, or what must know how it ends. */
  #before(
    name: string,
    log: FileLog,
    path: string,
    args: unknown[],
    replaced: boolean,
  ): { text?: string; onEnd?: OnEnd } {
    const tracing = this.#tracing;
    if (name === 'readFile' && !isInstalled(path) && isLoading(path, tracing.loaderFiles))
      return { text: tracing.load(path, log) };
    if (
      (name in LOOKS && isInstalled(path) && this.#callerUnlessTool() === undefined) ||
      tracing.isRunnersOwn?.(path)
    )
      return {};
    if (name === 'readFile' && this.#readsAsManifest(path)) {
      log.readManifest(path);
      return {};
    }
    // A tool asks for a manifest's status only to learn whether it is there.
    if (
      (name === 'stat' || name === 'lstat') &&
      MANIFEST.test(path) &&
      this.#callerUnlessTool() === undefined
    ) {
      log.look('entry', path);
      return {};
    }
    const settles = EFFECTS[name]?.(log, path, args) ?? [];
    if (name === 'stat' || name === 'lstat') return { onEnd: this.#watchStatus(log, path) };
    if (settles.length === 0 && name !== 'open') return {};
    const onEnd: OnEnd = (failed, value) => {
      if (name === 'open' && !failed) this.#rememberOpen(value, path);
      // A write that a file system in memory has taken leaves the disk as it was.
      const outcome = failed ? 'failed' : replaced ? 'unsure' : 'done';
      this.#recording(() => settles.forEach((settle) => settle(outcome)));
    };
    return { onEnd };
  }

  #readsAsManifest(path: string): boolean {
    if (!MANIFEST.test(path) || isInstalled(path)) return false;
    const caller = callers(CALLER_DEPTH).find((file) => !GO_BETWEEN.test(file)) ?? '';
    return COMPILERS.test(caller) || !!this.#tracing.runnerFiles?.test(caller);
  }

  #watchStatus(log: FileLog, path: string): OnEnd | undefined {
    const caller = this.#callerUnlessTool();
    const status = caller === undefined ? undefined : log.status(path);
    if (!status) return undefined;
    // Packages that walk folders copy each whole status, and a folder's times move with every file beside the wanted ones.
    const onlyMode = status.isFolder && isInstalled(caller ?? '');
    return (_, value) => {
      // The inode differs for a link's own status, a descriptor that was used again, and a file in memory.
      if (isRecord(value) && Number(value['ino']) === Number(status.inode))
        watchMembers(value, (member) => (member === 'mode' || !onlyMode) && status.look(member));
    };
  }

  /** `opened` is a descriptor or a file handle. Node exports no class of handles, so the first one shows it. */
  #rememberOpen(opened: unknown, path: string): void {
    this.#opened.set(descriptorOf(opened), path);
    if (!isRecord(opened) || this.#handlesWatched) return;
    this.#handlesWatched = true;
    const handles = Object.getPrototypeOf(opened) as object;
    intercept(handles, 'stat', (args, call, self) =>
      this.statusOfOpenFile(descriptorOf(self), 'promise', args, call),
    );
    for (const name of ['chmod', 'chown', 'utimes'])
      intercept(handles, name, (args, call, self) => (this.alterOpenFile(descriptorOf(self)), call(args)));
  }

  /** The file that makes the call under way. Undefined if that file is Node's own or a tool's. */
  #callerUnlessTool(): string | undefined {
    const files = callers(CALLER_DEPTH);
    const caller = files.find((file) => !GO_BETWEEN.test(file)) ?? '';
    return NODES_OWN.test(files[0] ?? '') || this.#tracing.isTool(caller) ? undefined : caller;
  }

  #log(): FileLog | undefined {
    return this.#busy ? undefined : this.#tracing.log();
  }

  #recording<T>(work: () => T): T {
    const wasBusy = this.#busy;
    this.#busy = true;
    try {
      return withRealFiles(work);
    } finally {
      this.#busy = wasBusy;
    }
  }
}

function descriptorOf(opened: unknown): unknown {
  return isRecord(opened) ? opened['fd'] : opened;
}

function isLoading(path: string, loaderFiles: RegExp | undefined): boolean {
  const [caller = ''] = callers(CALLER_DEPTH);
  return caller.startsWith('node:internal/modules/') || (isScript(path) && !!loaderFiles?.test(caller));
}

function asRead(text: string, encoding: unknown, form: Form): unknown {
  const content = encoding === undefined ? Buffer.from(text) : text;
  return form === 'promise' ? Promise.resolve(content) : content;
}
