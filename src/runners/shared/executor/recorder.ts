import { AsyncLocalStorage } from 'node:async_hooks';
import childProcess from 'node:child_process';
import { isAbsolute, resolve } from 'node:path';
import type { Actor, Observation } from '../../../model/inputs.ts';
import { ownTree, system } from '../../../process/ownership.ts';
import { isInstalled } from '../../../project/paths.ts';
import { FileLog } from '../../../runtime/trace/file-log.ts';
import { intercept } from '../../../runtime/intercept.ts';
import { traceChildren } from '../../../runtime/trace/children.ts';
import { traceFiles } from '../../../runtime/trace/files.ts';
import { tracedVariables } from '../../../runtime/trace/variables.ts';
import { ChildLog } from '../child-log.ts';
import { allNodeOptions, LOADS_CODE, READS_FILE, valuesOf } from '../node-options.ts';

/** Part of an executor's work whose inputs are kept together. */
export interface RecordingScope {
  log: FileLog;
  observations: Observation[];
}

/** Does work whose inputs the whole workspace shares. */
export type Recording = <T>(work: () => T) => T;

/** Records what a config, a global set-up or a transform reads in an executor. Made before the runner loads. */
export class ExecutorRecorder {
  /** The config and the global set-up. */
  readonly shared = this.scope('shared');
  readonly sharing: Recording = (work) => this.within(this.shared, work);
  readonly #current = new AsyncLocalStorage<Pick<RecordingScope, 'log'>>();
  #children: ChildLog | undefined;
  #startingOwn = false;
  readonly #preloaded = new Set<string>();

  /** `isRunnersOwn` tells the programs that the runner starts for itself, such as a bundler's service. */
  constructor(runnerFiles: RegExp, isRunnersOwn: (words: string[]) => boolean) {
    const log = (): FileLog | undefined => this.log;
    // Node reads each variable to pass it on.
    intercept(childProcess, 'spawn', (args, call) => {
      this.#startingOwn = isRunnersOwn([String(args[0])]);
      try {
        return call(args);
      } finally {
        this.#startingOwn = false;
      }
    });
    traceChildren({
      preload: () => (this.#children ??= new ChildLog()).preload,
      started: (command) => isRunnersOwn(command.words) || log()?.observe(command),
      detached: (pid) => void ownTree(system.ownDetached(pid)),
    });
    traceFiles({
      log,
      runnerFiles,
      isTool: (file) => file === '' || isInstalled(file),
      load: (path, files) => {
        files.load(path);
        return undefined;
      },
    });
    process.env = tracedVariables(process.env, {
      active: () => log() !== undefined && !this.#startingOwn,
      observe: (observation) => log()?.observe(observation),
      runnerFiles,
    });
    this.recordPreloads(process.execArgv, process.env);
  }

  /** What Node's options load comes before any recorder, so a traced process loads it once more. */
  recordPreloads(execArgv: readonly string[], variables: NodeJS.ProcessEnv): void {
    const { log } = this.shared;
    const env = this.unrecorded(() => ({ ...variables }));
    const options = allNodeOptions(env['NODE_OPTIONS'], execArgv);
    for (const path of valuesOf(options, READS_FILE)) log.read(resolve(path));
    const code = valuesOf(options, LOADS_CODE).filter((specifier) => !isInstalled(specifier));
    if (code.every((specifier) => this.#preloaded.has(specifier))) return;
    for (const specifier of code) this.#preloaded.add(specifier);
    childProcess.spawnSync(process.execPath, [...execArgv, '--eval', 'process.exit()'], {
      env,
      stdio: 'ignore',
    });
    // Nothing tells which variables it read.
    if (code.some((specifier) => /^(?:\.|file:)/.test(specifier) || isAbsolute(specifier)))
      log.observe({ kind: 'variables', prefix: '' });
  }

  /** Does synchronous work that is no input. */
  unrecorded<T>(work: () => T): T {
    return this.#current.exit(work);
  }

  scope(by: Actor): RecordingScope {
    const observations: Observation[] = [];
    return { log: new FileLog((observation) => observations.push({ ...observation, by })), observations };
  }

  /** Records the work, and all that it sets going, in the scope. */
  within<T>(scope: Pick<RecordingScope, 'log'>, work: () => T): T {
    return this.#current.run(scope, work);
  }

  /** The log of the scope in which the code under way runs. */
  get log(): FileLog | undefined {
    return this.#current.getStore()?.log;
  }

  /** With what the programs that were started here, such as a server, have loaded so far. */
  sharedSoFar(): Observation[] {
    const children = this.#children?.read() ?? [];
    return [...this.shared.observations, ...children.map((seen): Observation => ({ ...seen, by: 'shared' }))];
  }
}
