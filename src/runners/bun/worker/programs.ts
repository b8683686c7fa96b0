// Guards and records the programs and threads that a test starts under Bun. `node:child_process` ends here too.
import type { ChildProcess } from 'node:child_process';
import { resolve } from 'node:path';
import { isScript } from '../../../model/endings.ts';
import { pathOf } from '../../../project/paths.ts';
import { bytesFrom, cwd, statusAt } from '../../../runtime/guard/disk.ts';
import { optionIn, pathIn } from '../../../runtime/guard/fs-functions.ts';
import type { Start } from '../../../runtime/guard/program-key.ts';
import { allow, end, type Allowed } from '../../../runtime/guard/program-start.ts';
import { intercept, isRecord, type Interceptor } from '../../../runtime/intercept.ts';
import { takesPreload } from '../../../runtime/trace/child-preload.ts';
import { pairsOf, withPreload } from '../../../runtime/trace/preload-option.ts';
import { builtIn, Bun, interceptNew, prototypeOf, type Members } from './bun.ts';
import { asWrite, pathNamedBy, type Watchers } from './effects.ts';

/** The members of `Bun` that change no file and start no program, or that this folder watches one by one. */
const KNOWN = new Set(
  `$ Archive ArrayBufferSink CSRF Cookie CookieMap CryptoHasher FFI FetchSession FileSystemRouter Glob Image JSON5
  JSONC JSONL MD4 MD5 ModuleGraph RedisClient S3Client SHA1 SHA224 SHA256 SHA384 SHA512 SHA512_256 SQL TOML Terminal
  Transpiler WebView XML YAML allocUnsafe argv color concatArrayBuffers connect deepEquals deepMatch deflateSync diff dns
  embeddedFiles enableANSIColors env escapeHTML fetch file fileURLToPath gc generateHeapSnapshot gunzipSync gzipSync
  hash indexOfLine inflateSync inspect isMainThread isStandaloneExecutable listen main markdown mmap nanoseconds
  password pathToFileURL peek plugin postgres randomUUIDv5 randomUUIDv7 readableStreamToArray
  readableStreamToArrayBuffer readableStreamToBlob readableStreamToBytes readableStreamToFormData readableStreamToJSON
  readableStreamToText redis resolve resolveSync revision s3 semver serve sha shrink sleep sleepSync sliceAnsi spawn
  spawnSync sql stderr stdin stdout stringWidth stripANSI udpSocket unsafe version which wrapAnsi write zstdCompress
  zstdCompressSync zstdDecompress zstdDecompressSync`.split(/\s+/),
);
const BUN_PROGRAM = /^bun(?:\.exe)?$/;
const EVALUATES = /^(?:-e|-p|--eval|--print)(?:=|$)/;

const { execPath } = process;
const { stringify } = JSON;

interface Started {
  start: Start;
  /** Absent in a plain run. */
  allowed?: Allowed;
}

export function watchPrograms(watchers: Watchers): void {
  for (const name of ['spawn', 'spawnSync'])
    intercept(Bun, name, (args, call) => spawn(watchers, args, call));
  watchShell(watchers);
  watchThreads(watchers);
  // Any other function, such as `Bun.build` or one of a later version, may do anything.
  for (const name of Object.keys(Bun).filter((one) => !KNOWN.has(one))) {
    const member = Bun[name];
    for (const inner of isRecord(member) ? Object.keys(member) : [])
      intercept(member as object, inner, asProgram(watchers, `Bun.${name}.${inner}`));
    intercept(Bun, name, asProgram(watchers, `Bun.${name}`));
  }
}

/** For a function whose effects cannot be seen. It counts as another program, with its arguments as the command. */
export function asProgram(watchers: Watchers, name: string): Interceptor {
  return (args, call) => {
    const words = args.map((value) => (typeof value === 'string' ? value : (stringify(value) ?? '')));
    const { allowed } = begin(watchers, { file: name, args: words, cwd: cwd(), env: process.env }, '');
    let result: unknown;
    try {
      return (result = call(args));
    } finally {
      endAfter(allowed, result);
    }
  };
}

