// Makes Node evaluate installed packages afresh for each run, and notices where it could not.
import fs from 'node:fs';
import Module, { isBuiltin } from 'node:module';
import { extname, isAbsolute, normalize, sep } from 'node:path';
import { fileURLToPath, URL as NodeUrl } from 'node:url';
import { types } from 'node:util';
import { callers } from '../../../runtime/callers.ts';
import { intercept } from '../../../runtime/intercept.ts';
import { RUNNER_FILES } from './protocol.ts';

interface Loader {
  _cache: Record<string, { loaded: boolean } | undefined>;
  _resolveFilename(request: unknown, parent: unknown): string;
  /** Absent before Node 22.15. */
  registerHooks?(hooks: { resolve: Resolve }): unknown;
}
type Resolve = (specifier: string, context: ResolveContext, next: NextResolve) => { url: string };
type NextResolve = (specifier: string, context: ResolveContext) => { url: string };
interface ResolveContext {
  conditions: readonly string[];
  parentURL?: string;
}

const loader = Module as unknown as Loader;
const CALLER_DEPTH = 12;

/**
 * A CommonJS module is dropped from `require.cache`. Node never forgets an ES module, so that is
 * imported under a URL with the number of the generation. What it imports in turn gets that number
 * from a module hook, and without such hooks it cannot be renewed.
 */
export class PackageRenewal {
  /** How many times the packages have been renewed. */
  generation = 0;
  /** False once Node keeps a module that a test has used. */
  isPossible = true;
  /** The modules that the runner and its environment have loaded, which stay. */
  #lasting: Set<string> | undefined;
  /** The modules that are being evaluated now, innermost last. */
  readonly #loading: string[] = [];
  /** The files that the tests of this generation have imported. */
  readonly #imported = new Set<string>();
  #hasHooks = false;
  #hasLoaded = false;

  /** Whether a test has loaded any package in a way that this has seen. */
  get hasLoaded(): boolean {
    return this.#hasLoaded;
  }

  /** The first call fixes what stays: the runner is ready, and no project code has run. */
  begin(): void {
    if (this.#lasting) return;
    this.#lasting = new Set(Object.keys(loader._cache));
    intercept(Module, '_load', (args, call) =>
      isBuiltin(String(args[0])) ? call(args) : this.#require(args, call),
    );
    // This is how Node's loader reads an ES module.
    intercept(fs.promises, 'readFile', (args, call) => {
      const file = args[0] instanceof NodeUrl ? fileOf(args[0].href) : undefined;
      if (file && callers(CALLER_DEPTH)[0]?.startsWith('node:internal/modules/')) this.#importedByNode(file);
      return call(args);
    });
  }

  /** Whether a file is one of the project or of a package that a test has loaded. */
  isRenewed(file: string): boolean {
    return !RUNNER_FILES.test(file) && !this.#lasting?.has(file);
  }

  /** Imports a package for a test. `load` is given the id to import. */
  async import(id: string, load: (id: string) => Promise<unknown>): Promise<unknown> {
    const file = fileOf(id);
    // A package that loads before the tests do, or under an id that names no file, stays.
    if (!this.#lasting || file === undefined) {
      this.isPossible = false;
      return load(id);
    }
    this.#hasLoaded = true;
    this.#imported.add(file);
    if (!this.#hasHooks && loader.registerHooks) {
      loader.registerHooks({ resolve: (...args) => this.#resolve(...args) });
      this.#hasHooks = true;
    }
    try {
      return await load(this.#numbered(id));
    } finally {
      const isCommonJs = loader._cache[file] !== undefined;
      if (this.#lasting.has(file) || !(isCommonJs || this.#hasHooks)) this.isPossible = false;
    }
  }

  renew(): void {
    if (this.#hasLoaded) this.generation++;
    this.#imported.clear();
    for (const file of Object.keys(loader._cache)) if (this.isRenewed(file)) delete loader._cache[file];
  }

  #require(args: unknown[], call: (args: unknown[]) => unknown): unknown {
    const [request, parent] = args as [string, Module | undefined];
    // Without a parent, the module is one that `import` loads.
    if (!parent?.filename) {
      this.#importedByNode(request);
      return this.#evaluating(request, () => call(args));
    }
    let file: string;
    try {
      file = loader._resolveFilename(request, parent);
    } catch {
      return call(args);
    }
    if (!this.isRenewed(parent.filename)) {
      // The runner or the environment loads a module late, and holds on to it.
      if (this.isRenewed(file) && loader._cache[file]?.loaded) this.isPossible = false;
      this.#lasting?.add(file);
      return call(args);
    }
    this.#hasLoaded = true;
    if (!this.isRenewed(file)) this.isPossible = false;

    // Node remembers each `require` by its parent's folder. It would take a remembered module that
    // `import` has scanned and not yet evaluated for a circular one, and give its empty exports.
    const { path } = parent;
    const isCircular = this.#loading.includes(file);
    if (this.generation > 0) parent.path = path + `${sep}.`.repeat(this.generation);
    try {
      const exports = this.#evaluating(file, () => call(args));
      const wasNotEvaluated = !isCircular && loader._cache[file]?.loaded === false;
      if (wasNotEvaluated || types.isModuleNamespaceObject(exports) || file.endsWith('.node'))
        this.isPossible = false;
      return exports;
    } finally {
      parent.path = path;
    }
  }

  /** Without module hooks, only what a test imports itself gets the number of the generation. */
  #importedByNode(file: string): void {
    if (!this.#hasHooks && this.isRenewed(file) && !this.#imported.has(file)) this.isPossible = false;
  }

  #evaluating<T>(file: string, evaluate: () => T): T {
    this.#loading.push(file);
    try {
      return evaluate();
    } finally {
      this.#loading.pop();
    }
  }

  #resolve(specifier: string, context: ResolveContext, next: NextResolve): { url: string } {
    const resolved = next(specifier, context);
    const [importer, file] = [fileOf(context.parentURL ?? ''), fileOf(resolved.url)];
    const byTest =
      importer !== undefined && this.isRenewed(importer) && !context.conditions.includes('require');
    if (!byTest || isBuiltin(resolved.url) || RUNNER_FILES.test(resolved.url)) return resolved;
    if (file === undefined || this.#lasting?.has(file)) this.isPossible = false;
    return { ...resolved, url: this.#numbered(resolved.url) };
  }

  /** Vitest tells an ES module by the end of its id, so the id keeps its extension there. */
  #numbered(id: string): string {
    if (this.generation === 0 || id.includes('generation=')) return id;
    return `${id}${id.includes('?') ? '&' : '?'}generation=${this.generation}${extname(id)}`;
  }
}

function fileOf(id: string): string | undefined {
  if (id.startsWith('file:')) return fileURLToPath(id);
  return isAbsolute(id) ? normalize(id) : undefined;
}
