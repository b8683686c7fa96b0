// Has the modules that Node would keep evaluated afresh for each run, and notices where that is not possible.
import fs from 'node:fs';
import Module, { isBuiltin } from 'node:module';
import { isAbsolute, normalize, sep } from 'node:path';
import { fileURLToPath, pathToFileURL, URL as NodeUrl } from 'node:url';
import { types } from 'node:util';
import { isInstalled } from '../../project/paths.ts';
import { abandonRun } from '../abandon.ts';
import { intercept } from '../intercept.ts';
import type { Recorder } from '../trace/recorder.ts';
import { cacheCommonJs } from './commonjs.ts';
import { EsModules, type Namespace } from './es-modules.ts';
import { CAN_REQUIRE } from './required-modules.ts';

interface Loader {
  _cache: Record<string, Module | undefined>;
  _resolveFilename(request: unknown, parent: unknown): string;
}

const loader = Module as unknown as Loader;
const QUOTED_SPECIFIER = /\b(?:from|import)\s*\(?\s*["'`]([\w:/]+)["'`]/g;

export interface RenewalOptions {
  /** Matches the files of the runner's own packages, which stay. */
  runnerFiles?: RegExp;
  /** What the runner exports to every test. */
  runnerExports?: readonly unknown[];
  /** Renew the project's modules too, and from the first run on. Otherwise only installed packages are. */
  includesProject?: boolean;
}

/**
 * The first generation of packages is loaded by Node, as in a plain run. For each later one, the CommonJS
 * modules are dropped from `require.cache`, and `EsModules` takes the place of Node's loader of ES modules.
 */
export class ModuleRenewal {
  /** How many times the packages have been renewed. */
  generation: number;
  /** False once Node keeps a module that a test has used. */
  canRenew = true;
  /** Whether a test has loaded any package in a way that this has seen. */
  hasLoaded = false;
  /** The modules that the runner and its environment have loaded, which stay. */
  #keptModules: Set<string> | undefined;
  /** The modules that are being evaluated now, innermost last. */
  readonly #loading: string[] = [];
  readonly #recorder: Recorder;
  readonly #options: RenewalOptions;
  readonly #esModules: EsModules;
  /** The ES modules that `require` has loaded, and that a later generation evaluates afresh. */
  readonly #requiredEsModules = new Set<string>();
  #unseenFolders = 0;

  constructor(recorder: Recorder, options: RenewalOptions) {
    this.#recorder = recorder;
    this.#options = options;
    this.generation = options.includesProject ? 1 : 0;
    this.#esModules = new EsModules({
      evaluates: (file) => this.#evaluates(file),
      loaded: (file) => recorder.log?.load(file),
      projectText: (file) => recorder.textToEvaluate(file),
      importKept: (url) => this.#importKept(url),
      unrecorded: (work) => recorder.unrecorded(work),
    });
  }

  /** The first call fixes what stays: the runner is ready, and no project code has run. */
  begin(): void {
    if (this.#keptModules) return;
    this.#keptModules = new Set(Object.keys(loader._cache));
    cacheCommonJs({
      evaluates: (file) => this.#evaluates(file),
      loaded: (file) => this.#recorder.log?.load(file),
      importDynamically: (...given) => this.#esModules.import(...given),
      requireEsModule: (...given) => this.#requireEsModule(...given),
    });
    intercept(Module, '_load', (args, call) =>
      isBuiltin(String(args[0])) ? call(args) : this.#require(args, call),
    );
    // Node's loader reads an ES module by its URL, in one of these ways.
    intercept(fs, 'readFileSync', (args, call) => this.#showBuiltIns(args[0], call(args)));
    intercept(fs.promises, 'readFile', (args, call) => {
      const reading = call(args) as Promise<unknown>;
      return args[0] instanceof NodeUrl ? reading.then((text) => this.#showBuiltIns(args[0], text)) : reading;
    });
  }

  /** Whether a file is one of the project or of a package that a test has loaded. */
  isRenewed(file: string): boolean {
    return !this.#isRunners(file) && !this.#keptModules?.has(file);
  }

  /** Imports a package for a test. `load` has Vitest import it, by the given function or else with Node's loader. */
  async import(id: string, load: (importer?: () => Promise<unknown>) => Promise<unknown>): Promise<unknown> {
    const file = fileOf(id);
    this.hasLoaded = true;
    // A package that loads before the tests do, or under an id that names no file, stays.
    if (file !== undefined && this.#addsNothingToRunner(file)) return load();
    if (!this.#keptModules || file === undefined || this.#keptModules.has(file)) this.#usedKeptModule();
    if (this.generation === 0 || file === undefined) return load();
    const url = id.startsWith('file:') ? id : pathToFileURL(file).href;
    return load(async () => (await this.#esModules.import(url, url)).namespace);
  }

  /** Evaluates a project file as the program that Node was started with. */
  async runAsMain(file: string): Promise<void> {
    await this.#esModules.runAsMain(file);
  }

  /** Evaluates a module that the runner has been told to load, and gives its exports. */
  load(file: string): Promise<unknown> {
    return this.#esModules.load(file);
  }

  renew(): void {
    if (this.hasLoaded) this.generation++;
    this.#esModules.forget();
    for (const [file, module] of Object.entries(loader._cache)) {
      if (!this.isRenewed(file)) continue;
      delete loader._cache[file];
      // Node's loader of ES modules may hold the module, which must not keep a whole generation alive.
      if (module instanceof Module) module.children = [];
    }
  }

  #isRunners(file: string): boolean {
    return this.#options.runnerFiles?.test(file) ?? false;
  }

  /** Whether a module that stays exports only what a test could also import from the runner. */
  #addsNothingToRunner(file: string): boolean {
    const exports: unknown = this.#keptModules?.has(file) && loader._cache[file]?.exports;
    const values = typeof exports === 'object' && exports !== null ? Object.values(exports) : [];
    return values.length > 0 && values.every((value) => this.#options.runnerExports?.includes(value));
  }

  /** Whether Redproof compiles the file, in the place of Node. */
  #evaluates(file: string): boolean {
    if (this.generation === 0 || !this.isRenewed(file)) return false;
    if (!isInstalled(file) && !this.#options.includesProject) return false;
    // Node remembers what it has found around a path, and another run may have written something else there.
    if (this.#recorder.log?.isOwn(file)) this.#usedKeptModule();
    return true;
  }

  /** `isHooked` says that a hook of `require` may have changed the text. */
  #requireEsModule(file: string, text: string, isHooked: boolean): { exports: unknown } | undefined {
    if (!this.isRenewed(file)) return undefined;
    if (!CAN_REQUIRE || isHooked || !(isInstalled(file) || this.#options.includesProject)) {
      this.#usedKeptModule();
      return undefined;
    }
    this.#requiredEsModules.add(file);
    if (this.generation > 0) return { exports: this.#esModules.require(file) };
    this.#showBuiltIns(pathToFileURL(file), text);
    return undefined;
  }

  async #importKept(url: string): Promise<Namespace> {
    if (isBuiltin(url)) process.getBuiltinModule(url);
    // A module that is missing keeps nothing.
    const namespace = (await import(url)) as Namespace;
    if (!isBuiltin(url) && !this.#isRunners(url)) this.#usedKeptModule();
    return namespace;
  }

  /** In a later generation, the module may hold what an earlier run left. */
  #usedKeptModule(): void {
    this.canRenew = false;
    if (this.generation > 0) abandonRun();
  }

  /** Has the scrub watch the built-in modules that an ES module names, since no hook sees Node import them. */
  #showBuiltIns(url: unknown, text: unknown): unknown {
    if (!(url instanceof NodeUrl) || !/\.m?js$/.test(url.pathname) || this.#isRunners(url.href)) return text;
    for (const [, id = ''] of String(text).matchAll(QUOTED_SPECIFIER))
      if (isBuiltin(id)) process.getBuiltinModule(id);
    return text;
  }

  #require(args: unknown[], call: (args: unknown[]) => unknown): unknown {
    const [request, parent] = args as [string, Module | undefined];
    // Without a parent, the module is one that `import` loads.
    if (!parent?.filename) return this.#evaluating(request, () => call(args));
    let file: string;
    try {
      file = loader._resolveFilename(request, parent);
    } catch {
      return call(args);
    }
    if (!this.isRenewed(parent.filename)) {
      // The runner or the environment loads a module late, and holds on to it.
      if (this.isRenewed(file) && loader._cache[file]?.loaded) this.canRenew = false;
      this.#keptModules?.add(file);
      return call(args);
    }
    this.hasLoaded = true;
    // Where the project's modules are renewed, a test gets the runner as it gets any module.
    const isRunner = this.#options.includesProject && this.#isRunners(file);
    if ((!this.isRenewed(file) && !isRunner) || file.endsWith('.node')) this.#usedKeptModule();

    // Node remembers each `require` by its parent's folder. It would take a remembered module that
    // `import` has scanned and not yet evaluated for a circular one, and give its empty exports.
    const { path } = parent;
    const isOnlyScanned = (): boolean =>
      loader._cache[file]?.loaded === false && !this.#loading.includes(file);
    if (this.generation > 0 && isOnlyScanned()) parent.path = path + `${sep}.`.repeat(++this.#unseenFolders);
    try {
      const exports = this.#evaluating(file, () => call(args));
      const isKeptByNode = types.isModuleNamespaceObject(exports) && !this.#requiredEsModules.has(file);
      if (!isRunner && (isOnlyScanned() || isKeptByNode)) this.#usedKeptModule();
      return exports;
    } finally {
      parent.path = path;
    }
  }

  #evaluating<T>(file: string, evaluate: () => T): T {
    this.#loading.push(file);
    try {
      return evaluate();
    } finally {
      this.#loading.pop();
    }
  }
}

function fileOf(id: string): string | undefined {
  if (id.startsWith('file:')) return fileURLToPath(id);
  return isAbsolute(id) ? normalize(id) : undefined;
}
