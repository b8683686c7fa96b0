import { readFileSync } from 'node:fs';
import { normalize } from 'node:path';
import type { TestProject } from 'vitest/node';
import { intercept, isRecord } from '../../../runtime/intercept.ts';
import type { FetchedModule } from '../../../runtime/vitest/protocol.ts';

type Fetch = (...args: unknown[]) => Promise<FetchedModule>;

interface Substitution {
  path: string;
  text: string;
  used: boolean;
}

/**
 * Gives each worker the modules of its own variant from one Vite server. A variant's text goes
 * through the project's whole plugin chain while no other transform runs, and then the module
 * graph is put back, so that no other worker can be handed it.
 */
export class ModuleServer {
  readonly #project: TestProject;
  readonly #fetch: Fetch;
  readonly #plain = new Map<string, Promise<FetchedModule>>();
  #underWay: Promise<unknown>[] = [];
  #exclusive: Promise<unknown> = Promise.resolve();

  constructor(project: TestProject, fetch: Fetch) {
    this.#project = project;
    this.#fetch = fetch;
  }

  async fetch(args: unknown[], variant: ReadonlyMap<string, string>): Promise<FetchedModule> {
    const plain = await this.#fetchPlain(args);
    const path = plain.file ? normalize(plain.file) : '';
    const text = variant.get(path);
    if (text === undefined) return plain;
    return this.#alone(() => this.#fetchReplaced(args, plain, { path, text, used: false }));
  }

  #fetchPlain(args: unknown[]): Promise<FetchedModule> {
    const [id, importer, environment] = args;
    const key = [id, String(id).startsWith('/') ? '' : importer, environment].join('\0');
    const known = this.#plain.get(key);
    if (known) return known;
    // A worker forgets its modules after each run, so there is never one to invalidate.
    const fetched = this.#exclusive.then(async () => ({
      ...(await this.#fetch(...args)),
      invalidate: false,
    }));
    this.#plain.set(key, fetched);
    // A test may write the file that was missing and import it again.
    this.#underWay.push(fetched.catch(() => this.#plain.delete(key)));
    return fetched;
  }

  #alone<T>(work: () => Promise<T>): Promise<T> {
    const result = Promise.all([this.#exclusive, ...this.#underWay]).then(work);
    this.#underWay = [];
    this.#exclusive = result.catch(() => undefined);
    return result;
  }

  async #fetchReplaced(
    args: unknown[],
    plain: FetchedModule,
    substitution: Substitution,
  ): Promise<FetchedModule> {
    const environment = this.#project.vite.environments[String(args[2])];
    const node = environment?.moduleGraph.getModuleById(plain.id ?? '');
    if (!environment || !node) return plain;
    const { pluginContainer } = environment;
    const { transformResult } = node;
    intercept(pluginContainer, 'load', async (loadArgs, call) => {
      const loaded = await call(loadArgs);
      return loadArgs[0] === node.id ? substitute(loaded, substitution) : loaded;
    });
    try {
      node.transformResult = null;
      return {
        ...(await this.#fetch(...args)),
        invalidate: false,
        replaced: substitution.used,
      } as FetchedModule;
    } finally {
      Reflect.deleteProperty(pluginContainer, 'load');
      node.transformResult = null;
      // Plugins for components remember the last text that they saw, for the file's other parts.
      if (!/\.(?:[cm]?[jt]sx?|json)$/.test(substitution.path)) await this.#fetch(...args);
      node.transformResult = transformResult;
    }
  }
}

/** A plugin that loads the file as something other than its text keeps its answer. */
function substitute(loaded: unknown, substitution: Substitution): unknown {
  const code = isRecord(loaded) ? loaded['code'] : loaded;
  if (code !== null && code !== undefined && code !== readFileSync(substitution.path, 'utf8')) return loaded;
  substitution.used = true;
  return isRecord(loaded) ? { ...loaded, code: substitution.text, map: null } : substitution.text;
}
