// Evaluates ES modules afresh. Node's own loader never forgets a module, so `vm` does that.
import { readFileSync } from 'node:fs';
import Module, { isBuiltin } from 'node:module';
import { basename, dirname, extname, join } from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';
import type { Module as VmModule } from 'node:vm';
import { isInstalled } from '../../project/paths.ts';
import { abandonRun } from '../abandon.ts';
import { isRecord } from '../intercept.ts';
import { wrapperOf } from './commonjs.ts';
import { requireAtOnce } from './required-modules.ts';
import { SourceTextModule, SyntheticModule } from './vm-modules.ts';

export interface EsModuleHost {
  /** Whether the file is one that is evaluated afresh. */
  evaluates(file: string): boolean;
  /** Records a file of a package. */
  loaded(file: string): void;
  /** Records a file of the project, and gives its text for this run unless that is the one on disk. */
  projectText(file: string): string | undefined;
  /** Has Node import any other module, such as a built-in one or the runner. */
  importKept(url: string): Promise<Namespace>;
  /** Runs the loader's own reads, which are no inputs. */
  unrecorded<T>(work: () => T): T;
}

export type Namespace = Record<string, unknown>;

/** What is known of a file. That lasts for all generations, unless the file is the project's and its text changes. */
type Known =
  | { format: 'module'; text: string; code: string; cachedData?: Buffer }
  /** `names` are those that Node's loader exports from it. They are missing until that loader has been asked. */
  | { format: 'commonjs'; names?: string[] };

