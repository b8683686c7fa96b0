// The server of one page. It has a port of its own, which tells whose run a request belongs to, and leads to Vite.
import { once } from 'node:events';
import { createServer, type IncomingMessage, type Server, ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { isAbsolute, join, normalize } from 'node:path';
import type { TestProject } from 'vitest/node';
import type { Observation } from '../../../../model/inputs.ts';
import { isInstalled, spelledOnDisk } from '../../../../project/paths.ts';
import type { FileLog } from '../../../../runtime/trace/file-log.ts';
import type { RunEvent } from '../../../../runtime/events.ts';
import { intercept, isRecord } from '../../../../runtime/intercept.ts';
import { MODULE_PATH, STACK_PATH, type PageModule } from '../../worker/page-protocol.ts';
import { originIn, placeInModule, type Place } from './page-errors.ts';
import type { Body, PageModules, PageServed } from './page-modules.ts';

/** What Vite takes for a request for a module, whatever the browser wants it for. */
const MODULE_URL =
  /^[^?]*\.(?:[cm]?[jt]sx?|css|s[ac]ss|less|styl)(?:$|\?)|[?&](?:import|html-proxy)(?:$|[=&])/;
const STYLE_URL = /^[^?]*\.(?:css|s[ac]ss|less|styl)(?:$|\?)/;
const VITESTS_OWN = /^\/(?:__vitest|@vite\/|@id\/|\?sessionId=)|[?&]mock=manual/;

/** Installed code. It changes only when Vite bundles again, which closes every page. */
const UNCHANGING = /^\/(?:__vitest_browser__|@vite)\/|^[^?]*\/node_modules\/[^?]*\.m?js(?:$|\?v=\w+$)/;

/** The run under way in a page, as its server sees it. */
export interface ServedRun {
  variant: ReadonlyMap<string, string>;
  log: FileLog;
  take(event: RunEvent): void;
  /** Does work that the page asked for, whose reads are inputs of the run and whose changes are guarded. */
  onBehalf<T>(work: () => T): T;
  /** Why modules could not be transformed, which the browser does not tell. */
  failures: string[];
}

const byPort = new Map<number | undefined, PageServer>();

/** Makes a Vite server hand each page's requests for the project's modules to that page's server. */
export function servePages({ middlewares }: TestProject['vite']): void {
  const at = middlewares.stack.findIndex(
    ({ handle }) => Reflect.get(handle, 'name') === 'viteTransformMiddleware',
  );
  if (at === -1) throw new Error('Redproof does not know how this version of Vite serves modules.');
  const serve = async (
    request: IncomingMessage,
    response: ServerResponse,
    next: (error?: unknown) => void,
  ): Promise<void> => {
    try {
      if (await byPort.get(request.socket.localPort)?.serveModule(request, response)) return;
    } catch (error) {
      return next(error);
    }
    next();
  };
  const handle = (request: IncomingMessage, response: ServerResponse, next: () => void): void =>
    void serve(request, response, next);
  middlewares.stack.splice(at, 0, { route: '', handle });
}

export class PageServer {
  run: ServedRun | undefined;
  /** The page has started a worker or opened a window, whose modules report nothing and cannot be told from its own. */
  hasUnwatchedGlobal = false;
  hasServiceWorker = false;
  readonly #vite: TestProject['vite'];
  readonly #modules: PageModules;
  readonly #http: Server;
  /** The project's modules as the browser loaded them, by URL without its origin. */
  readonly #loaded = new Map<string, PageServed>();
  /** By key: the modules that the page evaluates by itself. */
  readonly #given: { url: string; served?: PageServed; body?: Body }[] = [];
  #port: number | undefined;
  /** The host of the first request, which is for Vitest's top window. */
  #host: string | undefined;
  /** A service worker has started, whose `importScripts` looks like a page's request for a classic script. */
  #mayImportScripts = false;

  constructor(vite: TestProject['vite'], modules: PageModules) {
    this.#vite = vite;
    this.#modules = modules;
    this.#http = createServer((request, response) => this.#receive(request, response));
    this.#http.on('upgrade', (...upgrade: unknown[]) => vite.httpServer?.emit('upgrade', ...upgrade));
  }

  async listen(): Promise<number> {
    await once(this.#http.listen(0, 'localhost'), 'listening');
    this.#port = (this.#http.address() as AddressInfo).port;
    byPort.set(this.#port, this);
    return this.#port;
  }

  close(): void {
    byPort.delete(this.#port);
    this.#http.close().closeAllConnections();
  }

  forgetFrame(): void {
    this.hasUnwatchedGlobal = false;
    this.#loaded.clear();
    this.#given.length = 0;
  }

  isOwn(url: string): boolean {
    return URL.canParse(url) && new URL(url).port === String(this.#port);
  }

  /** Whether the browser has loaded a file of the project from this URL. */
  isOfProject(url: string): boolean {
    return this.#loaded.get(pathOf(url))?.module?.stamp !== undefined;
  }

  evaluated(key: number): void {
    const { served } = this.#given[key] ?? {};
    if (served) this.#record(served);
  }

  /** Where a position in a page's stack lies in the project. For any other module, its URL and its position there. */
  placeOf(url: string, position: Omit<Place, 'file'>): Place | { url: string; line: number; column: number } {
    const path = pathOf(url);
    const given = path.startsWith(STACK_PATH)
      ? this.#given[Number(path.slice(STACK_PATH.length))]
      : undefined;
    // The page puts one line before a body.
    const { line, column } =
      (given && originIn(given.body?.map, { ...position, line: position.line - 1 })) ?? position;
    const { file, map } = (given ? given.served : this.#loaded.get(path))?.module ?? {};
    if (file && isAbsolute(file)) return placeInModule({ file, map }, { line, column });
    return { url: given ? new URL(given.url, url).href : url, line, column };
  }

  /** False if the request is for Vite itself. */
  async serveModule(request: IncomingMessage, response: ServerResponse): Promise<boolean> {
    const { url = '', headers, method } = request;
    const use = headers['sec-fetch-dest'] ?? '';
    const isCode = /script|worker|worklet/.test(use);
    this.hasServiceWorker ||= use === 'serviceworker';
    const isStyle = STYLE_URL.test(url) && !!headers.accept?.includes('text/css');
    const wanted = isStyle ? `${url}${url.includes('?') ? '&' : '?'}direct` : url;
    const mayBeModule = method === 'GET' && (isCode || MODULE_URL.test(url));
    const served = mayBeModule
      ? await this.#modules.ofProject(wanted, this.run?.variant ?? new Map())
      : undefined;
    if (!served) return false;

    this.#loaded.set(url, served);
    // A frame of another origin, as a sandboxed one is, cannot reach the page's probes.
    const isOwnOrigin = headers.host === this.#host && headers['sec-fetch-site'] === 'same-origin';
    const mayBeImportScripts =
      this.#mayImportScripts && use === 'script' && headers['sec-fetch-mode'] === 'no-cors';
    // A service worker passes requests on without saying what they are for.
    const isEvaluated =
      (use === 'script' || this.hasServiceWorker) && use !== 'serviceworker' && !this.hasUnwatchedGlobal;
    this.#record(served, isEvaluated && isOwnOrigin && !mayBeImportScripts);
    if (served.failure) this.run?.failures.push(served.failure.message);
    response.writeHead(served.module ? 200 : 500, {
      ...this.#vite.config.server.headers,
      'Content-Type': isStyle ? 'text/css' : 'text/javascript',
    });
    response.end(served.module?.code);
    return true;
  }

  #receive(request: IncomingMessage, response: ServerResponse): void {
    const { url = '' } = request;
    this.#host ??= request.headers.host;
    // Vite answers for its public folder before `serveModule` is asked.
    const use = request.headers['sec-fetch-dest'] ?? '';
    this.hasUnwatchedGlobal ||= /^(?:shared)?worker|worklet/.test(use);
    this.#mayImportScripts ||= use === 'serviceworker';
    if (url.startsWith(MODULE_PATH)) {
      void this.#give(decodeURIComponent(url.slice(MODULE_PATH.length))).then((module) =>
        response.end(JSON.stringify(module)),
      );
      return;
    }
    const pass = (): void => void this.#vite.httpServer?.emit('request', request, response);
    setCaching(response, UNCHANGING.test(url));
    const { run } = this;
    if (!run || VITESTS_OWN.test(url) || isInstalled(url)) return pass();
    // A plugin may answer any request, from whatever it reads.
    const isScript = use === 'script';
    const files = this.#filesAt(url);
    if (files.public) run.log.read(files.public);
    if (!isScript) run.log.read(files.own);
    else response.once('finish', () => this.#loaded.has(url) || run.log.read(files.own));
    return isScript ? pass() : run.onBehalf(pass);
  }

  /** The files that Vite would answer a request with. It lists its public folder only once. */
  #filesAt(url: string): { own: string; public?: string } {
    const { root, publicDir } = this.#vite.config;
    const path = url
      .replace(/[?#].*$/, '')
      .replace(/(?:%[\da-f]{2})+/gi, (bytes) => Buffer.from(bytes.replaceAll('%', ''), 'hex').toString());
    if (path.startsWith('/@fs/')) return { own: normalize(path.replace(/^\/@fs(?:\/(?=\w:))?/, '')) };
    return { own: join(root, path), public: publicDir ? join(publicDir, path) : undefined };
  }

  async #give(url: string): Promise<PageModule> {
    const given: { url: string; served?: PageServed; body?: Body } = { url };
    const key = this.#given.push(given) - 1;
    try {
      const served = (given.served = await this.#modules.ofProject(url, this.run?.variant ?? new Map()));
      if (served?.failure) {
        this.#record(served);
        throw served.failure;
      }
      given.body = await this.#modules.bodyOf(served?.module ?? (await this.#modules.other(url)));
      const file = served?.module?.file;
      return { key, code: given.body.code, path: file ? spelledOnDisk(normalize(file)) : undefined };
    } catch (error) {
      if (!given.served) this.run?.log.read(this.#filesAt(url).own);
      return { key, failure: error instanceof Error ? error.message : String(error) };
    }
  }

  /** Unless the page itself evaluates a module, nothing tells what of it ran, or switches a mutant on in it. */
  #record({ module, observations }: PageServed, isEvaluated = true): void {
    const { id = '', file, stamp, replaced = false } = module ?? {};
    const path = file && isAbsolute(file) && stamp ? normalize(file) : undefined;
    const inputs: Observation[] = [...observations];
    if (path) inputs.push({ kind: 'module', path, stamp: replaced ? undefined : stamp });
    this.run?.take({ type: 'inputs', inputs });
    if (path && replaced) this.run?.take({ type: 'applied', path });
    // With a query, such as `?raw`, a plugin has read the file for itself.
    if (path && (!isEvaluated || (id.includes('?') && !replaced && this.run?.variant.has(path))))
      this.run?.log.read(path);
  }
}

/**
 * A new frame must ask again for all but installed code, to get its own variant and to have its reads seen.
 * Vitest 5 lets the browser keep the project's modules, and replaces `setHeader` to enforce that.
 */
function setCaching(response: ServerResponse, mayKeep: boolean): void {
  intercept(response, 'writeHead', (args, call) => {
    const caching = mayKeep && args[0] === 200 ? 'max-age=86400, immutable' : 'no-store';
    ServerResponse.prototype.setHeader.call(response, 'Cache-Control', caching);
    for (const headers of args.filter(isRecord)) delete headers['Cache-Control'];
    return call(args);
  });
}

function pathOf(url: string): string {
  return url.replace(/^https?:\/\/[^/]+/, '');
}
