import { isAbsolute, normalize } from 'node:path';
import type { Observation } from '../../../model/inputs.ts';
import { isInstalled } from '../../../project/paths.ts';
import type { Pool } from './driver.ts';
import { KEPT_TEXTS, type ExecutorApi, type FetchedModule, type Served } from './protocol.ts';

/** Calls that only feed Vitest's reporters. Facts travel as events instead. */
const REPORTING = /^(?:on[A-Z]\w*|snapshotSaved|fetchWarmModules|prewarmModuleGraph)$/;

interface FetchOptions {
  cached?: boolean;
  forEnvironment?: boolean;
}

interface PoolListener {
  observe(observation: Observation): void;
  /** `forEnvironment` if the test environment's own loader asked for it. */
  fetched(module: FetchedModule, forEnvironment: boolean): void;
  unhandled(error: unknown): void;
  printed(text: string): void;
  checksLogs(): boolean;
}

/** Answers what a Vitest worker asks of its pool, from memory where the answer cannot have changed. */
export class PoolCalls {
  /** Calls that the executor has not answered yet. */
  pending = 0;
  variant: ReadonlyMap<string, string> = new Map();
  readonly #executor: ExecutorApi;
  readonly #answers = new Map<string, unknown>();
  readonly #replaced = new Map<string, (readonly [text: string, served: Served])[]>();
  readonly #listener: PoolListener;

  constructor(executor: ExecutorApi, listener: PoolListener) {
    this.#executor = executor;
    this.#listener = listener;
  }

  /** Stands in for the `rpc` of Vitest's worker state. */
  asRpc(): Pool['rpc'] {
    return new Proxy(
      {},
      {
        get: (_, method) => {
          if (typeof method !== 'string' || method === 'then') return undefined;
          if (method === '$rejectPendingCalls') return () => [];
          return (...args: unknown[]) => this.#answer(method, args);
        },
      },
    );
  }

  async #answer(method: string, args: unknown[]): Promise<unknown> {
    if (method === 'fetch') return this.#fetch(args);
    if (method === 'resolve' && String(args[0]).startsWith('data:')) return null;
    if (method === 'resolve' || method === 'resolveSnapshotPath') return this.#remembered(method, args);
    if (method === 'resolveId') return this.#resolveId(args);
    if (method === 'onTaskArtifactRecord' || method === 'onTaskAnnotate') return args[1];
    if (method === 'onUnhandledError' && (await this.#ask(method, args))) this.#listener.unhandled(args[0]);
    if (method === 'onUserConsoleLog') await this.#printed(args[0] as { content: string });
    return REPORTING.test(method) ? null : this.#ask(method, args);
  }

  async #fetch([id, importer, environment, options]: unknown[]): Promise<unknown> {
    const { cached, forEnvironment = environment === '__vitest__' } = (options ?? {}) as FetchOptions;
    if (cached) return { cache: true };
    const args = [id, String(id).startsWith('/') ? undefined : importer, environment];
    const key = args.join('\0');
    let served = this.#answers.get(key) as Served | undefined;
    const text = this.#replacementOf(served?.module);
    if (text !== undefined) served = this.#replaced.get(key)?.find(([known]) => known === text)?.[1];
    else if (served?.module?.replaced !== undefined) served = undefined;
    if (!served) {
      served = (await this.#ask('fetch', [id, importer, environment, options])) as Served;
      this.#remember(key, served);
    }
    for (const observation of served.observations) this.#listener.observe(observation);
    if (served.failure) throw served.failure;
    this.#listener.fetched(served.module ?? {}, forEnvironment);
    // The module runner writes to what it is given.
    return { ...served.module };
  }

  async #printed(log: { content: string }): Promise<void> {
    this.#listener.printed(log.content);
    if (this.#listener.checksLogs())
      await this.#ask('onUserConsoleLog', [log]).catch((error: unknown) => this.#listener.unhandled(error));
  }

  /** vite-node asks this for what Vite did not resolve beforehand: a specifier that was computed, or is missing. */
  #resolveId(args: unknown[]): Promise<unknown> {
    const [specifier, importer] = [String(args[0]), String(args[1])];
    if (isAbsolute(importer) && !isInstalled(importer) && !isInstalled(specifier))
      this.#listener.observe({ kind: 'import', path: normalize(importer), specifier });
    return this.#remembered('resolveId', args);
  }

  #remember(key: string, served: Served): void {
    if (!served.module) return;
    const text = this.#replacementOf(served.module);
    // Until the module has been fetched as it is, a replaced one says which file the key leads to.
    if (text === undefined) this.#answers.set(key, served);
    else if (!this.#answers.has(key))
      this.#answers.set(key, { ...served, module: { ...served.module, replaced: true } });
    if (text !== undefined)
      this.#replaced.set(
        key,
        [[text, served] as const, ...(this.#replaced.get(key) ?? [])].slice(0, KEPT_TEXTS),
      );
  }

  #replacementOf({ file }: FetchedModule = {}): string | undefined {
    return typeof file === 'string' ? this.variant.get(normalize(file)) : undefined;
  }

  async #remembered(method: string, args: unknown[]): Promise<unknown> {
    const key = [method, ...args].join('\0');
    // What was missing may have been written since.
    if (!this.#answers.get(key)) this.#answers.set(key, await this.#ask(method, args));
    return this.#answers.get(key);
  }

  async #ask(method: string, args: unknown[]): Promise<unknown> {
    this.pending++;
    try {
      return await this.#executor.call(method, args);
    } finally {
      this.pending--;
    }
  }
}
