import { isAbsolute } from 'node:path';
import timers from 'node:timers';
import { isInstalled } from '../project/paths.ts';
import { callers } from './callers.ts';
import { intercept, isRecord } from './intercept.ts';
import { Properties } from './properties.ts';
import { DomScrub } from './scrub-dom.ts';

const CLASSES = [Object, Function, Array, String, Number, Boolean, Symbol, Date, Promise, Map, Set, Error];
const NAMESPACES = [Math, JSON, Reflect, Intl];

const CALLER_DEPTH = 12;

// The variables themselves, not the stand-in that records who reads them.
const { env } = process;
const cwd = process.cwd.bind(process);
const chdir = process.chdir.bind(process);
const activeResources = process.getActiveResourcesInfo.bind(process);
const { clearTimeout } = timers;

/**
 * Undoes what a run left in this process, as far as that can be done: globals, built-ins,
 * variables, timers, listeners, the working folder and the DOM. The state inside installed
 * packages stays, which is why the engine controls every failure in a warm worker.
 */
export class Scrub {
  readonly #properties = new Properties();
  readonly #nodeGetters = new Map(Object.getOwnPropertyNames(globalThis).map((key) => [key, getterOf(key)]));
  readonly #runnerFiles: RegExp;
  #timers: NodeJS.Timeout[] = [];
  #undo: (() => void)[] = [];
  #dom: DomScrub | undefined;
  #clean: { folder: string; resources: number; env: NodeJS.ProcessEnv } | undefined;

  /** Made before the runner loads, since it keeps the timer functions that it finds. */
  constructor(runnerFiles: RegExp) {
    this.#runnerFiles = runnerFiles;
    for (const name of ['setTimeout', 'setInterval']) {
      intercept(timers, name, (args, call) => {
        const timer = call(args) as NodeJS.Timeout;
        if (this.#clean) this.#timers.push(timer);
        return timer;
      });
      Reflect.set(globalThis, name, Reflect.get(timers, name));
    }
  }

  /** The first call fixes the state to return to: the runner is ready, and no project code has run. */
  markClean(): void {
    if (this.#clean) return;
    if (DomScrub.isNeeded()) this.#dom = new DomScrub(this.#environmentAccessors(), () => this.#byProject());
    process.on('newListener', (event: string, listener: () => void) => {
      if (this.#byProject()) this.#undo.push(() => process.off(event, listener));
    });
    for (const owner of [globalThis, env, console, ...CLASSES, ...NAMESPACES]) this.watch(owner);
    this.#clean = { folder: cwd(), resources: openResources(), env: process.env };
  }

  /** Adds an object that outlives a run, such as a built-in module, and its prototype if it is a class. */
  watch(owner: unknown): void {
    if (!isRecord(owner)) return;
    this.#properties.watch(owner);
    if (isRecord(owner['prototype'])) this.#properties.watch(owner['prototype']);
  }

  /** A package is evaluated once, so the globals that it sets meanwhile must stay. */
  async keepChangesOf<T>(load: () => Promise<T>): Promise<T> {
    const accept = this.#properties.beginLastingChange();
    try {
      return await load();
    } finally {
      accept();
    }
  }

  /** False if the process is unclean all the same. */
  restore(): boolean {
    for (const timer of this.#timers.splice(0)) clearTimeout(timer);
    for (const undo of this.#undo.splice(0)) undo();
    process.exitCode = undefined;
    process.env = this.#clean?.env ?? process.env;
    try {
      const whole = this.#properties.restore() && (this.#dom?.restore() ?? true);
      if (this.#clean && cwd() !== this.#clean.folder) chdir(this.#clean.folder);
      return whole && openResources() <= (this.#clean?.resources ?? -1);
    } catch {
      // The run broke something that the scrub relies on.
      return false;
    }
  }

  #environmentAccessors(): string[] {
    return Object.entries(Object.getOwnPropertyDescriptors(globalThis))
      .filter(([key, now]) => now.set !== undefined && now.get !== this.#nodeGetters.get(key))
      .map(([key]) => key);
  }

  #byProject(): boolean {
    // A stack as text would go through the runner's source maps, and Jest adds listeners for each file that it caches.
    const caller = callers(CALLER_DEPTH).find((file) => isAbsolute(file) || file.startsWith('file:'));
    return caller !== undefined && !isInstalled(caller) && !this.#runnerFiles.test(caller);
  }
}

/** Servers, sockets, child processes and the like, which a new process would not have. */
function openResources(): number {
  return activeResources().filter((kind) => !/^(?:Timeout|Immediate|PipeWrap|SimpleWriteWrap)$/.test(kind))
    .length;
}

/** Asking for a descriptor would make Node load all that lies behind its lazy globals, such as `fetch`. */
function getterOf(key: string): unknown {
  return (Reflect.get(Object.prototype, '__lookupGetter__') as (key: string) => unknown).call(
    globalThis,
    key,
  );
}
