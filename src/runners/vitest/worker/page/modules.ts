// Evaluates the project's modules and packages anew for each run of a used page, since a browser never forgets one.
import { MODULE_PATH, STACK_PATH, type PageModule } from '../page-protocol.ts';
import { preloaded } from './preloaded.ts';
import { emit } from './stand-ins/events.ts';

type Exports = Record<string, unknown>;
type Body = (...parameters: unknown[]) => Promise<void>;

/** The names through which Vite's transform for servers imports and exports. */
const PARAMETERS = ['exports', 'exportName', 'exportAll', 'import', 'dynamic_import', 'import_meta']
  .map((name) => `__vite_ssr_${name}__`)
  .join();
const VITE_CLIENT = '/@vite/client';

// Taken before any test can replace them.
const request = fetch.bind(window);
// oxlint-disable-next-line no-eval -- this is how a module is compiled
const compile = globalThis.eval;
const { defineProperty, create } = Object;
const { origin } = location;
const Url = URL;

export class ModuleRenewal {
  /** By URL and the name of the variant's text. */
  readonly #compiled = new Map<string, { key: number; body: Body }>();
  readonly #paths = new Map<string, string | undefined>();
  readonly #own = new Map<string, Promise<Exports>>();
  #evaluated = new Map<string, { exports: Exports; ended: Promise<void> }>();
  #texts: Record<string, string> = {};
  readonly #markHoldsState: () => void;

  constructor(markHoldsState: () => void) {
    this.#markHoldsState = markHoldsState;
  }

  begin(texts: Record<string, string>): void {
    this.#evaluated = new Map();
    this.#texts = texts;
  }

  /** `importers` are the modules that wait for this one, the nearest last. */
  async import(specifier: string, importers: readonly string[] = []): Promise<Exports> {
    const url = new Url(specifier, importers.at(-1) ?? origin).href;
    if (preloaded.has(url) || url === origin + VITE_CLIENT) return this.#importOwn(url);
    if (!url.startsWith(`${origin}/`)) {
      this.#markHoldsState();
      return import(url) as Promise<Exports>;
    }
    let module = this.#evaluated.get(url);
    if (!module) {
      const exports = create(null, { [Symbol.toStringTag]: { value: 'Module' } }) as Exports;
      module = { exports, ended: this.#evaluate(url, exports, [...importers, url]) };
      this.#evaluated.set(url, module);
    }
    if (!importers.includes(url)) await module.ended;
    return module.exports;
  }

  #importOwn(url: string): Promise<Exports> {
    const loading = this.#own.get(url) ?? (import(url) as Promise<Exports>);
    this.#own.set(url, loading);
    // Vite's client would put a style into the element of an earlier run, which has been removed.
    return url.endsWith(VITE_CLIENT) ? loading.then((client) => ({ ...client, updateStyle })) : loading;
  }

  async #evaluate(url: string, exports: Exports, importers: string[]): Promise<void> {
    const { key, body } = await this.#compile(url);
    emit({ type: 'evaluated', key });
    const exportName = (name: string, get: () => unknown): void =>
      void defineProperty(exports, name, { enumerable: true, configurable: true, get });
    const exportAll = (from: Exports): void => {
      for (const name in from)
        if (name !== 'default' && !(name in exports)) exportName(name, () => from[name]);
    };
    const importNames = async (
      specifier: string,
      wanted?: { importedNames?: string[] },
    ): Promise<Exports> => {
      const imported = await this.import(specifier, importers);
      const isInCycle = importers.includes(new Url(specifier, url).href);
      const missing = isInCycle ? undefined : wanted?.importedNames?.find((name) => !(name in imported));
      if (missing === undefined) return imported;
      throw new SyntaxError(
        `The requested module '${specifier}' does not provide an export named '${missing}'`,
      );
    };
    const resolve = (specifier: string): string => new Url(specifier, url).href;
    const importLater = (specifier: unknown): Promise<Exports> => this.import(resolve(String(specifier)));
    await body(exports, exportName, exportAll, importNames, importLater, { url, resolve });
  }

  async #compile(url: string): Promise<{ key: number; body: Body }> {
    const nameOf = (): string => `${url} ${this.#texts[this.#paths.get(url) ?? '']}`;
    const known = this.#paths.has(url) && this.#compiled.get(nameOf());
    if (known) return known;
    const response = await request(origin + MODULE_PATH + encodeURIComponent(url.slice(origin.length)));
    const { key, path, code, failure } = (await response.json()) as PageModule;
    if (code === undefined) throw new TypeError(failure);
    const text = `(async function(${PARAMETERS}){"use strict";\n${code}\n})\n//# sourceURL=${origin}${STACK_PATH}${key}`;
    const compiled = { key, body: compile(text) as Body };
    this.#paths.set(url, path);
    this.#compiled.set(nameOf(), compiled);
    return compiled;
  }
}

function updateStyle(id: string, css: string): void {
  const style = Object.assign(document.createElement('style'), { textContent: css });
  style.setAttribute('type', 'text/css');
  style.setAttribute('data-vite-dev-id', id);
  document.head.append(style);
}
