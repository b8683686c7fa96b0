// One page in a browser context of its own. Its frame for tests stands for a test process, and a new one gets empty storage.
import { randomUUID } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { normalize } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import type { TestProject } from 'vitest/node';
import { choiceOf } from '../../../../model/choice.ts';
import type { Ending, ErrorFacts } from '../../../../model/facts.ts';
import { entryPath } from '../../../../process/entry.ts';
import { digestOf } from '../../../../project/digests.ts';
import { spelledOnDisk } from '../../../../project/paths.ts';
import { FileLog } from '../../../../runtime/trace/file-log.ts';
import { VariantTexts } from '../../../../runtime/variant-texts.ts';
import type { RunRequest } from '../../../contract.ts';
import type { Collector } from '../../../shared/collector.ts';
import type { ExecutorRecorder } from '../../../shared/executor/recorder.ts';
import { textsByPath } from '../../../shared/variant-paths.ts';
import { Watchdog } from '../../../shared/watchdog.ts';
import {
  DROP_FRAME,
  RUN,
  SEND,
  type PageError,
  type PageEvent,
  type PageJob,
} from '../../worker/page-protocol.ts';
import { PageRun, type CommandGuard } from './command-guard.ts';
import {
  browserOf,
  internalsOf,
  providerOf,
  type DevToolsSession,
  type PlaywrightPage,
} from './internals.ts';
import { completed, placeInRunner, type Place } from './page-errors.ts';
import type { PageModules } from './page-modules.ts';
import { PageServer, type ServedRun } from './page-server.ts';

/** The commands that only move the mouse or press keys. */
const INPUT =
  /^__vitest_(?:(?:dbl|triple)?click|type|clear|fill|selectOptions|dragAndDrop|hover|tab|keyboard|wheel|cleanup)$/i;
/** Vitest's other commands. One of the project's own may keep a state in the browser or in the executor. */
const BUILT_IN = /^(?:__vitest_|(?:read|write|remove)File$)/;
/** Vitest sizes the frame with this before any test runs. */
const VIEWPORT = '__vitest_viewport';
const DROP_LIMIT_MS = 5_000;
const LOCAL_HOST = /^(?:localhost|127\.[\d.]+|\[::1\])$/;

export interface PageParts {
  root: string;
  install: string;
  project: TestProject;
  modules: PageModules;
  recorder: ExecutorRecorder;
  guard: CommandGuard;
}

/** What the executor knows of a run and the page does not. */
export type PageRequest = RunRequest & Pick<PageJob, 'moduleId' | 'poolId' | 'isCanary'>;

interface Running extends ServedRun {
  guarded: PageRun | undefined;
  receive(event: PageEvent): void;
  end(ending: Ending): void;
  hasInput?: true;
  hasTests?: true;
}

let script: string | undefined;

export class Page {
  readonly sessionId = randomUUID();
  readonly server: PageServer;
  readonly project: TestProject;
  port: number | undefined;
  /** How many runs its frame has begun. */
  runs = 0;
  isOpen = true;
  /** The frame is fit for no further run. */
  needsNewFrame = false;
  readonly #parts: PageParts;
  readonly #preloaded = new Set<string>();
  #opened: Promise<{ page: PlaywrightPage; devTools: DevToolsSession }> | undefined;
  #running: Running | undefined;
  /** Where a run has left something that the frame's own scrub cannot see. */
  readonly #left = new Set<'frame' | 'browser'>();

  constructor(parts: PageParts) {
    this.#parts = parts;
    this.project = parts.project;
    this.server = new PageServer(browserOf(parts.project).vite, parts.modules);
  }

