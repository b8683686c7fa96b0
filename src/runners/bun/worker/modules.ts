// Records the modules that Bun loads, and hands it the text that each has in this run.
import { dirname, extname, isAbsolute } from 'node:path';
import { readBytes } from '../../../project/digests.ts';
import { isInstalled } from '../../../project/paths.ts';
import { isOwnFile } from '../../../runtime/own-files.ts';
import type { FileLog } from '../../../runtime/trace/file-log.ts';
import { Bun } from './bun.ts';

const LOADERS: Record<string, string> = {
  '.js': 'jsx',
  '.jsx': 'jsx',
  '.mjs': 'js',
  '.cjs': 'js',
  '.ts': 'ts',
  '.mts': 'ts',
  '.cts': 'ts',
  '.tsx': 'tsx',
  '.json': 'json',
};
/** Bun's two other names for the variables, whose reads cannot be watched. */
const OTHER_ENV =
  /(?:\bBun|\bimport\s*\.\s*meta)\s*\.\s*env\b(?:\s*\.\s*(\w+))?|\{[^{}]*\benv\b[^{}]*\}\s*(?:from\s*['"]bun['"]|=\s*Bun\b)/g;
const IMPORTS_MACRO = /\btype['"]?\s*:\s*['"]macro['"]|\bfrom\s*['"]macro:/;
/** An import that names a loader, such as `with { type: 'text' }`. Bun does not tell a plugin of that. */
const IMPORTS_WITH_LOADER =
  /['"]([^'"\n]+)['"]\s*(?:,\s*\{\s*)?(?:with|assert)\s*:?\s*\{\s*['"]?type['"]?\s*:\s*['"](\w+)/g;
const READS_STACK = /\.stack\b|StackTrace\b/;

export interface ModuleHost {
  log(): FileLog | undefined;
  /** Records a module of the project, and gives its text for this run unless that is the one on disk. */
  textOf(path: string): string | undefined;
  /** Hears of a script that calls macros, which Bun runs apart from the guard and the record. Throws to refuse it. */
  callsMacros(path: string, text: string): void;
  /** Hears of each script of the project before it is evaluated. */
  loading?(text: string): void;
}

export class Modules {
  readonly #host: ModuleHost;
  /** The folders of Redproof's own preloads. */
  readonly #ownFolders: string[];
  /** These were left to the project's own plugins. */
  readonly #handedOn = new Set<string>();
  /** These are imported with another loader than their own, and so must stay as they are on disk. */
  readonly #withOtherLoader = new Set<string>();
  readonly #scripts: string[] = [];
  #hasLastPlugin = false;
  #readsStacks = false;

  constructor(host: ModuleHost, ownFolders: string[]) {
    this.#host = host;
    this.#ownFolders = ownFolders;
  }

  watch(): void {
    Bun.plugin({
      name: 'redproof',
      setup: (build) => {
        build.onLoad({ filter: /./ }, (module) => {
          const path = fileOf(module);
          if (!this.#isProjects(path)) return undefined;
          return this.#hasLastPlugin ? void this.#handedOn.add(path) : this.#load(path);
        });
        // Bun asks only about the imports that a module does not spell out at its top.
        build.onResolve({ filter: /./ }, ({ path: specifier, importer: path }) => {
          if (isAbsolute(path) && !isInstalled(path) && !isOwnFile(path))
            this.#host.log()?.observe({ kind: 'import', path, specifier });
        });
      },
    });
  }

  /** The first plugin that gives a text wins, so from now on those of the project's preloads have their turn first. */
  letPluginsGoFirst(): void {
    this.#hasLastPlugin = true;
    Bun.plugin({
      name: 'redproof-last',
      setup: (build) =>
        build.onLoad({ filter: /./ }, (module) =>
          this.#handedOn.delete(fileOf(module)) ? this.#load(fileOf(module)) : undefined,
        ),
    });
  }

  /** Records what is known only once the tests have ended. */
  end(): void {
    const log = this.#host.log();
    for (const path of this.#handedOn) log?.load(path);
    // The reading of a stack cannot be watched either.
    for (const path of this.#readsStacks ? this.#scripts : []) log?.observe({ kind: 'stack', path });
  }

  /** Records a file of an installed package. */
  #isProjects(path: string): boolean {
    if (isOwnFile(path) || this.#ownFolders.some((folder) => path.startsWith(folder))) return false;
    if (isInstalled(path)) this.#host.log()?.load(path);
    return isAbsolute(path) && !isInstalled(path);
  }

  #load(path: string): { contents: string; loader: string } | undefined {
    const loader = LOADERS[extname(path)];
    if (loader === undefined) {
      this.#host.log()?.load(path);
      return undefined;
    }
    const staysAsOnDisk = this.#withOtherLoader.has(path);
    if (staysAsOnDisk) this.#host.log()?.read(path);
    const contents = staysAsOnDisk ? undefined : this.#host.textOf(path);
    if (loader !== 'json') this.#scan(path, contents);
    return contents === undefined ? undefined : { contents, loader };
  }

  #scan(path: string, given: string | undefined): void {
    let text: string;
    try {
      text = given ?? readBytes(path).toString();
    } catch {
      // Bun reports that it is missing.
      return;
    }
    this.#scripts.push(path);
    this.#readsStacks ||= READS_STACK.test(text);
    for (const [, name] of text.includes('env') ? text.matchAll(OTHER_ENV) : [])
      this.#host.log()?.observe(name ? { kind: 'variable', name } : { kind: 'variables', prefix: '' });
    if (IMPORTS_MACRO.test(text)) this.#host.callsMacros(path, text);
    for (const [, specifier = '', loader] of text.includes('type')
      ? text.matchAll(IMPORTS_WITH_LOADER)
      : []) {
      const imported = resolved(specifier, dirname(path));
      if (imported && loader !== 'macro' && loader !== LOADERS[extname(imported)])
        this.#withOtherLoader.add(imported);
    }
    this.#host.loading?.(text);
  }
}

function resolved(specifier: string, folder: string): string | undefined {
  try {
    return fileOf({ path: Bun.resolveSync(specifier, folder) });
  } catch {
    // Bun reports that it is missing.
    return undefined;
  }
}

/** An import may add a query to the path, to get a new copy of the module. */
function fileOf({ path }: { path: string }): string {
  return path.replace(/(?<=\.\w+)\?.*$/s, '');
}