/** The exports of a CommonJS module that stand for all of `module.exports`. */
const WHOLE_EXPORTS = new Set(['default', 'module.exports']);
/** Code that may see every name which another module exports. */
const IMPORTS_ALL_NAMES = /\b(?:import|export)\b[^;'"]*\*/;

// Taken before any test can replace them.
const read = readFileSync;
const { entries, keys, hasOwn } = Object;
/** Absent where Node does not load TypeScript. */
const stripTypes =
  (Reflect.get(process.features, 'typescript') === 'strip' || undefined) &&
  (Reflect.get(Module, 'stripTypeScriptTypes') as (text: string) => string);
const loader = Module as unknown as {
  _cache: Record<string, Module | undefined>;
  _load(file: string, parent?: null, isMain?: boolean): Namespace;
};

export class EsModules {
  readonly #host: EsModuleHost;
  readonly #resolved = new Map<string, string>();
  readonly #known = new Map<string, Known>();
  /** The modules of this generation, by URL. */
  readonly #modules = new Map<string, Promise<VmModule>>();
  /** Those of them that have been made, as `require` cannot wait for one. */
  readonly #made = new Map<string, VmModule>();
  /** The `type` in the nearest manifest, by folder. */
  readonly #packageTypes = new Map<string, unknown>();
  #main: string | undefined;
  /** Two graphs that share a module cannot be linked at once. */
  #linking: Promise<unknown> = Promise.resolve();

  constructor(host: EsModuleHost) {
    this.#host = host;
  }

  forget(): void {
    this.#modules.clear();
    this.#made.clear();
    this.#linking = Promise.resolve();
  }

  async runAsMain(file: string): Promise<void> {
    // Promises that are made now carry the caller's asynchronous context on to the modules.
    this.forget();
    this.#main = file;
    await this.load(file);
  }

  /** Evaluates a file of either format, and gives its exports. */
  async load(file: string): Promise<unknown> {
    const url = pathToFileURL(file).href;
    if (this.#isEsModule(file, this.#textOf(file) ?? '')) return (await this.import(url, url)).namespace;
    return loader._load(file, null, file === this.#main);
  }

  /** Resolves, links and evaluates a module, as `import()` does. */
  async import(specifier: string, parentUrl: string, attributes: object = {}): Promise<VmModule> {
    const linked = this.#linking.then(async () => {
      const module = await this.#moduleFor(specifier, parentUrl, attributes);
      if (module.status === 'unlinked')
        await module.link((inner, { identifier }, extra) =>
          this.#moduleFor(inner, identifier, extra.attributes),
        );
      return module;
    });
    this.#linking = linked.catch(() => undefined);
    const module = await linked;
    await module.evaluate();
    return module;
  }

  /** Evaluates an ES module as `require` does, and gives what that returns. */
  require(file: string): unknown {
    const own = new Set<VmModule>();
    const url = pathToFileURL(file).href;
    try {
      const root = this.#moduleAtOnce(url, own);
      if (!(root instanceof SourceTextModule)) abandonRun();
      return requireAtOnce(root, (specifier, { identifier }, attributes) =>
        this.#moduleAtOnce(this.#urlOf(specifier, identifier, attributes), own, identifier),
      );
    } catch {
      return abandonRun();
    }
  }

  /** `own` holds the modules that this call of `require` has made. Any other must have been evaluated. */
  #moduleAtOnce(url: string, own: Set<VmModule>, importerUrl = url): VmModule {
    const made = this.#made.get(url);
    if (made && (own.has(made) || made.status === 'evaluated')) return made;
    if (isBuiltin(url)) {
      const exports = process.getBuiltinModule(url) as Namespace;
      const valueOf = (name: string): unknown => (name === 'default' ? exports : exports[name]);
      const module = exporting(url, [...keys(exports), 'default'], () => valueOf);
      return this.#modules.has(url) ? module : this.#keep(url, module, own);
    }
    const file = fileURLToPath(url);
    // Node rejects a cycle through `require`.
    const isUnderWay =
      this.#modules.has(url) || (url !== importerUrl && loader._cache[file]?.loaded === false);
    const known = (!isUnderWay && this.#learn(file)) || abandonRun();
    if (known.format === 'commonjs' && !known.names) {
      // Only Node's loader knows the names, so the module exports just `default`. An import of another name fails
      // to link, which abandons the run, but `*` would silently see too few.
      const importer = this.#known.get(fileURLToPath(importerUrl));
      if (importer?.format !== 'module' || IMPORTS_ALL_NAMES.test(importer.code)) abandonRun();
      return this.#moduleOf(url, file, known);
    }
    return this.#keep(url, this.#moduleOf(url, file, known), own);
  }

  /** Makes a module the one that every later `require` or `import` of this generation gets. */
  #keep(url: string, module: VmModule, own: Set<VmModule>): VmModule {
    own.add(module);
    this.#made.set(url, module);
    this.#modules.set(url, Promise.resolve(module));
    return module;
  }

  #moduleFor(specifier: string, parentUrl: string, attributes: object): Promise<VmModule> {
    const url = this.#urlOf(specifier, parentUrl, attributes);
    const module = this.#modules.get(url) ?? this.#create(url);
    this.#modules.set(url, module);
    return module;
  }

  #urlOf(specifier: string, parentUrl: string, attributes: object): string {
    const key = `${parentUrl}\0${specifier}`;
    const url = this.#resolved.get(key) ?? import.meta.resolve(specifier, parentUrl);
    this.#resolved.set(key, url);
    // Node rejects an import with any other attributes, by an error of its own.
    const required = /^file:[^?#]*\.json(?:[?#]|$)/.test(url) ? 'type,json' : '';
    if (entries(attributes).join() !== required) abandonRun();
    return url;
  }

  async #create(url: string): Promise<VmModule> {
    const file = url.startsWith('file:') ? fileURLToPath(url) : '';
    const known = file !== '' && this.#learn(file);
    if (!known) {
      const namespace = await this.#host.importKept(url);
      const kept = exporting(url, keys(namespace), () => (name) => namespace[name]);
      // The named exports of a built-in module keep the values that they had at its first import.
      if (isBuiltin(url)) this.#made.set(url, kept);
      return kept;
    }
    if (known.format === 'commonjs') known.names ??= keys((await import(url)) as Namespace);
    const module = this.#moduleOf(url, file, known);
    this.#made.set(url, module);
    return module;
  }

  #moduleOf(url: string, file: string, known: Known): VmModule {
    this.#known.set(file, known);
    if (isInstalled(file)) this.#host.loaded(file);
    if (known.format === 'commonjs')
      return exporting(url, known.names ?? ['default'], () => commonJsExports(file));

    const module = new SourceTextModule(known.code, {
      identifier: url,
      cachedData: known.cachedData,
      initializeImportMeta: (meta) => {
        const resolve = (specifier: string, parent = url): string => import.meta.resolve(specifier, parent);
        Object.assign(meta, { dirname: dirname(file), filename: file, resolve, url });
        if ('main' in import.meta) Object.assign(meta, { main: file === this.#main });
      },
      importModuleDynamically: (specifier, _, attributes) => this.import(specifier, url, attributes),
    });
    // Under Node 20, `import()` fails in a module that was made from cached data.
    if (!known.cachedData && !/\bimport\s*\(/.test(known.text))
      known.cachedData = (module as typeof module & { createCachedData(): Buffer }).createCachedData();
    return module;
  }

  /** Nothing for a file that is left to Node, as one that is missing or is no script. */
  #learn(file: string): Known | undefined {
    if (!this.#host.evaluates(file)) return undefined;
    const [known, isPackage, extension] = [this.#known.get(file), isInstalled(file), extname(file)];
    if (known && isPackage) return known;
    const isTypeScript = !isPackage && !!stripTypes && /^\.m?ts$/.test(extension);
    const onDisk = isTypeScript || /^\.(?:[cm]?js|json)$/.test(extension) ? this.#textOf(file) : undefined;
    if (onDisk === undefined) return undefined;
    if (extension === '.json') return { format: 'commonjs', names: ['default'] };
    if (!this.#isEsModule(file, onDisk)) {
      // What Node exports from a project's CommonJS module depends on its text, which a mutant changes.
      return isPackage ? { format: 'commonjs' } : undefined;
    }
    const text = (isPackage ? undefined : this.#host.projectText(file)) ?? onDisk;
    if (known?.format === 'module' && known.text === text) return known;
    return { format: 'module', text, code: isTypeScript && stripTypes ? stripTypes(text) : text };
  }

  #isEsModule(file: string, text: string): boolean {
    if (/\.[cm][jt]s$/.test(file)) return /\.m[jt]s$/.test(file);
    const type = this.#packageTypeOf(dirname(file));
    if (type === 'module' || type === 'commonjs') return type === 'module';
    // As Node does, take a file for an ES module if it does not compile as CommonJS.
    return !wrapperOf(file.endsWith('.ts') && stripTypes ? stripTypes(text) : text, file);
  }

  #packageTypeOf(folder: string): unknown {
    if (this.#packageTypes.has(folder)) return this.#packageTypes.get(folder);
    const text = this.#textOf(join(folder, 'package.json'));
    const manifest: unknown = text && JSON.parse(text);
    const hasOuter = text === undefined && dirname(folder) !== folder && basename(folder) !== 'node_modules';
    const type = hasOuter ? this.#packageTypeOf(dirname(folder)) : isRecord(manifest) && manifest['type'];
    this.#packageTypes.set(folder, type);
    return type;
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
  const exports = loader._load(file);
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
