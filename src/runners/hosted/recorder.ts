import { AsyncLocalStorage } from 'node:async_hooks';
import childProcess from 'node:child_process';
import type { Actor, Observation } from '../../model/inputs.ts';
import { ownTree } from '../../process/reaper.ts';
import { FileLog } from '../../runtime/file-log.ts';
import { intercept } from '../../runtime/intercept.ts';
import { traceChildren } from '../../runtime/trace-children.ts';
import { traceFiles } from '../../runtime/trace-files.ts';
import { tracedVariables } from '../../runtime/trace-variables.ts';
import { ChildLog } from '../child-log.ts';

/** Part of an executor's work whose inputs are kept together. */
export interface Scope {
  log: FileLog;
  observations: Observation[];
}

/** Does work whose inputs the whole workspace shares. */
export type Recording = <T>(work: () => T) => T;

/** Records what a config, a global set-up or a transform reads in an executor. Made before the runner loads. */
export class HostRecorder {
  /** The config and the global set-up. */
  readonly shared = this.scope('shared');
  readonly sharing: Recording = (work) => this.within(this.shared, work);
  readonly #current = new AsyncLocalStorage<Scope>();
  #children: ChildLog | undefined;
  #startingOwn = false;

  /** `isRunnersOwn` tells the programs that the runner starts for itself, such as a bundler's service. */
  constructor(runnerFiles: RegExp, isRunnersOwn: (words: string[]) => boolean) {
    const log = (): FileLog | undefined => this.#current.getStore()?.log;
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
      started: (words) => isRunnersOwn(words) || log()?.observe({ kind: 'command', words }),
      detached: ownTree,
    });
    traceFiles({
      log,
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
  }

  /** Does synchronous work that is no input. */
  unrecorded<T>(work: () => T): T {
    return this.#current.exit(work);
  }

  scope(by: Actor): Scope {
    const observations: Observation[] = [];
    return { log: new FileLog((observation) => observations.push({ ...observation, by })), observations };
  }

  /** Records the work, and all that it sets going, in the scope. */
  within<T>(scope: Scope, work: () => T): T {
    return this.#current.run(scope, work);
  }

  /** With what the programs that were started here, such as a server, have loaded so far. */
  sharedSoFar(): Observation[] {
    const children = this.#children?.read() ?? [];
    return [...this.shared.observations, ...children.map((seen): Observation => ({ ...seen, by: 'shared' }))];
  }
}
