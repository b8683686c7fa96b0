import { readFileSync } from 'node:fs';
import type { ModuleStamp, Observation } from '../../../model/inputs.ts';
import { FUNCTION_PROBE_PREFIX } from '../../../model/variant.ts';
import { digestOf } from '../../../project/digests.ts';
import { isInstalled } from '../../../project/paths.ts';
import type { Instrumented } from '../../../runtime/instrument.ts';
import { intercept } from '../../../runtime/intercept.ts';
import { FileLog } from '../../../runtime/trace/file-log.ts';
import type { Recorder } from '../../../runtime/trace/recorder.ts';
import { dropsComments } from './babel-plugins.ts';
import type { ScriptTransformer } from './internals.ts';
import { LastingTransforms, type Transform } from './lasting-transforms.ts';
import { keepsBodiesLocal, onlyChecksTypes, transformerOf, type ProjectSetup } from './protocol.ts';
import { TransformReads } from './transform-reads.ts';
import { TypeChecker, type Tell } from './type-checker.ts';

/**
 * How many transformed texts of a module are kept: the text on disk, one with probes and one with
 * switches.
 */
const KEPT_TEXTS = 3;

type Variant = ReadonlyMap<string, string>;
export type Instrument = (path: string, bytes: Buffer) => Instrumented;

/** Gives Jest's transformer the variant's text, and keeps each result for as long as its text is the same. */
export class Transforms {
  readonly #project: ProjectSetup;
  readonly #recorder: Recorder;
  /** By the transformer's file. */
  readonly #reads = new Map<string | undefined, TransformReads>();
  readonly #instrument: Instrument | undefined;
  readonly #onDisk = new Map<string, Instrumented & { source: string }>();
  readonly #results = new Map<string, { text: string; salt: string; result: unknown }[]>();
  readonly #checker: TypeChecker | undefined;
  /** Absent under a type checker, which reads nearly every file for each module. */
  readonly #lasting: LastingTransforms | undefined;
  /** By path: whether the module's transformer drops its comments and types unread. */
  readonly #commentsDropped = new Map<string, boolean>();
  /** The modules of this run for which that is not known yet, with Jest's options for their transform. */
  readonly #unasked = new Map<string, object>();
  #variant: Variant = new Map();
  #lastAsync: Promise<unknown> = Promise.resolve();

  constructor(project: ProjectSetup, recorder: Recorder, instrument: Instrument | undefined) {
    this.#project = project;
    this.#recorder = recorder;
    this.#instrument = instrument;
    if (project.tsJest?.checksTypes)
      this.#checker = new TypeChecker(project.tsJest.folder, (path) => this.#read(path).toString());
    else if (project.lastingCache) this.#lasting = new LastingTransforms(project.lastingCache, recorder);
  }

