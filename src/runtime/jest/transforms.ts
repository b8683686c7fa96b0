import { randomUUID } from 'node:crypto';
import { readFileSync } from 'node:fs';
import type { ModuleStamp } from '../../model/inputs.ts';
import { PROBE_GLOBAL } from '../../model/variant.ts';
import { digestOf } from '../../project/digests.ts';
import { isInstalled } from '../../project/paths.ts';
import type { Instrumented } from '../instrument.ts';
import { intercept } from '../intercept.ts';
import type { Recorder } from '../recorder.ts';
import type { ProjectConfig, ScriptTransformer } from './internals.ts';
import { checksTypes, keepsBodiesLocal, onlyChecksTypes } from './protocol.ts';
import { TransformReads } from './transform-reads.ts';

/** The text on disk, one with probes and one with switches. */
const KEPT_TEXTS = 3;

type Variant = ReadonlyMap<string, string>;
export type Instrument = (path: string, bytes: Buffer) => Instrumented;

/** Gives Jest's transformer the variant's text, and keeps each result for as long as its text is the same. */
export class Transforms {
  readonly #config: ProjectConfig;
  readonly #recorder: Recorder;
  readonly #reads: TransformReads;
  readonly #instrument: Instrument | undefined;
  readonly #checksTypes: boolean;
  readonly #onDisk = new Map<string, Instrumented & { source: string }>();
  readonly #results = new Map<string, { text: string; result: unknown }[]>();
  /** The text on disk of the files whose replacement the type checker now holds. */
  #displaced = new Map<string, string>();
  #variant: Variant = new Map();
  /** Keeps what depends on a variant apart in the session's cache, whatever key the transformer gives. */
  #salt = '';
  #lastAsync: Promise<unknown> = Promise.resolve();

  constructor(config: ProjectConfig, recorder: Recorder, instrument: Instrument | undefined) {
    this.#config = config;
    this.#recorder = recorder;
    this.#reads = new TransformReads(recorder, config.cacheDirectory, onlyChecksTypes(config));
    this.#instrument = instrument;
    this.#checksTypes = checksTypes(config);
  }

  /** Jest makes a transformer for each run. */
  adopt(transformer: ScriptTransformer, variant: Variant): void {
    this.#variant = this.#checksTypes ? withTypedProbes(variant) : variant;
    this.#reads.begin(variant);
    // Jest's own memory goes by modification time, which a variant does not change.
    transformer._cache = { ...transformer._cache, transformedFiles: new Map() };
    intercept(transformer, '_buildCacheKeyFromFileInfo', (args, call) => {
      const salt = this.#isTypedByVariant(String(args[1])) ? this.#salt : '';
      return digestOf(`${String(call(args))}\0${String(args[0])}\0${salt}`);
    });
    if (this.#checksTypes) this.#informChecker(transformer);
    this.#salt = this.#checksTypes ? digestOf(JSON.stringify([...this.#variant])) : '';

    for (const method of ['transform', 'transformAsync', 'transformJson']) {
      intercept(transformer, method, ([path, options, source], call) => {
        if ((options as { isInternalModule?: boolean }).isInternalModule)
          return call([path, options, source]);
        const text = this.#textOf(String(path), source);
        const given = method === 'transformJson' ? text.replace(/^\uFEFF/, '') : text;
        const key = `${method} ${JSON.stringify(options)}`;
        return this.#transformed(String(path), key, given, () => call([path, options, given]));
      });
    }
  }

  #textOf(path: string, given: unknown): string {
    const replaced = this.#variant.get(path);
    const source = replaced ?? (typeof given === 'string' ? given : this.#read(path).toString());
    const loaded = replaced === undefined && !isInstalled(path) ? this.#asOnDisk(path, source) : undefined;
    this.#recorder.evaluating(path, replaced !== undefined, loaded?.stamp);
    return loaded?.text ?? source;
  }

  #asOnDisk(path: string, source: string): { text: string; stamp: ModuleStamp } {
    const known = this.#onDisk.get(path);
    if (known?.source === source) return known;
    // Jest has read it as text, which loses what is not UTF-8, such as an image behind a transform.
    const bytes = source.includes('\uFFFD') ? this.#read(path) : Buffer.from(source);
    const instrument = keepsBodiesLocal(this.#config, path) ? this.#instrument : undefined;
    const loaded = this.#recorder.unrecorded(() => instrument?.(path, bytes)) ?? {
      text: source,
      stamp: { digest: digestOf(bytes), probed: false },
    };
    this.#onDisk.set(path, { ...loaded, source });
    return loaded;
  }

  #transformed(path: string, how: string, text: string, transform: () => unknown): unknown {
    const key = `${how} ${path}`;
    const known = this.#isTypedByVariant(path) ? undefined : (this.#results.get(key) ?? []);
    const found = known?.find((entry) => entry.text === text);
    if (found) return found.result;
    const keep = (result: unknown): unknown => {
      if (known) this.#results.set(key, [{ text, result }, ...known].slice(0, KEPT_TEXTS));
      return result;
    };
    if (!how.startsWith('transformAsync')) return keep(this.#watched(path, transform));
    // One at a time, so that each read belongs to one module.
    const result = this.#lastAsync.then(() => {
      const stop = this.#reads.watch(path);
      return (transform() as Promise<unknown>).finally(stop).then(keep);
    });
    this.#lastAsync = result.catch(() => undefined);
    return result;
  }

  #watched(path: string, transform: () => unknown): unknown {
    const stop = this.#reads.watch(path);
    try {
      return transform();
    } finally {
      stop();
    }
  }

  #isTypedByVariant(path: string): boolean {
    return this.#checksTypes && this.#variant.size + this.#displaced.size > 0 && !isInstalled(path);
  }

  /**
   * On disk, a mutation would be there when the files that import it are checked, so the checker
   * learns of it before they load. It takes a file's first text from disk, and the next as given.
   */
  #informChecker(transformer: ScriptTransformer): void {
    const onDisk = [...this.#variant.keys()].map((path) => [path, this.#read(path).toString()] as const);
    for (const [path, text] of [...this.#displaced, ...this.#variant, ...this.#variant]) {
      this.#salt = randomUUID();
      try {
        this.#watched(path, () => transformer.transformSource(path, text, { instrument: false }));
      } catch {
        // The same error comes again if the file is loaded.
      }
    }
    this.#displaced = new Map(onDisk);
  }

  #read(path: string): Buffer {
    return this.#recorder.unrecorded(() => readFileSync(path));
  }
}

/** The probes' global is declared nowhere. */
function withTypedProbes(variant: Variant): Variant {
  return new Map(
    [...variant].map(([path, text]) => {
      const untyped = /\.[cm]?tsx?$/.test(path) ? '(globalThis as any)' : '/** @type {any} */(globalThis)';
      return [path, text.replaceAll(`globalThis.${PROBE_GLOBAL}`, `${untyped}.${PROBE_GLOBAL}`)];
    }),
  );
}