/**
 * The macros that a script calls count as another program that runs the script, and so may use any source
 * file as it is on disk. The script's text is its input.
 */
export function macrosAsProgram(watchers: Watchers): (path: string, text: string) => void {
  return (path, text) => {
    const start = { file: 'macro', args: [path], cwd: cwd(), env: process.env };
    endAfter(begin(watchers, start, text).allowed, undefined);
  };
}

function spawn(watchers: Watchers, [first, second]: unknown[], call: (args: unknown[]) => unknown): unknown {
  const options = (Array.isArray(first) ? { ...(second as object), cmd: first } : first) as Members;
  if (!Array.isArray(optionIn(options, 'cmd'))) return call([first, second]);
  const [file = '', ...args] = (options['cmd'] as unknown[]).map(String);
  const stdio = (options['stdio'] ?? [options['stdin'], options['stdout'], options['stderr']]) as unknown[];
  for (const output of stdio.slice(1)) {
    const path = output instanceof Blob ? pathNamedBy(output) : undefined;
    if (path !== undefined) asWrite(watchers, path);
  }
  const env = isRecord(options['env']) ? options['env'] : startingVariables;
  const given = { file, args, cwd: resolve(cwd(), pathIn(options['cwd']) ?? ''), env };
  const { start, allowed } = begin(watchers, given, inputOf(watchers, stdio[0]), stdio);
  let child: unknown;
  try {
    return (child = call([{ ...options, cmd: [start.file, ...start.args], env: start.env }]));
  } finally {
    const [pid, exited] = [optionIn(child, 'pid'), optionIn(child, 'exited')];
    if (exited && typeof pid === 'number') {
      if (options['detached']) watchers.children.detached?.(pid);
      allowed?.run.note({ kind: 'process', pid });
      if (stdio[0] === 'pipe') allowed?.other?.guardInputOf(child as ChildProcess, allowed.id);
    }
    endAfter(allowed, exited);
  }
}

/** What Bun gives a child by default: the variables of its own start. */
let startingVariables: Members = {};

export function noteStartingVariables(): void {
  startingVariables = { ...process.env };
}

/** All that a program will read from its input. Nothing if that is not known at its start. */
function inputOf(watchers: Watchers, stdin: unknown): string | undefined {
  if (stdin === 'pipe') return undefined;
  if (!isRecord(stdin)) return '';
  const path = pathNamedBy(stdin instanceof Blob ? stdin : undefined);
  if (path !== undefined) watchers.log()?.read(path);
  return path === undefined ? (pathIn(stdin) ?? unlikeAnyOther('a stream')) : String(bytesFrom(path, 0));
}

/** Records a start, and throws if the guard refuses it. Gives the start with the preloads that the child can take. */
function begin(watchers: Watchers, given: Start, input: string | undefined, stdio?: unknown): Started {
  const { guard, children } = watchers;
  const env = { ...given.env };
  const words = [given.file, ...given.args];
  const isBun = runsScriptInBun(given);
  const start = { words, folder: given.cwd, variables: pairsOf(env) };
  const isTraced = !isBun && takesPreload(start, children.hasVariant?.() ?? false);
  children.started({
    kind: 'command',
    words,
    folder: given.cwd,
    ...(isBun ? { reports: true } : !isTraced && { untraced: true }),
  });
  const traced = { ...given, env: isTraced ? withPreload(env, children.preload()) : env };
  const allowed = allow(guard, traced, stdio, input, isBun);
  if (!isBun) return { start: { ...traced, env: allowed?.env ?? traced.env }, allowed };
  const at = given.args[0] === 'run' ? 1 : 0;
  return {
    start: { ...traced, args: given.args.toSpliced(at, 0, `--preload=${watchers.bunPreload()}`) },
    allowed,
  };
}