  /** Has Jest load the transformers, so that what they read as they load is known to the lasting cache. */
  async load(createTransformer: () => Promise<unknown>): Promise<void> {
    const lasting = this.#lasting;
    if (!lasting) return;
    const log = new FileLog((seen) => {
      this.#recorder.observe(seen);
      this.#noteRead(seen);
    });
    const stops = [this.#recorder.divert(log), lasting.working()];
    await createTransformer().finally(() => stops.forEach((stop) => stop()));
  }

  /** Jest makes a transformer for each run. `uninstrumented` is the variant as a type checker is to judge it. */
  adopt(transformer: ScriptTransformer, variant: Variant, uninstrumented: Variant): void {
    this.#variant = variant;
    for (const reads of this.#reads.values()) reads.begin(variant);
    this.#checker?.begin(uninstrumented);
    // The session's cache folder has a new name each time, and must be no part of a key.
    const ownFolder = JSON.stringify(this.#project.config.cacheDirectory);
    const configString = transformer._cache.configString.replace(ownFolder, '""');
    intercept(transformer, '_buildCacheKeyFromFileInfo', (args, call) =>
      digestOf([call(args), configString, args[0], this.#saltOf(String(args[1]))].map(String).join('\0')),
    );
    if (this.#lasting) this.#useLasting(transformer, this.#lasting);

    for (const method of ['transform', 'transformAsync', 'transformJson']) {
      intercept(transformer, method, ([file, options, source], call) => {
        if ((options as { isInternalModule?: boolean }).isInternalModule)
          return call([file, options, source]);
        const path = String(file);
        const text = this.#textOf(path, source);
        const transform = (given: string): unknown => {
          // Jest's own memory goes by modification time, which a variant does not change.
          transformer._cache = { ...transformer._cache, configString, transformedFiles: new Map() };
          return call([path, options, method === 'transformJson' ? given.replace(/^\uFEFF/, '') : given]);
        };
        // Other options than those of this transform would leave ts-jest with another kind of module.
        const tell: Tell = (other, told) =>
          this.#watched(other, told, () =>
            transformer.transformSource(other, told, { ...(options as object), instrument: false }),
          );
        if (!isInstalled(path) && !this.#commentsDropped.has(path))
          this.#unasked.set(path, options as object);
        else if (this.#commentsDropped.get(path) === false) this.#recorder.observe({ kind: 'comments-read' });
        return this.#transformed(path, `${method} ${JSON.stringify(options)}`, text, () =>
          this.#checker ? this.#checker.transform(path, text, transform, tell) : transform(text),
        );
      });
    }
  }

  /** Reports whether a plugin may have read the comments or types of a module that the run was the first to load. */
  end(): void {
    for (const [path, options] of this.#unasked) {
      if (!this.#instrument || !keepsBodiesLocal(this.#project, path)) continue;
      const caller = Object.fromEntries(
        Object.entries(options).filter(([name]) => name.startsWith('supports')),
      );
      const drops = this.#recorder.unrecorded(() => dropsComments(this.#project, path, caller));
      this.#commentsDropped.set(path, drops);
      if (!drops) this.#recorder.observe({ kind: 'comments-read' });
    }
    this.#unasked.clear();
  }

  /** Points Jest to a stored result where there is one, and stores those that it makes. Never for a variant's text. */
  #useLasting(transformer: ScriptTransformer, lasting: LastingTransforms): void {
    const missed = new Map<unknown, Transform>();
    const fileFor = (file: string, [path, text, options]: [string, string, object]): string => {
      const by = transformerOf(this.#project.config, path);
      if (by === undefined || this.#variant.has(path) || !lasting.isWorking) return file;
      const place = JSON.stringify([
        this.#project.config.id,
        path,
        options,
        text.includes(FUNCTION_PROBE_PREFIX),
      ]);
      const transform = { transformer: by, place, file };
      const found = lasting.find(transform);
      if (found) this.#readsFor(path).inherit(found.reads);
      else missed.set(file, transform);
      return found?.file ?? file;
    };
    for (const method of ['_getFileCachePath', '_getFileCachePathAsync']) {
      intercept(transformer, method, (args, call) => {
        const file = call(args) as string | Promise<string>;
        const given = args as [string, string, object];
        return typeof file === 'string' ? fileFor(file, given) : file.then((path) => fileFor(path, given));
      });
    }
    intercept(transformer, '_buildTransformResult', (args, call) => {
      const [result, transform] = [call(args), missed.get(args[1])];
      if (transform) lasting.keep(transform);
      return result;
    });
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
    const instrument = keepsBodiesLocal(this.#project, path) ? this.#instrument : undefined;
    const loaded = this.#recorder.unrecorded(() => instrument?.(path, bytes)) ?? {
      text: source,
      stamp: { digest: digestOf(bytes), probed: false },
    };
    this.#onDisk.set(path, { ...loaded, source });
    return loaded;
  }

  #transformed(path: string, how: string, text: string, transform: () => unknown): unknown {
    const key = `${how} ${path}`;
    const [known, salt] = [this.#results.get(key) ?? [], this.#saltOf(path)];
    const found = known.find((entry) => entry.text === text && entry.salt === salt);
    this.#readsFor(path).reportEarlier();
    if (found) return found.result;
    const keep = (result: unknown): unknown => {
      this.#results.set(key, [{ text, salt, result }, ...known].slice(0, KEPT_TEXTS));
      return result;
    };
    if (!how.startsWith('transformAsync')) return keep(this.#watched(path, text, transform));
    // Transforms run one at a time, so that each read belongs to one module.
    const result = this.#lastAsync.then(() => {
      const stop = this.#watch(path, text);
      return (transform() as Promise<unknown>).finally(stop).then(keep);
    });
    this.#lastAsync = result.catch(() => undefined);
    return result;
  }

  #watched(path: string, text: string, transform: () => unknown): unknown {
    const stop = this.#watch(path, text);
    try {
      return transform();
    } finally {
      stop();
    }
  }

  #watch(path: string, text: string): () => void {
    const transformer = transformerOf(this.#project.config, path);
    const stopReads = this.#readsFor(path).watch(path, text, (seen) => this.#noteRead(seen, transformer));
    const stopWork = this.#lasting?.working();
    return () => {
      stopWork?.();
      stopReads();
    };
  }

  #noteRead(seen: Observation, transformer?: string): void {
    const isSessionCache = 'path' in seen && seen.path.startsWith(this.#project.config.cacheDirectory);
    if (!isSessionCache) this.#lasting?.note(seen, transformer);
  }

  #readsFor(path: string): TransformReads {
    const transformer = transformerOf(this.#project.config, path);
    let reads = this.#reads.get(transformer);
    if (!reads) {
      reads = new TransformReads(
        this.#recorder,
        this.#project.config.cacheDirectory,
        onlyChecksTypes(this.#project),
      );
      reads.begin(this.#variant);
      this.#reads.set(transformer, reads);
    }
    return reads;
  }

  #saltOf(path: string): string {
    return (!isInstalled(path) && this.#checker?.salt) || '';
  }

  #read(path: string): Buffer {
    return this.#recorder.unrecorded(() => readFileSync(path));
  }
}
