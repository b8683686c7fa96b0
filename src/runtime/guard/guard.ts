// What the wrappers of Node's functions share within one thread.
import { callers } from '../callers.ts';
import { withRealFiles } from '../real-files.ts';
import { isLoadersCall, TSX_FILES } from '../trace/loaders.ts';
import { hasBuiltInAddon } from '../trace/outside.ts';
import { GuardedRun, GuardError } from './guarded-run.ts';
import { rulesReader, type GuardSetup, type GuardState } from './rules-file.ts';

const CALLER_DEPTH = 40;
/** On the stack only while it transforms a module. */
const TRANSFORMER = /[\\/]node_modules[\\/]@jest[\\/]transform[\\/]/;

export class Guard {
  readonly setup: GuardSetup;
  /** The file that a child of Node must load first in order to be guarded. */
  readonly preload: string;
  /** This is the process that runs the tests, and no child of it. */
  readonly isTestProcess: boolean;
  /** A native addon of the project has been loaded. */
  hasAddon = false;
  readonly #read: () => GuardState;
  #run: GuardedRun | undefined;

  constructor(setup: GuardSetup, preload: string) {
    this.setup = setup;
    this.preload = preload;
    this.isTestProcess = process.ppid === setup.owner;
    this.#read = rulesReader(setup.rulesFile);
  }

  /**
   * Lets the guarded run under way judge a call. Gives nothing in a plain run.
   * Between guarded runs it throws, since nothing would undo what a leftover of the last run changed.
   */
  judge<T>(work: (run: GuardedRun) => T): T | undefined {
    return withRealFiles(() => {
      const state = this.#read();
      if (state === 'off') return undefined;
      if (state === 'closed') throw new GuardError('Redproof refuses this call, as its run is over');
      if (this.#run?.rules !== state) this.#run = new GuardedRun(state, this.isTestProcess);
      return work(this.#run);
    });
  }

  isUnderWay({ rules }: GuardedRun): boolean {
    return this.#read() === rules;
  }

  /** Whether the call under way comes from the compiler that turns the project's source into JavaScript. */
  isCompiling(): boolean {
    const files = callers(CALLER_DEPTH);
    return isLoadersCall(files, TSX_FILES) || files.some((file) => TRANSFORMER.test(file));
  }

  /** Whether this process may have written files without going through `fs`. */
  writesUnseen(): boolean {
    return this.hasAddon || hasBuiltInAddon();
  }
}
