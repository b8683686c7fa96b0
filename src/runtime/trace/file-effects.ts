// What each function of `fs` that takes a path means for the record. Its `Sync` and promise forms mean the same.
import { constants } from 'node:fs';
import nodePath from 'node:path';
import { ABSENT } from '../../model/inputs.ts';
import { linkStatusOf, membersOf } from '../../project/digests.ts';
import { isInstalled, pathOf } from '../../project/paths.ts';
import type { FileLog } from './file-log.ts';
import { isRecord } from '../intercept.ts';
import type { Settle } from './own-paths.ts';

/** Runs before the call. `path` is its first argument. What it gives is told how the call has ended. */
export type Effect = (log: FileLog, path: string, args: unknown[]) => Settle[] | void;

// Taken before any test can replace them.
// oxlint-disable-next-line typescript/unbound-method -- they do not use `this`
const { dirname, join, resolve, sep } = nodePath;
const { COPYFILE_EXCL, O_APPEND, O_CREAT, O_EXCL, O_RDWR, O_TRUNC, O_WRONLY } = constants;

const GLOB_SYNTAX = /[^\\/]*[*?[{(!].*$/s;

export const reads: Effect = (log, path) => log.read(path);
export const looks: Effect = (log, path) => log.look('entry', path);
const measures: Effect = (log, path) => log.look('size', path);
const lists: Effect = (log, path, [, options]) => log.list(path, !!optionOf(options, 'recursive'));
const alters: Effect = (log, path) => log.alter(path);
const removes: Effect = (log, path) => log.replace(path);
const makesTemporary: Effect = (log, path, [prefix]) =>
  log.wroteTemporary(/[\\/]$/.test(String(prefix)) ? path + sep : path);

/** The functions that only ask about a path, which is how a runner or a loader finds installed packages. */
export const LOOKS: Record<string, Effect> = {
  readdir: lists,
  opendir: lists,
  exists: looks,
  readlink: looks,
  statfs: looks,
  watch: looks,
  watchFile: looks,
  realpath: (log, path) => log.resolve(path),
  stat: measures,
  lstat: measures,
  access: (log, path, [, mode]) => {
    log.look('entry', path);
    if (typeof mode === 'number' && mode !== constants.F_OK) log.status(path)?.look('mode');
  },
};

export const EFFECTS: Record<string, Effect> = {
  ...LOOKS,
  readFile: (log, path, [, options]) => opens(log, path, optionOf(options, 'flag')),
  createReadStream: (log, path, [, options]) => opens(log, path, optionOf(options, 'flags')),
  openAsBlob: reads,
  open: (log, path, [, flags]) => opens(log, path, flags),
  writeFile: (log, path, [, , options]) => opens(log, path, optionOf(options, 'flag') || 'w'),
  appendFile: (log, path, [, , options]) => opens(log, path, optionOf(options, 'flag') || 'a'),
  copyFile: withTarget((log, path, target, [, , mode]) => {
    log.readAll(path);
    return typeof mode === 'number' && mode & COPYFILE_EXCL ? log.makeNew(target) : overwrites(log, target);
  }),
  cp: withTarget((log, path, target, [, , options]) => {
    log.readAll(path);
    if (optionOf(options, 'preserveTimestamps')) log.status(path)?.look('mtime');
    const settles = copiesInto(log, path, target, optionOf(options, 'force') !== false);
    if (!optionOf(options, 'filter')) return settles;
    return settles.map((settle) => (outcome) => settle(outcome === 'done' ? 'unsure' : outcome));
  }),
  rename: withTarget((log, path, target) => {
    log.readAll(path);
    return [...overwrites(log, target), ...log.replace(path)];
  }),
  link: withTarget((log, path, target) => {
    log.readAll(path);
    return log.makeNew(target);
  }),
  // What is read through a link that the test made is what the link leads to.
  symlink: withTarget((log, _, link, [given]) => {
    const leadsTo = typeof given === 'string' ? resolve(dirname(link), given) : pathOf(given);
    if (leadsTo !== undefined && !isInstalled(leadsTo)) log.readAll(leadsTo);
    return log.makeNew(link);
  }),
  truncate: alters,
  chmod: alters,
  lchmod: alters,
  chown: alters,
  lchown: alters,
  utimes: alters,
  lutimes: alters,
  mkdir: (log, path, [, options]) => (optionOf(options, 'recursive') ? log.make(path) : log.makeNew(path)),
  mkdtemp: makesTemporary,
  mkdtempDisposable: makesTemporary,
  rm: removes,
  unlink: removes,
  // `rmdir` fails while the folder holds something, so its entries are an input.
  rmdir: (log, path) => [...log.replace(path), (outcome) => outcome === 'failed' && log.list(path, false)],
  glob: (log, _, [patterns, options]) => {
    const folder = pathOf(optionOf(options, 'cwd') ?? '.') ?? '';
    for (const pattern of [patterns].flat().map(String)) {
      const fixed = resolve(folder, pattern.replace(GLOB_SYNTAX, ''));
      if (GLOB_SYNTAX.test(pattern)) log.list(fixed, true);
      else log.look('entry', fixed);
    }
  },
};

function opens(log: FileLog, path: string, given: unknown): Settle[] | void {
  const flags = flagsOf(given);
  if (flags & O_RDWR) log.observe({ kind: 'trace' });
  if (flags & O_CREAT && flags & O_EXCL) return log.makeNew(path);
  if (flags & O_CREAT && flags & O_TRUNC) return overwrites(log, path);
  if (flags & O_CREAT) log.needsFolderOf(path);
  if (flags & O_CREAT && flags & O_APPEND && flags & O_WRONLY) return log.append(path);
  if (flags & O_WRONLY) log.observe({ kind: 'trace' });
  const settles = flags & O_CREAT ? log.make(path) : undefined;
  log.read(path);
  return settles;
}

function flagsOf(given: unknown): number {
  if (typeof given !== 'string') return typeof given === 'number' ? given : 0;
  const has = (letter: string, flag: number): number => (given.includes(letter) ? flag : 0);
  const access = has('+', O_RDWR) || (given.includes('r') ? 0 : O_WRONLY);
  return access | has('w', O_CREAT | O_TRUNC) | has('a', O_CREAT | O_APPEND) | has('x', O_EXCL);
}

function overwrites(log: FileLog, path: string): Settle[] {
  log.needsFolderOf(path);
  return log.replace(path);
}

/** A copy of a folder leaves alone whatever else lies in its target. */
function copiesInto(log: FileLog, source: string, target: string, force: boolean): Settle[] {
  const members = membersOf(source);
  if (typeof members === 'string')
    return force ? [...log.make(dirname(target)), ...log.replace(target)] : log.make(target);
  if (linkStatusOf(target) === ABSENT) return log.make(target);
  return members.flatMap(({ name }) => copiesInto(log, join(source, name), join(target, name), force));
}

function withTarget(
  effect: (log: FileLog, path: string, target: string, args: unknown[]) => Settle[],
): Effect {
  return (log, path, args) => {
    const target = pathOf(args[1]);
    return target === undefined ? [] : effect(log, path, target, args);
  };
}

function optionOf(options: unknown, name: string): unknown {
  return isRecord(options) ? options[name] : undefined;
}
