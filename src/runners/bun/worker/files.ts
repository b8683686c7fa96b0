// Guards and records the functions of Bun's own API that read or write a file.
import { pathOf } from '../../../project/paths.ts';
import { aroundCall } from '../../../runtime/guard/call-styles.ts';
import { optionIn } from '../../../runtime/guard/fs-functions.ts';
import { intercept } from '../../../runtime/intercept.ts';
import { builtIn, Bun, interceptNew, prototypeOf, type Members } from './bun.ts';
import { asCallOfFs, asWrite, pathNamedBy, type Watchers } from './effects.ts';
import { asProgram } from './programs.ts';

const READING = ['arrayBuffer', 'bytes', 'formData', 'image', 'json', 'slice', 'stream', 'text'];
/** With these, SQLite opens or writes a further file. */
const OPENS_FILE = /\bATTACH\b|\bVACUUM\b[^;]*\bINTO\b/i;

// Taken before any test can replace it.
const soon = queueMicrotask;

export function watchFiles(watchers: Watchers): void {
  const read = (value: unknown): void => {
    const path = pathNamedBy(value);
    if (path !== undefined) watchers.log()?.read(path);
  };
  // Bun reads a file natively wherever one is handed to it, as to a `Response`. So a file counts as read once it
  // is named, unless it is written first.
  const named = new Set<string>();
  intercept(Bun, 'file', (args, call) => {
    const path = pathOf(args[0]);
    if (path !== undefined && named.add(path)) soon(() => named.delete(path) && read(path));
    return call(args);
  });
  const changing = (
    change: (path: string) => ReturnType<typeof asWrite>,
    target: unknown,
    content?: unknown,
  ) => {
    read(content);
    const path = pathNamedBy(target);
    if (path === undefined) return undefined;
    named.delete(path);
    return change(path);
  };
  const write = (target: unknown, content?: unknown) =>
    changing((path) => asWrite(watchers, path), target, content);
  const { prototype } = Blob;
  intercept(
    Bun,
    'write',
    aroundCall('promise', ([target, content]) => write(target, content)),
  );
  intercept(
    prototype,
    'write',
    aroundCall('promise', ([content], self) => write(self, content)),
  );
  intercept(prototype, 'writer', (args, call, self) => (write(self), call(args)));
  for (const name of ['delete', 'unlink']) {
    const remove = (path: string) => asCallOfFs(watchers, 'unlink', path);
    intercept(
      prototype,
      name,
      aroundCall('promise', (_, self) => changing(remove, self)),
    );
  }
  for (const name of READING) intercept(prototype, name, (args, call, self) => (read(self), call(args)));
  intercept(Bun, 'mmap', (args, call) => {
    const path = pathOf(args[0]);
    if (path !== undefined)
      asCallOfFs(watchers, 'open', path, optionIn(args[1], 'shared') === false ? 'r' : 'r+');
    return call(args);
  });

  const list = (folder: unknown): void => watchers.log()?.list(pathOf(folder ?? '.') ?? '', true);
  for (const name of ['scan', 'scanSync']) {
    intercept(prototypeOf(Bun['Glob']), name, (args, call) => {
      list(typeof args[0] === 'string' ? args[0] : optionIn(args[0], 'cwd'));
      return call(args);
    });
  }
  interceptNew(Bun, 'FileSystemRouter', (args) => (list(optionIn(args[0], 'dir')), args));
  if (Bun['Image']) {
    intercept(
      prototypeOf(Bun['Image']),
      'write',
      aroundCall('promise', ([target]) => write(target)),
    );
    interceptNew(Bun, 'Image', (args) => (typeof args[0] === 'string' && read(args[0]), args));
  }
  if (Bun['Archive']) {
    intercept(
      Bun['Archive'],
      'write',
      aroundCall('promise', ([target]) => write(target)),
    );
    intercept(prototypeOf(Bun['Archive']), 'extract', asProgram(watchers, 'Bun.Archive.extract'));
  }
  watchDatabases(watchers);
}

/** SQLite writes a database, and the files beside it, at any time while it is open. */
function watchDatabases(watchers: Watchers): void {
  const sqlite = builtIn('bun:sqlite');
  const open = (args: unknown[]): unknown[] => {
    const [name, options] = args;
    const path = typeof name === 'string' && !/^(?:|:memory:)$/.test(name.trim()) ? pathOf(name) : undefined;
    if (path === undefined) return args;
    asCallOfFs(watchers, 'open', path, optionIn(options, 'readonly') ? 'r' : 'a+');
    for (const ending of optionIn(options, 'readonly') ? [] : ['-journal', '-wal', '-shm'])
      asCallOfFs({ ...watchers, log: () => undefined }, 'open', path + ending, 'a+');
    return args;
  };
  const Database = sqlite['Database'] as Members;
  intercept(Database, 'open', (args, call) => call(open(args)));
  const asStatement = asProgram(watchers, 'sqlite');
  for (const name of ['exec', 'run', 'prepare']) {
    intercept(prototypeOf(Database), name, (args, call, self) =>
      OPENS_FILE.test(String(args[0])) ? asStatement(args, call, self) : call(args),
    );
  }
  interceptNew(sqlite, 'Database', open);
}
