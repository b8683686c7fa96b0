// Puts the guard in front of every function of `fs` and `fs/promises`, and of file handles.
import fs from 'node:fs';
import { basename, resolve } from 'node:path';
import { isInstalled, liesIn } from '../../project/paths.ts';
import { intercept, isRecord } from '../intercept.ts';
import { withRealFiles } from '../real-files.ts';
import { aroundCall, type BeforeCall, type Ended } from './call-styles.ts';
import { accessOf, copying, type PathChange, type PathChanges } from './changes.ts';
import { absolute, cwd, realPlace } from './disk.ts';
import { admit } from './file-rules.ts';
import { CHANGING, copyOptions, HARMLESS, optionIn, pathIn, TEMPORARY } from './fs-functions.ts';
import type { Guard } from './guard.ts';
import type { GuardedRun } from './guarded-run.ts';
import { OpenFiles } from './open-files.ts';

/** The calls that read the content of their first argument. */
const READING = new Set(['open', 'readFile', 'copyFile', 'cp']);

export function guardFiles(guard: Guard): void {
  const calls = new FileCalls(guard);
  for (const owner of [fs, fs.promises]) {
    // Classes begin with a capital, and some are loaded only when they are first asked for.
    for (const key of Object.keys(owner).filter((one) => /^[a-z]/.test(one))) {
      const name = key.replace(/Sync$/, '');
      const style = owner !== fs ? 'promise' : name === key ? 'callback' : 'sync';
      const before = calls.before(name);
      if (before) intercept(owner, key, aroundCall(style, before));
    }
  }
}

class FileCalls {
  readonly #guard: Guard;
  readonly #open = new OpenFiles();
  /** What the unmutated run has appended to in this thread. A file that it then reads is no log. */
  #appended: { run: GuardedRun; paths: Set<string> } | undefined;
  /** The files that this thread has read, as their callers spelt them. Installed packages are left out. */
  readonly #read = new Set<string>();
  #guardsHandles = false;

  constructor(guard: Guard) {
    this.#guard = guard;
  }

  before(name: string): BeforeCall | undefined {
    if (name === 'close') return ([descriptor]) => this.#open.closed(descriptor as number);
    if (HARMLESS.has(name)) return undefined;
    if (TEMPORARY.has(name)) return ([prefix]) => this.#makesTemporary(pathIn(prefix));
    if (name in CHANGING) return (args) => this.#changes(name, args);
    return () => this.#guard.judge((run) => run.rules.permits && run.refuse('call', `fs.${name}`));
  }

  #changes(name: string, args: unknown[]): Ended | undefined {
    return withRealFiles(() => {
      const file = this.#open.named(args[0]);
      // Node gives no file to an empty path, which would otherwise resolve to the working folder.
      if (!file || (file.path === '' && name !== 'cp')) return undefined;
      const changes = CHANGING[name]?.(file, args) ?? [];
      const isRead = Array.isArray(changes) && changes.length === 0;
      if (READING.has(name) && (isRead || name === 'copyFile')) this.#reads(file.path);
      const ended = isRead ? undefined : this.#admit(changes);
      if (name === 'cp') return this.#withGuardedFilter(args, ended);
      if (name !== 'open' && name !== 'rename') return ended;
      return (error, result) => {
        if (!error && name === 'open') this.#opened(result, file.path, args[1]);
        else if (!error) this.#open.moved(file.path, pathIn(args[1]) ?? '');
        ended?.(error);
      };
    });
  }

  #admit(changes: PathChanges): Ended | undefined {
    const { runnerFolders } = this.#guard.setup;
    const list = Array.isArray(changes) ? (changes as PathChange[]) : undefined;
    // A runner may go on writing its cache after the run.
    if (list?.every(({ path }) => runnerFolders.some((folder) => liesIn(folder, path)))) return undefined;
    return this.#guard.judge((run): Ended => {
      const [first] = list ?? [];
      if (first?.appends && !run.rules.permits) {
        if (this.#appended?.run !== run) this.#appended = { run, paths: new Set() };
        this.#appended.paths.add(first.path);
        if (this.#wasRead(first.path)) this.#reads(first.path);
      }
      const made = admit(this.#guard, run, changes);
      return (error) => (made?.(), run.noteFailure(error));
    });
  }

  #wasRead(place: string): boolean {
    return [...this.#read].some(
      (path) => basename(path) === basename(place) && realPlace(path, true) === place,
    );
  }

  #reads(path: string): void {
    if (!isInstalled(path)) this.#read.add(absolute(path));
    if (!this.#appended) return;
    const { run, paths } = this.#appended;
    const place = realPlace(path, true);
    // A warm process may read what an earlier run appended to.
    if (!paths.delete(place) || !this.#guard.isUnderWay(run)) return;
    run.share();
    run.note({ kind: 'read', path: place });
  }

  /** A copy with a filter changes only what the filter lets through, so each path is judged as that answers. */
  #withGuardedFilter(args: unknown[], ended: Ended | undefined): Ended | undefined {
    const [, , options] = args;
    const filter = optionIn(options, 'filter') as ((from: string, to: string) => unknown) | undefined;
    if (typeof filter !== 'function') return ended;
    let copied: Ended | undefined;
    const judged = (from: string, to: string, passes: unknown): unknown => {
      copied?.(null);
      copied = passes ? this.#admit(copying(from, to, copyOptions(options))) : undefined;
      return passes;
    };
    args[2] = {
      ...(options as object),
      filter(from: string, to: string): unknown {
        const answer = filter(from, to);
        return isRecord(answer) && typeof answer['then'] === 'function'
          ? Promise.resolve(answer).then((passes) => judged(from, to, passes))
          : judged(from, to, answer);
      },
    };
    return (error) => {
      copied?.(error);
      ended?.(error);
    };
  }

  #makesTemporary(prefix: string | undefined): Ended | undefined {
    if (prefix === undefined) return undefined;
    return this.#guard.judge((run): Ended => {
      const id = run.begin({ prefix: realPlace(`${prefix}X`, false).slice(0, -1) });
      return (error, result) => {
        const made = pathIn(optionIn(result, 'path') ?? result);
        if (made) run.note({ kind: 'temporary', path: realPlace(resolve(cwd(), made), false) });
        run.end(id);
        run.noteFailure(error);
      };
    });
  }

  #opened(result: unknown, path: string, flags: unknown): void {
    this.#open.opened((isRecord(result) ? result['fd'] : result) as number, path, accessOf(flags));
    if (!isRecord(result) || this.#guardsHandles) return;
    // Node does not export the class of file handles.
    this.#guardsHandles = true;
    const prototype = Object.getPrototypeOf(result) as object;
    for (const name of Object.getOwnPropertyNames(prototype).filter(
      (one) => one in CHANGING && one !== 'constructor',
    ))
      intercept(
        prototype,
        name,
        aroundCall('promise', (args, handle) => this.#changes(name, [handle, ...args])),
      );
  }
}