  /** Feeds one run's events to the collector, under a watchdog. */
  async run(request: PageRequest, collector: Collector): Promise<Ending> {
    this.runs++;
    const { limit, rules } = request;
    const guarded = rules && new PageRun(rules, this.#parts.guard);
    const watchdog = new Watchdog(limit, collector);
    let done: (PageEvent & { type: 'done' }) | undefined;
    const ending = await new Promise<Ending>((end) => {
      const receive = (event: PageEvent): void => {
        if (event.type === 'done') done = event;
        else this.#take(event, running, collector);
        // Loading waits for Vite, which has to bundle and transform what no earlier run needed.
        if (event.type === 'step') watchdog.step(event.timeoutMs, event.step === 'load' ? limit.stepMs : 0);
        if (event.type === 'done') end({ kind: 'finished' });
      };
      const running = this.#begin(request, collector, { guarded, receive, end });
      void watchdog.hung.then(end);
      const crashed = (detail: string): void => end({ kind: 'crashed', step: collector.step, detail });
      this.#start(request, running).then(
        (detail) => detail !== undefined && crashed(detail),
        (error: unknown) => crashed(withNextStep(error)),
      );
    });
    watchdog.stop();
    const hasInput = this.#running?.hasInput;
    this.#running = this.server.run = undefined;
    guarded?.close();
    this.needsNewFrame ||= done?.reuse !== 'any-file';
    if (done) collector.take({ ...done, clean: done.clean && !this.needsNewFrame && this.#left.size === 0 });
    if (!done) this.close();
    // The mouse would hover over whatever the next run puts in its place.
    else if (hasInput) await (await this.#opened)?.page.mouse.move(-1, -1).catch(() => this.close());
    return ending;
  }

  /** Removes the frame and all that its runs stored. Closes the page, and gives false, if more than that may be left. */
  async renew(): Promise<boolean> {
    const { contextOptions } = (this.project.config.browser.provider?.options ?? {}) as {
      contextOptions?: { storageState?: unknown };
    };
    const isFit =
      this.isOpen && !this.#running && !this.#left.has('browser') && !this.server.hasServiceWorker;
    const isRenewed = isFit && !contextOptions?.storageState && (await this.#dropFrame().catch(() => false));
    if (!isRenewed) this.close();
    [this.runs, this.needsNewFrame] = [0, false];
    this.#left.clear();
    this.server.forgetFrame();
    return isRenewed;
  }

  /** Runs a command that the page's tests have called. */
  async command(name: string, call: () => unknown): Promise<unknown> {
    const running = this.#running;
    if (!running) throw new Error('Redproof refuses this command, as its run is over.');
    if (name === VIEWPORT && !running.hasTests) return call();
    if (INPUT.test(name)) {
      running.hasInput = true;
      return call();
    }
    if (name === VIEWPORT) this.#left.add('frame');
    if (!BUILT_IN.test(name)) this.#usedOutside(running);
    try {
      return await running.onBehalf(call);
    } finally {
      if (running.guarded?.journal.refresh().refused) running.take({ type: 'refused' });
    }
  }

  close(detail = 'The page was closed.'): void {
    if (!this.isOpen) return;
    this.isOpen = false;
    this.#running?.end({ kind: 'crashed', step: 'load', detail });
    const provider = providerOf(this.project);
    const closePage = async (): Promise<void> => {
      const page = provider.pages.get(this.sessionId);
      provider.pages.delete(this.sessionId);
      provider.contexts.delete(this.sessionId);
      await page?.context().close();
    };
    void this.#opened
      ?.then(closePage, closePage)
      .catch(() => undefined)
      .finally(() => this.server.close());
  }

  #begin(
    { variant }: PageRequest,
    collector: Collector,
    parts: Pick<Running, 'guarded' | 'receive' | 'end'>,
  ): Running {
    const { root, recorder, guard } = this.#parts;
    const log = new FileLog((seen) => collector.take({ type: 'inputs', inputs: [seen] }));
    return (this.#running = this.server.run =
      {
        ...parts,
        variant: new VariantTexts(textsByPath(root, variant)),
        log,
        take: (event) => collector.take(event),
        onBehalf: (work) => recorder.within({ log }, () => guard.within(parts.guarded, work)),
        failures: [],
      });
  }

  /** Resolves to why the run broke off, if it did. */
  async #start(request: PageRequest, { variant }: Running): Promise<string | undefined> {
    const { devTools } = await (this.#opened ??= this.#open());
    const { moduleId, poolId, isCanary } = request;
    const job: PageJob = {
      ...choiceOf(request),
      moduleId,
      poolId,
      isCanary,
      provided: { ...this.project.getProvidedContext() },
      texts: Object.fromEntries([...variant].map(([path, text]) => [spelledOnDisk(path), digestOf(text)])),
    };
    const expression = `${RUN}(${JSON.stringify(job)})`;
    const answer = (await devTools.send('Runtime.evaluate', { expression, awaitPromise: true })) as {
      result: { value?: string; description?: string };
    };
    return answer.result.value ?? answer.result.description;
  }

  async #open(): Promise<{ page: PlaywrightPage; devTools: DevToolsSession }> {
    this.port = await this.server.listen();
    // With `parallel`, Vitest gives no page the profile that a config may name, whose storage lasts.
    await internalsOf(this.project)._openBrowserPage(this.sessionId, {
      reject: ({ message }) => this.close(message),
      parallel: true,
    });
    const page = providerOf(this.project).pages.get(this.sessionId) as PlaywrightPage;
    page.on('crash', () => this.close('The page crashed, as happens when it runs out of memory.'));
    page.on('close', () => this.close());
    page.on('worker', () => (this.server.hasUnwatchedGlobal = true));
    for (const event of ['request', 'websocket'] as const)
      page.on(event, (made) => this.#requested(made.url()));

    const devTools = await page.context().newCDPSession(page);
    devTools.on('Runtime.bindingCalled', ({ payload }) => {
      for (const event of JSON.parse(payload) as PageEvent[]) this.#running?.receive(event);
    });
    // Playwright's own event for a new window may come after that window's first request.
    devTools.on('Page.windowOpen', () => (this.server.hasUnwatchedGlobal = true));
    const source = (script ??= readFileSync(entryPath('vitest-page.cjs'), 'utf8'));
    await Promise.all([
      devTools.send('Page.enable'),
      devTools.send('Runtime.addBinding', { name: SEND }),
      devTools.send('Page.addScriptToEvaluateOnNewDocument', { source, runImmediately: true }),
    ]);
    return { page, devTools };
  }

  async #dropFrame(): Promise<boolean> {
    const { page, devTools } = await (this.#opened ??= this.#open());
    const dropping = devTools.send('Runtime.evaluate', { expression: `${DROP_FRAME}()` }) as Promise<{
      result: { value?: boolean };
    }>;
    // What a run has left may keep the page busy for ever.
    const dropped = await Promise.race([dropping, sleep(DROP_LIMIT_MS, undefined, { ref: false })]);
    if (!dropped?.result.value || page.context().pages().length > 1) return false;
    await Promise.all([
      devTools.send('Storage.clearDataForOrigin', {
        origin: new URL(page.url()).origin,
        storageTypes: 'all',
      }),
      devTools.send('Network.clearBrowserCookies'),
      devTools.send('Page.resetNavigationHistory'),
    ]);
    return true;
  }

  /** The run has used something that may keep a state, as a database does. */
  #usedOutside({ log, guarded }: Running, remoteHost?: string): void {
    this.#left.add('browser');
    log.observe({ kind: 'trace', remoteHost });
    guarded?.note({ kind: 'socket' });
  }

  #requested(url: string): void {
    if (!/^(?:http|ws)s?:/.test(url) || this.server.isOwn(url) || !this.#running?.hasTests) return;
    const { hostname } = new URL(url);
    this.#usedOutside(this.#running, LOCAL_HOST.test(hostname) ? undefined : hostname);
  }

  #take(event: PageEvent, running: Running, collector: Collector): void {
    if (event.type === 'preloaded') {
      for (const url of event.urls) if (!this.server.isOfProject(url)) this.#preloaded.add(url);
      // A snapshot serializer or a script of the page's HTML is evaluated only once.
      if (event.urls.some((url) => this.server.isOfProject(url))) this.needsNewFrame = true;
    } else if (event.type === 'devtools') {
      this.#left.add('browser');
    } else if (event.type === 'evaluated') {
      this.server.evaluated(event.key);
    } else if (event.type === 'read') {
      running.log.read(normalize(event.path));
    } else if (event.type === 'result') {
      const errors = event.result.errors.map((error) => this.#completed(error, running));
      collector.take({ ...event, result: { ...event.result, errors } });
    } else if (event.type === 'error') {
      const error = this.#completed(event.error, running);
      if (error.phase !== 'unhandled' || this.#failsPlainRun(error)) collector.take({ ...event, error });
    } else {
      if (event.type === 'step') running.hasTests = true;
      collector.take(event);
    }
  }

  #failsPlainRun({ names: [name], message }: ErrorFacts): boolean {
    const { onUnhandledError: filter, dangerouslyIgnoreUnhandledErrors: ignored } =
      this.project.vitest.config;
    const error = Object.assign(new Error(message), { name, type: 'Unhandled Error' });
    return !ignored && this.#parts.recorder.sharing(() => filter?.(error)) !== false;
  }

  #completed(error: PageError, { failures: [failure] }: Running): ErrorFacts {
    const facts = completed(error, (url, position) => this.#placeOf(url, position));
    return error.phase === 'load' && failure !== undefined ? { ...facts, message: failure } : facts;
  }

  #placeOf(url: string, position: Omit<Place, 'file'>): Place | undefined {
    if (this.#preloaded.has(url)) return placeInRunner(this.#parts.install, position);
    const place = this.server.placeOf(url, position);
    if ('file' in place) return place;
    const frame = `    at ${place.url}:${place.line}:${place.column}`;
    const [parsed] = browserOf(this.project).parseErrorStacktrace(
      { message: '', stack: frame },
      { ignoreStackEntries: [] },
    );
    return parsed && { file: normalize(parsed.file), line: parsed.line, column: parsed.column };
  }
}

/** Playwright draws a box around its advice, and adds the whole log of the launch. */
function withNextStep(error: unknown): string {
  const [cause = ''] = (error instanceof Error ? error.message : String(error)).split('\n');
  if (!cause.startsWith('browserType.launch')) return cause;
  return `The project's Chromium did not start (${cause}). Run \`npx playwright install chromium\`, or name a browser in \`launchOptions.executablePath\`; Redproof never installs one.`;
}
