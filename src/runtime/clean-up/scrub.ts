// Undoes what a run left in its process, and says whether the process is shown to hold nothing of it.
import type { EventEmitter } from 'node:events';
import Module, { isBuiltin } from 'node:module';
import { isAbsolute } from 'node:path';
import { isInstalled } from '../../project/paths.ts';
import { callers } from '../callers.ts';
import { intercept, type Interceptor } from '../intercept.ts';
import { NodeObjects } from './node-objects.ts';
import { PendingWork } from './pending-work.ts';
import { DomScrub } from './scrub-dom.ts';
import type { PropertyChange } from './shared-objects.ts';
import type { IsStateless } from './stateless.ts';

const CALLER_DEPTH = 30;
/** A spy calls the original on behalf of whoever called the spy. */
const SPIES = /[\\/]node_modules[\\/](?:@vitest[\\/]spy|tinyspy|jest-mock)[\\/]/;

// Taken before any test can replace them.
const cwd = process.cwd.bind(process);
const chdir = process.chdir.bind(process);
const clearMarks = performance.clearMarks.bind(performance);
const clearMeasures = performance.clearMeasures.bind(performance);

/**
 * `clean`: a later run inherits nothing.
 * `only-for-controls`: a later run works, but may inherit something, such as the state of a package.
 * `must-end`: the process must end.
 */
export type ProcessState = 'clean' | 'only-for-controls' | 'must-end';

/** What a runner shares among runs, beside what Node does. */
export interface RunnerApi {
  /** The runner's shared objects, whose properties are put back. */
  objects: unknown[];
  /**
   * The shared objects that have functions with hidden state, each with a test for which of its functions
   * have none.
   */
  stateless: [owner: unknown, isStateless: IsStateless][];
}

export class Scrub {
  readonly #runnerFiles: RegExp;
  readonly #work = new PendingWork();
  #isTestCode = (_file: string): boolean => true;
  /** The built-in modules that were imported before the state to return to was fixed. */
  readonly #earlyModules = new Map<string, unknown>();
  readonly #byPackages: PropertyChange[] = [];
  #undo: (() => void)[] = [];
  #start: { objects: NodeObjects; folder: string; dom: DomScrub | undefined } | undefined;
  /** Whether the process holds state that cannot be put back. Once true, this stays true. */
  #holdsState = false;

  /** Made before the runner loads, since the runner keeps the timer functions that it finds. */
  constructor(runnerFiles: RegExp) {
    this.#runnerFiles = runnerFiles;
  }

  /** Says which files are loaded for the tests, and not for the runner or its environment. */
  tellTestCodeBy(isTestCode: (file: string) => boolean): void {
    this.#isTestCode = isTestCode;
  }

