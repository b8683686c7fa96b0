// The recorder of one test process: it installs the tracers, and reports what each run depended on.
import type { Step } from '../../model/facts.ts';
import type { ModuleStamp, Observation } from '../../model/inputs.ts';
import { isInstalled } from '../../project/paths.ts';
import { emit } from '../events.ts';
import { FileLog } from './file-log.ts';
import { FunctionHits } from './function-hits.ts';
import type { Instrumented } from '../instrument.ts';
import { IS_NODE } from '../platform.ts';
import { withRealFiles } from '../real-files.ts';
import { VariantTexts } from '../variant-texts.ts';
import { VariantHandover } from './child-variant.ts';
import { traceChildren, type ChildObserver } from './children.ts';
import { traceFiles } from './files.ts';
import { traceOutside } from './outside.ts';
import { traceStacks } from './stacks.ts';
import { tracedVariables } from './variables.ts';

export interface RecorderOptions {
  childPreload: string;
  /** Matches the files of the runner's own packages. */
  runnerFiles: RegExp;
  /** Matches the files of a package that loads modules in Node's place. What it starts is no child of the test. */
  loaderFiles?: RegExp;
  /** Whether a file-system call that is under way is one that the runner makes for itself. */
  isRunnersOwn?: (path: string) => boolean;
  /** Gives function probes to a module that Node's own loader reads. Without it, such a module counts as a whole. */
  instrument?: (path: string) => Instrumented | undefined;
  /** False leaves the modules for sockets unloaded, and their use unseen. */
  watchesSockets?: boolean;
}

/** Records what each run of this process depends on, and hands Node's loader the variant's text. */
export class Recorder {
  /** The project modules that this process will never evaluate again, as Node's own, each with whether it was replaced. */
  readonly lastingModules = new Map<string, boolean>();
  /** An installed package other than the runner was loaded or read during a run. */
  usedPackages = false;

  readonly functions = new FunctionHits((observation) => this.observe(observation));
  /** Hears of each program and thread that a test starts. */
  readonly children: ChildObserver;
  readonly #options: RecorderOptions;
  readonly #handover: VariantHandover;
  readonly #reachedOutside: () => Observation[];
  /** The digest of each module that this run has loaded with function probes, by its path. */
  readonly #probed = new Map<string, string>();
  #variant: ReadonlyMap<string, string> = new Map();
  #log: FileLog | undefined;
  #diverted: FileLog | undefined;
  #paused = 0;
  #unsent: Observation[] = [];
  #step: Step = 'load';

  constructor(options: RecorderOptions) {
    this.#options = options;
    const { loaderFiles, isRunnersOwn } = options;
    this.#handover = new VariantHandover(options.childPreload);
    this.children = {
      preload: () => options.childPreload,
      hasVariant: () => this.#variant.size > 0,
      started: (command) => {
        this.unrecorded(() => this.#handover.handOver());
        this.observe(command);
      },
      detached: (pid) => emit({ type: 'detached', pid }),
      loaderFiles,
    };
    if (IS_NODE) traceChildren(this.children);
    traceFiles({
      log: () => this.log,
      load: (path, log) => this.#loadNatively(path, log),
      isTool: (file) => this.#diverted !== undefined || options.runnerFiles.test(file),
      runnerFiles: options.runnerFiles,
      loaderFiles,
      isRunnersOwn,
    });
    this.#reachedOutside = traceOutside(
      (addon = '') => this.log === this.#log && !!this.log && !options.runnerFiles.test(addon),
      options.watchesSockets,
    );
    process.env = this.traceVariables(process.env);
    this.watchRealm(globalThis);
  }

  /** Notices when the code of a realm reads the text of a function or of a stack. */
  watchRealm(global: Pick<typeof globalThis, 'Function' | 'Error'>): void {
    this.functions.watchSourceText(global.Function.prototype);
    if (!IS_NODE) return;
    traceStacks(global.Error, {
      observe: (observation) => this.observe(observation),
      probesOf: (path) => this.#probed.get(path),
      runnerFiles: this.#options.runnerFiles,
    });
  }

