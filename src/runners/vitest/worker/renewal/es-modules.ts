// Evaluates the ES modules of packages afresh. Node's own loader never forgets a module, so `vm` does that.
import { readFileSync } from 'node:fs';
import Module from 'node:module';
import { basename, dirname, extname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import type { Module as VmModule } from 'node:vm';
import { isRecord } from '../../../../runtime/intercept.ts';
import { wrapperOf } from './commonjs.ts';
import { SourceTextModule, SyntheticModule } from './vm-modules.ts';

export interface EsModuleHost {
  /** Whether the module is a file of a package that is being evaluated afresh. */
  isCached(file: string): boolean;
  loaded(file: string): void;
  /** Has Node import any other module, such as a built-in one or the runner. */
  importKept(url: string): Promise<Namespace>;
  /** Runs the loader's own reads, which are no inputs. */
  unrecorded<T>(work: () => T): T;
}

export type Namespace = Record<string, unknown>;

/** What is known of a file, in every generation. */
type Known =
  | { format: 'module'; text: string; cachedData?: Buffer }
  /** `names` are those that Node's loader exports from it. */
  | { format: 'commonjs'; names: string[] };

/** The exports of a CommonJS module that stand for all of `module.exports`. */
const WHOLE_EXPORTS = new Set(['default', 'module.exports']);

// Taken before any test can replace them.
const read = readFileSync;
const { keys, hasOwn } = Object;

export class EsModules {
  readonly #host: EsModuleHost;
  readonly #resolved = new Map<string, string>();
  readonly #known = new Map<string, Known>();
  /** The modules of this generation, by URL. */
  readonly #modules = new Map<string, Promise<VmModule>>();
  /** Two graphs that share a module cannot be linked at once. */
  #linking: Promise<unknown> = Promise.resolve();

  constructor(host: EsModuleHost) {
    this.#host = host;
  }

  forget(): void {
    this.#modules.clear();
    this.#linking = Promise.resolve();
  }

  /** Resolves, links and evaluates a module, as `import()` does. */
  async import(specifier: string, parentUrl: string): Promise<VmModule> {
    const linked = this.#linking.then(async () => {
      const module = await this.#moduleFor(specifier, parentUrl);
      if (module.status === 'unlinked')
        await module.link((inner, { identifier }) => this.#moduleFor(inner, identifier));
      return module;
    });
    this.#linking = linked.catch(() => undefined);
    const module = await linked;
    await module.evaluate();
    return module;
  }

  #moduleFor(specifier: string, parentUrl: string): Promise<VmModule> {
    const key = `${parentUrl}\0${specifier}`;
    const url = this.#resolved.get(key) ?? import.meta.resolve(specifier, parentUrl);
    this.#resolved.set(key, url);
    const module = this.#modules.get(url) ?? this.#create(url);
    this.#modules.set(url, module);
    return module;
  }

  async #create(url: string): Promise<VmModule> {
    const file = url.startsWith('file:') ? fileURLToPath(url) : '';
    const known = this.#host.isCached(file) && (this.#known.get(file) ?? (await this.#learn(file, url)));
    if (!known) {
      const namespace = await this.#host.importKept(url);
      return exporting(url, keys(namespace), () => (name) => namespace[name]);
    }
    this.#known.set(file, known);
    this.#host.loaded(file);
    if (known.format === 'commonjs') return exporting(url, known.names, () => commonJsExports(file));

    const module = new SourceTextModule(known.text, {
      identifier: url,
      cachedData: known.cachedData,
      initializeImportMeta: (meta) => {
        const resolve = (specifier: string, parent = url): string => import.meta.resolve(specifier, parent);
        Object.assign(meta, { dirname: dirname(file), filename: file, resolve, url });
      },
      importModuleDynamically: (specifier) => this.import(specifier, url),
    });
    // Under Node 20, `import()` fails in a module that was made from cached data.
    if (!known.cachedData && !/\bimport\s*\(/.test(known.text))
      known.cachedData = (module as typeof module & { createCachedData(): Buffer }).createCachedData();
    return module;
  }

  /** Nothing for a file that is missing or is no script, which is left to Node. */
  async #learn(file: string, url: string): Promise<Known | undefined> {
    const extension = extname(file);
    const text = /^\.(?:[cm]?js|json)$/.test(extension) ? this.#textOf(file) : undefined;
    if (text === undefined) return undefined;
    if (extension === '.json') return { format: 'commonjs', names: ['default'] };
    const isEsModule =
      extension === '.js' ? this.#liesInEsPackage(file) || !wrapperOf(text, file) : extension === '.mjs';
    if (isEsModule) return { format: 'module', text };
    return { format: 'commonjs', names: keys((await import(url)) as Namespace) };
  }

  #liesInEsPackage(path: string): boolean {
    const folder = dirname(path);
    if (folder === path || basename(folder) === 'node_modules') return false;
    const text = this.#textOf(join(folder, 'package.json'));
    if (text === undefined) return this.#liesInEsPackage(folder);
    const manifest: unknown = JSON.parse(text);
    return isRecord(manifest) && manifest['type'] === 'module';
  }

  #textOf(file: string): string | undefined {
    try {
      return this.#host.unrecorded(() => read(file, 'utf8')).replace(/^\uFEFF/, '');
    } catch {
      return undefined;
    }
  }
}

/** A module with these exports. `evaluate` runs in the module's turn, and gives the value of each. */
function exporting(url: string, names: string[], evaluate: () => (name: string) => unknown): VmModule {
  const module = new SyntheticModule(
    names,
    () => {
      const valueOf = evaluate();
      for (const name of names) module.setExport(name, valueOf(name));
    },
    { identifier: url },
  );
  return module;
}

function commonJsExports(file: string): (name: string) => unknown {
  const exports = (Module as unknown as { _load(file: string): Namespace })._load(file);
  return (name) => {
    if (WHOLE_EXPORTS.has(name)) return exports;
    try {
      return hasOwn(exports, name) ? exports[name] : undefined;
    } catch {
      // Node too exports nothing for a getter that throws.
      return undefined;
    }
  };
}
