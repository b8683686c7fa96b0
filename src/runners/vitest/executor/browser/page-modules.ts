// Gives each page the modules of its own variant, from the Vite server that all the pages of a project share.
import { readFileSync } from 'node:fs';
import { dirname, isAbsolute, normalize, resolve } from 'node:path';
import type { TestProject } from 'vitest/node';
import type { Observation } from '../../../../model/inputs.ts';
import { memoized } from '../../../../model/memoized.ts';
import { fileDigest } from '../../../../project/digests.ts';
import { isInstalled } from '../../../../project/paths.ts';
import { kindOf } from '../../../../project/real-file.ts';
import type { FetchedModule, Served } from '../../worker/protocol.ts';
import type { ModuleServer } from '../module-server.ts';

type Server = TestProject['vite'];

/** What Vitest serves for itself, which may differ from page to page, and installed packages. */
const NOT_OF_PROJECT = /^\/(?:__vitest|@vite\/|@id\/(?:__x00__)?@?vitest)|\/node_modules\/|[?&]mock=manual/;

export interface PageServed extends Served {
  module?: FetchedModule & { map?: unknown };
}

/** A module's code as a function body, with the map back to the code that a browser gets. */
export interface Body {
  code: string;
  map: unknown;
}

export class PageModules {
  readonly #server: Server;
  readonly #modules: ModuleServer;
  readonly #mayLoad: (path: string) => boolean;
  readonly #bodies = new WeakMap<object, Promise<Body>>();
  readonly #isOfProject = new Map<string, boolean>();
  readonly #bundledFrom = memoized(projectFilesIn);

  constructor(server: Server, modules: ModuleServer, mayLoad: (path: string) => boolean) {
    this.#server = server;
    this.#modules = modules;
    this.#mayLoad = mayLoad;
    // A transform that Vite starts by itself could be handed another page's variant.
    this.#environment.config.dev.preTransformRequests = false;
  }

  /** Nothing if the URL names no module of the project or of one of its plugins. Vite serves all the rest. */
  async ofProject(requested: string, variant: ReadonlyMap<string, string>): Promise<PageServed | undefined> {
    const url = asViteNamesIt(requested);
    if (NOT_OF_PROJECT.test(requested) || !(this.#isOfProject.get(url) ?? (await this.#findOut(url))))
      return undefined;
    const fetch = (): Promise<FetchedModule> => this.#transform(url);
    return this.#modules.serve({ project: '', args: [url, '', 'client'], fetch }, variant);
  }

  /** Any other module, as Vite would serve it. Rejects if there is none. */
  other(requested: string): Promise<object & { code: string }> {
    return this.#environment.transformRequest(asViteNamesIt(requested)).then((result) => {
      if (!result) throw new Error(`Vite does not serve ${requested}.`);
      return result;
    });
  }

  bodyOf(module: { code?: string }): Promise<Body> {
    const body =
      this.#bodies.get(module) ??
      this.#server
        .ssrTransform(module.code ?? '', null, '/module.js')
        .then((made) => ({ code: made?.code ?? '', map: made?.map }));
    this.#bodies.set(module, body);
    return body;
  }

  /** Vite bundles a package of the project's own if the config tells it to, and reads that from the disk. */
  bundledInputs(): Observation[] {
    const { optimized = {}, chunks = {} } = this.#environment.depsOptimizer?.metadata ?? {};
    if (Object.values(optimized).every(({ src }) => src === undefined || isInstalled(src))) return [];
    return Object.values({ ...optimized, ...chunks }).flatMap(({ file }) => this.#bundledFrom(file));
  }

  get #environment(): Server['environments']['client'] {
    return this.#server.environments.client;
  }

  async #findOut(url: string): Promise<boolean> {
    const resolved = await this.#environment.pluginContainer.resolveId(url).catch(() => null);
    // A test may write the file that was missing.
    if (!resolved) return false;
    const path = resolved.id.replace(/\?.*$/, '');
    const isFile = isAbsolute(path) && kindOf(path) === 'file';
    const isOfProject = !isInstalled(path) && (!isFile || this.#mayLoad(path));
    this.#isOfProject.set(url, isOfProject);
    return isOfProject;
  }

  async #transform(url: string): Promise<NonNullable<PageServed['module']>> {
    const result = await this.#environment.transformRequest(url);
    const node = await this.#environment.moduleGraph.getModuleByUrl(url);
    if (!result || !node) throw new Error(`Vite does not serve ${url}.`);
    return { id: node.id ?? url, file: node.file, code: result.code, map: result.map };
  }
}

/** A URL without what only makes a browser load it as a module, or again. */
function asViteNamesIt(requested: string): string {
  const [path = '', query = ''] = decodeURI(requested).split(/\?(.*)/s);
  const kept = query.split('&').filter((part) => !/^(?:|import=?|browserv=\w*|t=\d{13})$/.test(part));
  const id = path.startsWith('/@id/') ? path.slice('/@id/'.length).replace('__x00__', '\0') : path;
  return kept.length > 0 ? `${id}?${kept.join('&')}` : id;
}

function projectFilesIn(bundle: string): Observation[] {
  if (kindOf(`${bundle}.map`) !== 'file') return [];
  const { sources = [] } = JSON.parse(readFileSync(`${bundle}.map`, 'utf8')) as { sources?: string[] };
  return sources
    .map((source) => normalize(resolve(dirname(bundle), source)))
    .filter((path) => !isInstalled(path) && kindOf(path) === 'file')
    .map((path) => ({ kind: 'file', path, digest: fileDigest(path), by: 'plugin' }));
}
