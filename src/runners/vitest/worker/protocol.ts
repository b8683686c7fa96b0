// The messages between the Vitest executor and its worker processes.
import type { Choice } from '../../../model/choice.ts';
import type { ModuleStamp, Observation } from '../../../model/inputs.ts';
import { PROBE_GLOBAL } from '../../../model/variant.ts';

/** The runner's own packages, in stack frames. */
export const RUNNER_FILES = /[\\/]node_modules[\\/](?:vitest|@vitest|vite|vite-node|chai)[\\/]/;

/** Vitest takes a runner class only as a module, so this one asks the worker for it. */
export const RUNNER_MODULE = `data:text/javascript,export default await globalThis.${PROBE_GLOBAL}.runnerClass()`;

/** How many replacements of a module stay transformed. Its mutants share a text with switches and one with probes. */
export const KEPT_TEXTS = 3;

/** A request that Vitest's pool sends to a worker. Redproof passes it on as it is. */
export interface PoolRequest {
  type: string;
  context: Record<string, unknown>;
}

export function environmentOf(start: PoolRequest): { name: string } {
  return start.context['environment'] as { name: string };
}

/** Vitest's own environments read nothing of the project, and hold nothing outside the process. */
export function hasOwnEnvironment(start: PoolRequest): boolean {
  return /^(?:node|jsdom|happy-dom|edge-runtime)$/.test(environmentOf(start).name);
}

/** One run, as the executor asks a worker for it. Paths are absolute. */
export interface WorkerJob extends Choice {
  start: PoolRequest;
  run: PoolRequest;
  variant: [path: string, text: string][];
  /** Set if `run` names several files. Each test's name then begins with the path of its file. */
  isShared?: true;
  poolId: number;
  /** The config has an `onConsoleLog`, which may throw to forbid a log. */
  checksLogs: boolean;
}

/** A module as Vite's module runner gets it. */
export interface FetchedModule {
  file?: string | null;
  id?: string;
  code?: string;
  /** What Node is to import in its place. */
  externalize?: string;
  /** Added by the executor when the code comes from the variant's text. */
  replaced?: boolean;
  /** Added by the executor for a project file. */
  stamp?: ModuleStamp;
  invalidate?: boolean;
}

/** The executor's answer to a fetch, with what the transform depended on. */
export interface Served {
  module?: FetchedModule;
  failure?: Error;
  observations: Observation[];
}

export interface WorkerApi {
  /** Resolves once the process has loaded Vitest. */
  load(): Promise<void>;
  /**
   * Sets the environment up and makes an empty run, ahead of the first job, which must be for the same project and
   * environment. No project code runs.
   */
  prepare(requests: Pick<WorkerJob, 'start' | 'run'>): Promise<void>;
  /** Runs one job, whose facts are sent as events. Rejects only if the worker itself is broken. */
  run(job: WorkerJob): Promise<void>;
}

export interface ExecutorApi {
  /** One of the calls that a Vitest worker makes to its pool. */
  call(method: string, args: unknown[]): Promise<unknown>;
}