/** Whether the program is Bun itself with a file or a text to run, and so can be given a preload. */
function runsScriptInBun({ file, args, cwd: folder }: Start): boolean {
  if (file !== execPath && !BUN_PROGRAM.test(file)) return false;
  const [first = ''] = args[0] === 'run' ? args.slice(1) : args;
  return EVALUATES.test(first) || (isScript(first) && !!statusAt(resolve(folder, first), true)?.isFile());
}

function endAfter(allowed: Allowed | undefined, result: unknown): void {
  const ended = (): void => allowed && end(allowed);
  if (allowed && result instanceof Promise) void Promise.prototype.then.call(result, ended, ended);
  else ended();
}

/** A command of `Bun.$` starts when it is awaited, after its folder and variables have been chosen. */
function watchShell(watchers: Watchers): void {
  const shell = Bun['$'] as Members;
  const settings = new WeakMap<object, Partial<Start>>();
  const started = new WeakSet<object>();
  // `Shell` is a fixed member, which a proxy of the function itself could not replace.
  const watched = (tag: object): object => {
    const proxy: object = new Proxy(() => undefined, {
      get: (_, key): unknown => (key === 'Shell' && tag === shell ? WatchedShell : Reflect.get(tag, key)),
      set: (_, key, value) => Reflect.set(tag, key, value),
      getPrototypeOf: () => Reflect.getPrototypeOf(tag),
      apply(_, self: unknown, args: unknown[]): unknown {
        const command = Reflect.apply(tag as () => object, self, args) as object;
        const [{ raw = [] }, ...values] = args as [{ raw?: string[] }, ...unknown[]];
        const line = raw.map((text, at) => text + (at < values.length ? wordOf(values[at]) : '')).join('');
        settings.set(command, { ...settings.get(proxy), args: ['-c', line] });
        return command;
      },
    });
    return proxy;
  };
  const Shell = shell['Shell'] as new () => object;
  const WatchedShell = new Proxy(Shell, { construct: () => watched(new Shell()) });
  const commands = prototypeOf(shell['ShellPromise']);
  for (const owner of [commands, Object.getPrototypeOf(shell) as object, prototypeOf(shell['Shell'])]) {
    for (const name of ['cwd', 'env']) {
      intercept(owner, name, (args, call, self) => {
        settings.set(self as object, { ...settings.get(self as object), [name]: args[0] });
        return call(args);
      });
    }
  }
  for (const name of ['then', 'run']) {
    intercept(commands, name, (args, call, self) => {
      if (started.has(self as object)) return call(args);
      const chosen = settings.get(self as object) ?? {};
      const {
        args: words = ['-c', unlikeAnyOther('a command')],
        cwd: folder = '',
        env = process.env,
      } = chosen;
      const { start, allowed } = begin(
        watchers,
        { file: 'sh', args: words, cwd: resolve(cwd(), folder), env },
        '',
      );
      (self as { env(variables: object): void }).env(start.env);
      started.add(self as object);
      endAfter(allowed, self);
      return call(args);
    });
  }
  Bun['$'] = watched(shell);
}

/** Stands for what cannot be compared with its like in another run, so that changed code is refused it. */
function unlikeAnyOther(what: string): string {
  return `${what} (${process.pid})`;
}

/** A value in a command of `Bun.$`, as a word of a shell. */
function wordOf(value: unknown): string {
  if (Array.isArray(value)) return value.map(wordOf).join(' ');
  const raw = optionIn(value, 'raw');
  if (typeof raw === 'string') return raw;
  const text = isRecord(value) ? (pathNamedBy(value) ?? unlikeAnyOther('an object')) : String(value);
  return `'${text.replaceAll("'", String.raw`'\''`)}'`;
}

function watchThreads(watchers: Watchers): void {
  for (const owner of [globalThis as Members, builtIn('node:worker_threads')]) {
    interceptNew(owner, 'Worker', ([entry, options]) => {
      const words = ['bun', (optionIn(options, 'eval') ? undefined : pathOf(entry)) ?? ''];
      watchers.children.started({ kind: 'command', words, reports: true });
      const preload = [watchers.bunPreload(), optionIn(options, 'preload') ?? []].flat();
      return [entry, { ...(options as object), preload }];
    });
  }
}
