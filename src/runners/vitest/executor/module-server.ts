// Transforms modules for the workers through the project's Vite server, and records what each transform read.
import { readFileSync } from 'node:fs';
import { isAbsolute, normalize, resolve } from 'node:path';
import type { TestProject } from 'vitest/node';
import type { ModuleStamp, Observation } from '../../../model/inputs.ts';
import { digestOf, fileDigest } from '../../../project/digests.ts';
import { isInstalled } from '../../../project/paths.ts';
import { kindOf } from '../../../project/real-file.ts';
import type { Instrumented } from '../../../runtime/instrument.ts';
import { intercept, isRecord } from '../../../runtime/intercept.ts';
import { KEPT_TEXTS, type FetchedModule, type Served } from '../worker/protocol.ts';
import type { ExecutorRecorder } from '../../shared/executor/recorder.ts';
import { watchKeptReads } from './plugin-reads.ts';
import { hasOnlyKnownPlugins, mayKeepReads } from './plugins.ts';

type Server = TestProject['vite'];
type Environment = Server['environments'][string];

/** A worker's request for a module. */
export interface Wanted {
  project: string;
  /** The id, the importer and the environment, then options. */
  args: unknown[];
  fetch: (args: unknown[]) => Promise<FetchedModule>;
}

/** Gives a module function probes, where the session records. */
export type Instrument = (path: string, bytes: Buffer) => Instrumented | undefined;

/**
 * Gives each worker the modules of its own variant from one Vite server. A variant's text goes
 * through the project's whole plugin chain while no other transform runs, and then the module
 * graph is put back, so that no other worker can be handed it.
 */
export class ModuleServer {
  readonly #server: Server;
  readonly #recorder: ExecutorRecorder;
  readonly #knownPlugins: boolean;
  readonly #plain = new Map<string, Promise<Served>>();
  readonly #replaced = new WeakMap<Served, (readonly [text: string, served: Promise<Served>])[]>();
  /** By environment and id, since Vite transforms a module once under all the names that lead to it. */
  readonly #loaded = new Map<string, { path: string; stamp: ModuleStamp; read: Observation[] }>();
  #substitution: { id: string; text: string; used: boolean } | undefined;
  #underWay: Promise<unknown>[] = [];
  #exclusive: Promise<unknown> = Promise.resolve();

  constructor(server: Server, recorder: ExecutorRecorder, instrument: Instrument) {
    this.#server = server;
    this.#recorder = recorder;
    this.#knownPlugins = hasOnlyKnownPlugins(server);
    // A framework's plugin may run Babel with the project's own plugins.
    if (server.config.plugins.some((plugin) => plugin.transform && mayKeepReads(plugin)))
      recorder.shared.log.observe({ kind: 'comments-read' });
    for (const environment of Object.values(server.environments)) {
      for (const plugin of environment.plugins.filter(mayKeepReads)) watchKeptReads(plugin, recorder);
      // The runner's own environments serve the global set-up and custom environments.
      const probes: Instrument =
        this.#knownPlugins && !environment.name.startsWith('__') ? instrument : () => undefined;
      intercept(environment.pluginContainer, 'load', async (args, call) =>
        this.#load(environment, String(args[0]), await call(args), probes),
      );
    }
  }