  /** The first call fixes the state to return to: the runner is ready, and no project code has run. */
  markClean(runnerApi?: () => RunnerApi): void {
    if (this.#start) return;
    const api = runnerApi?.();
    const dom = DomScrub.isNeeded() ? new DomScrub(() => this.#isProjectFile(nearestFile())) : undefined;
    const objects = new NodeObjects(() => (this.#holdsState ||= this.#byTestCode()));
    this.#watchRequire(objects);
    for (const emitter of [process, process.stdout, process.stderr]) {
      this.#watchListeners(emitter);
      objects.shared.skipListeners(emitter);
    }
    // Node gives many a warning only once in a process, so a later run that causes it would pass for quiet.
    intercept(process, 'emitWarning', (args, call) => {
      const isFromNode = callers(CALLER_DEPTH)[0]?.startsWith('node:');
      this.#holdsState ||= !!isFromNode && this.#isProjectFile(nearestFile());
      return call(args);
    });
    for (const [owner, isStateless] of api?.stateless ?? []) objects.hidden.watchMembers(owner, isStateless);
    objects.watchAll();
    for (const [id, exports] of this.#earlyModules) objects.watchModule(id, exports);
    for (const object of api?.objects ?? []) objects.shared.watch(object);
    this.#work.begin();
    this.#start = { objects, folder: cwd(), dom };
  }

  /** Whether a timer or a call of the run may be about to end. */
  hasPendingWork(): boolean {
    return this.#work.mayGoOnNow();
  }

  /** The process now keeps something that cannot be put back, such as a native addon. */
  markHoldsState(): void {
    this.#holdsState = true;
  }

  /** To be called before test code gets a built-in module that `require` did not load. */
  watchModule(id: string, exports: unknown): void {
    if (this.#start) this.#start.objects.watchModule(id, exports);
    else this.#earlyModules.set(id, exports);
  }

  /** Notes the globals that a package sets as it loads. They must stay if the package turns out to be kept. */
  async noteChangesOf<T>(load: () => Promise<T>): Promise<T> {
    const changesSince = this.#start?.objects.shared.beginChange();
    try {
      return await load();
    } finally {
      this.#byPackages.push(...(changesSince?.() ?? []));
    }
  }

  /** Makes what `work` does to the globals a part of the state to return to. Only between runs. */
  async changeGlobalsForGood(work: () => Promise<void>): Promise<void> {
    const shared = this.#start?.objects.shared;
    const changesSince = shared?.beginChange([globalThis]);
    await work();
    shared?.accept(changesSince?.() ?? []);
    shared?.forgetAssignments();
  }

  /** `packages` says whether the next run gets new packages and a new DOM, or those of this run. */
  restore(packages: 'renewed' | 'kept'): ProcessState {
    if (!this.#start) return 'must-end';
    const { objects, folder } = this.#start;
    const dom = packages === 'kept' ? this.#start.dom : undefined;
    const byPackages = this.#byPackages.splice(0);
    if (packages === 'kept') objects.shared.accept(byPackages);
    try {
      const isIdle = this.#work.cancel();
      for (const undo of this.#undo.splice(0)) undo();
      process.exitCode = undefined;
      clearMarks();
      clearMeasures();
      const stuck = objects.restore();
      if (cwd() !== folder) chdir(folder);
      // Node keeps state of its own under symbols that cannot be deleted, such as the connections of `fetch`.
      if (!isIdle || dom?.restore() === false || stuck.some((key) => typeof key !== 'symbol'))
        return 'must-end';
      this.#holdsState ||= stuck.length > 0 || packages === 'kept';
      return this.#holdsState ? 'only-for-controls' : 'clean';
    } catch {
      // The run broke something that the scrub relies on.
      return 'must-end';
    }
  }

  #watchRequire(objects: NodeObjects): void {
    const watchingBuiltIn: Interceptor = (args, call) => {
      const exports = call(args);
      if (isBuiltin(String(args[0]))) objects.watchModule(String(args[0]), exports);
      return exports;
    };
    intercept(process, 'getBuiltinModule', watchingBuiltIn);
    intercept(Module, '_load', watchingBuiltIn);
  }

  #watchListeners(emitter: EventEmitter): void {
    const added = new WeakSet<object>();
    // Not only the nearest caller, since a runner may have wrapped `emit`.
    const isForTests = (): boolean =>
      callers(CALLER_DEPTH).some(
        (file) => this.#isProjectFile(file) || (isInstalled(file) && this.#isTestCode(file)),
      );
    emitter.on('removeListener', (_: string, listener: () => void) => {
      if (!added.has(listener) && isForTests()) this.#holdsState = true;
    });
    emitter.on('newListener', (event: string, listener: () => void) => {
      if (!isForTests()) return;
      added.add(listener);
      this.#undo.push(() => emitter.off(event, listener));
    });
  }

  /** Whether test code itself makes the call under way, and not Node or the runner. */
  #byTestCode(): boolean {
    const caller = callers(CALLER_DEPTH).find((file) => !SPIES.test(file));
    return caller !== undefined && !caller.startsWith('node:') && this.#isTestCode(caller);
  }

  #isProjectFile(file = ''): boolean {
    return isFile(file) && !isInstalled(file) && !this.#runnerFiles.test(file);
  }
}

/** The innermost caller that is not a part of Node. */
export function nearestFile(): string | undefined {
  return callers(CALLER_DEPTH).find(isFile);
}

function isFile(caller: string): boolean {
  return isAbsolute(caller) || caller.startsWith('file:');
}