  /** The log of the run under way, for what the runner reads on the test's behalf. */
  get log(): FileLog | undefined {
    return this.#paused === 0 ? (this.#diverted ?? this.#log) : undefined;
  }

  /** Records the reads of a sandbox's own copy of the environment variables. */
  traceVariables(env: NodeJS.ProcessEnv, runnerFiles = this.#options.runnerFiles): NodeJS.ProcessEnv {
    return tracedVariables(env, {
      active: () => this.log !== undefined,
      observe: (observation) => this.log?.observe(observation),
      runnerFiles,
    });
  }

  /** Does synchronous work of the runner's own, which is no input of the test. */
  unrecorded<T>(work: () => T): T {
    this.#paused++;
    try {
      return withRealFiles(work);
    } finally {
      this.#paused--;
    }
  }

  /** Sends what is read to another log, until the function that it gives is called. */
  divert(log: FileLog): () => void {
    const before = this.#diverted;
    this.#diverted = log;
    return () => (this.#diverted = before);
  }

  /** `variant` maps absolute paths to their text for this run. */
  begin(variant: ReadonlyMap<string, string>): void {
    this.#variant = new VariantTexts(variant);
    this.#handover.begin(variant);
    this.#probed.clear();
    this.#step = 'load';
    this.#log = new FileLog((observation) => {
      this.usedPackages ||=
        observation.kind === 'installed' && !this.#options.runnerFiles.test(observation.path);
      this.#unsent.push(observation);
      // Observations at load are many, and are sent together. Later ones are sent one by one, as the test may
      // never end.
      if (this.#step !== 'load') this.#flush();
    });
  }

  end(): void {
    this.#step = 'load';
    this.functions.report();
    this.unrecorded(() => this.#handover.reportReach());
    for (const seen of this.#reachedOutside()) this.observe(seen);
    this.#flush();
    this.#log = undefined;
  }

  /**
   * Reports each observation as it comes, for a thread that has no steps and is never told that the run
   * has ended.
   */
  reportAtOnce(): void {
    this.#step = 'body';
  }

  /** Tells the watchdog what runs now. */
  step(step: Step, timeoutMs: number, test?: number): void {
    this.#step = step;
    this.unrecorded(() => this.#handover.reportReach());
    this.#flush();
    emit({ type: 'step', step, test, timeoutMs });
  }

  /**
   * A module is about to be evaluated: with the variant's text if `replaced`, else as `stamp` says,
   * or as it is on disk if there is none.
   */
  evaluating(path: string, replaced: boolean, stamp?: ModuleStamp): void {
    if (replaced) emit({ type: 'applied', path });
    if (!replaced && stamp?.probed) this.#probed.set(path, stamp.digest);
    if (this.#log?.isOwn(path) || (!replaced && (!stamp || isInstalled(path))))
      this.unrecorded(() => this.#log?.load(path));
    else this.observe({ kind: 'module', path, stamp: replaced ? undefined : stamp });
  }

  observe(observation: Observation): void {
    this.#log?.observe(observation);
  }

  /** Records a project module that Redproof evaluates itself. Gives its text, unless that is the one on disk. */
  textToEvaluate(path: string): string | undefined {
    const log = this.#log;
    return log && this.unrecorded(() => this.#loadNatively(path, log));
  }

  #loadNatively(path: string, log: FileLog): string | undefined {
    const replaced = this.#variant.get(path);
    this.lastingModules.set(path, replaced !== undefined);
    const instrumented =
      replaced === undefined && !log.isOwn(path) ? this.#options.instrument?.(path) : undefined;
    this.evaluating(path, replaced !== undefined, instrumented?.stamp);
    return replaced ?? (instrumented?.stamp.probed ? instrumented.text : undefined);
  }

  #flush(): void {
    if (this.#unsent.length > 0) emit({ type: 'inputs', inputs: this.#unsent });
    this.#unsent = [];
  }
}