  async serve(wanted: Wanted, variant: ReadonlyMap<string, string>): Promise<Served> {
    const plain = await this.#servePlain(wanted);
    const text = variant.get(normalize(plain.module?.file ?? ''));
    if (text === undefined) return plain;
    const recent = this.#replaced.get(plain) ?? [];
    const served =
      recent.find(([known]) => known === text)?.[1] ??
      this.#alone(() => this.#serveReplaced(wanted, plain, text));
    this.#replaced.set(
      plain,
      [[text, served] as const, ...recent.filter(([known]) => known !== text)].slice(0, KEPT_TEXTS),
    );
    return served;
  }

  /** Forgets each module whose text on disk is no longer what was transformed. */
  refresh(): Promise<void> {
    // What a run asks for from now on waits for this, and so must not be waited for.
    const earlier = [...this.#plain];
    return this.#alone(async () => {
      const edited = [...this.#loaded].filter(([, { path, stamp }]) => fileDigest(path) !== stamp.digest);
      const paths = new Set(edited.map(([, { path }]) => path));
      for (const [key] of edited) this.#loaded.delete(key);
      for (const { moduleGraph } of Object.values(this.#server.environments)) {
        // The module's importers stay as they are, because their code names it by its path alone.
        for (const node of moduleGraph.idToModuleMap.values())
          if (paths.has(normalize(node.file ?? ''))) node.transformResult = null;
      }
      for (const [key, served] of earlier) {
        if (paths.has(normalize((await served).module?.file ?? ''))) this.#plain.delete(key);
      }
    });
  }

  /** For when Vite has dropped all that it transformed. */
  forgetAll(): void {
    this.#plain.clear();
  }

  #servePlain(wanted: Wanted): Promise<Served> {
    const [id, importer, environment] = wanted.args;
    const key = [wanted.project, id, String(id).startsWith('/') ? '' : importer, environment].join('\0');
    const known = this.#plain.get(key);
    if (known) return known;
    const served = this.#exclusive.then(() => this.#transform(wanted));
    this.#plain.set(key, served);
    // A test may write the file that was missing and import it again.
    this.#underWay.push(served.then(({ module }) => module ?? this.#plain.delete(key)));
    return served;
  }

  #alone<T>(work: () => Promise<T>): Promise<T> {
    const result = Promise.all([this.#exclusive, ...this.#underWay]).then(work);
    this.#underWay = [];
    this.#exclusive = result.catch(() => undefined);
    return result;
  }

  async #serveReplaced(wanted: Wanted, plain: Served, text: string): Promise<Served> {
    const id = plain.module?.id ?? '';
    const node = this.#server.environments[String(wanted.args[2])]?.moduleGraph.getModuleById(id);
    if (!node) return plain;
    const { transformResult } = node;
    const substitution = (this.#substitution = { id, text, used: false });
    node.transformResult = null;
    const served = await this.#transform(wanted);
    this.#substitution = undefined;
    node.transformResult = null;
    // Plugins for components remember the last text that they saw, for the file's other parts.
    if (!/\.(?:[cm]?[jt]sx?|json)$/.test(id)) await this.#transform(wanted);
    node.transformResult = transformResult;
    return served.module ? { ...served, module: { ...served.module, replaced: substitution.used } } : served;
  }

  /** Never rejects: what a failed transform read is an input too. */
  async #transform({ args, fetch }: Wanted): Promise<Served> {
    const [url, importer, environment] = args.map(String) as [string, string, string];
    const scope = this.#recorder.scope('plugin');
    const outcome = await this.#recorder
      .within(scope, () => fetch(args))
      .then(
        (module) => ({ module }),
        (error: unknown) => ({ failure: asError(error) }),
      );
    const id = 'module' in outcome ? outcome.module.id : await this.#idOf(url, importer, environment);
    const loaded = this.#loaded.get(`${environment} ${id}`);
    // Vite's own look-ups are for resolving imports, which a record covers in another way.
    const read = scope.observations.filter(
      (seen) =>
        !('path' in seen && seen.path === loaded?.path) &&
        !(this.#knownPlugins && (seen.kind === 'entry' || seen.kind === 'size')),
    );
    if (loaded && !this.#substitution) loaded.read.push(...read);
    const observations = [
      ...new Set([...(loaded?.read ?? []), ...read]),
      ...this.#unspelled(url, importer, loaded?.path),
    ];
    if ('module' in outcome) {
      // A worker forgets its modules after each run, so there is never one to invalidate.
      return { module: { ...outcome.module, invalidate: false, stamp: loaded?.stamp }, observations };
    }
    if (id === undefined && isAbsolute(importer))
      observations.push({ kind: 'unresolved', path: normalize(importer), specifier: url });
    if (loaded)
      observations.push({ kind: 'module', path: loaded.path, stamp: { ...loaded.stamp, probed: false } });
    return { ...outcome, observations };
  }

  async #idOf(url: string, importer: string, environment: string): Promise<string | undefined> {
    const resolving = this.#server.environments[environment]?.pluginContainer.resolveId(url, importer);
    return (await resolving?.catch(() => null))?.id;
  }

  /** Vite has resolved what a module spells out. Anything else that it is asked for was computed, or is missing. */
  #unspelled(url: string, importer: string, found: string | undefined): Observation[] {
    if (!isAbsolute(importer) || isInstalled(importer) || url.startsWith('/@') || isInstalled(url)) return [];
    const meant = url.startsWith('/') ? [resolve(this.#server.config.root, `.${url}`), url] : [url];
    if (found !== undefined && meant.includes(found)) return [];
    return meant.map((specifier) => ({ kind: 'import', path: normalize(importer), specifier }));
  }

  /** `loaded` is what the plugins made of the id; without that, Vite would read the file. */
  #load({ name }: Environment, id: string, loaded: unknown, instrument: Instrument): unknown {
    const path = normalize(id.replace(/\?.*$/, ''));
    if (!isAbsolute(path) || isInstalled(path) || kindOf(path) !== 'file') return loaded;
    const bytes = readFileSync(path);
    const code = isRecord(loaded) ? loaded['code'] : loaded;
    const byPlugin = code !== null && code !== undefined;
    // Some versions of Vite ask for the answer as an object with more in it.
    const asLoaded = (text: string): unknown =>
      isRecord(loaded) ? { ...loaded, code: text, map: null } : text;
    if (this.#substitution?.id === id) {
      // A plugin that loads the file as something other than its text keeps its answer.
      this.#substitution.used = !byPlugin || code === bytes.toString();
      return this.#substitution.used ? asLoaded(this.#substitution.text) : loaded;
    }
    const instrumented = byPlugin || id.includes('?') ? undefined : instrument(path, bytes);
    const stamp = instrumented?.stamp ?? { digest: digestOf(bytes), probed: false };
    this.#loaded.set(`${name} ${id}`, { path, stamp, read: this.#loaded.get(`${name} ${id}`)?.read ?? [] });
    return instrumented?.stamp.probed ? asLoaded(instrumented.text) : loaded;
  }
}

/** Vitest passes on the failure of a plugin as a plain object. */
function asError(thrown: unknown): Error {
  if (thrown instanceof Error) return thrown;
  if (!isRecord(thrown) || typeof thrown['message'] !== 'string') return new Error(String(thrown));
  return Object.assign(new Error(thrown['message']), { stack: thrown['stack'] });
}
