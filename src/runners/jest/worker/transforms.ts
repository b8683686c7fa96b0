import { readFileSync } from 'node:fs';
import type { ModuleStamp } from '../../../model/inputs.ts';
import { digestOf } from '../../../project/digests.ts';
import { isInstalled } from '../../../project/paths.ts';
import type { Instrumented } from '../../../runtime/instrument.ts';
import { intercept } from '../../../runtime/intercept.ts';
import type { Recorder } from '../../../runtime/trace/recorder.ts';
import type { ProjectConfig, ScriptTransformer } from './internals.ts';
import { keepsBodiesLocal, onlyChecksTypes, transformerOf, tsJestOf } from './protocol.ts';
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
  readonly #config: ProjectConfig;
  readonly #recorder: Recorder;
  /** By the transformer's file. */
  readonly #reads = new Map<string | undefined, TransformReads>();
  readonly #instrument: Instrument | undefined;
  readonly #onDisk = new Map<string, Instrumented & { source: string }>();
  readonly #results = new Map<string, { text: string; salt: string; result: unknown }[]>();
  #checker: TypeChecker | undefined;
  #variant: Variant = new Map();
  #lastAsync: Promise<unknown> = Promise.resolve();

  constructor(config: ProjectConfig, recorder: Recorder, instrument: Instrument | undefined) {
    this.#config = config;
    this.#recorder = recorder;
    this.#instrument = instrument;
  }

  /** Jest makes a transformer for each run. `meant` is the variant as a type checker is to judge it. */
  adopt(transformer: ScriptTransformer, variant: Variant, meant: Variant): void {
    const tsJest = tsJestOf(this.#config);
    if (tsJest) this.#checker ??= new TypeChecker(tsJest, (path) => this.#read(path).toString());
    this.#variant = variant;
    for (const reads of this.#reads.values()) reads.begin(variant);
    this.#checker?.begin(meant);
    intercept(transformer, '_buildCacheKeyFromFileInfo', (args, call) =>
      digestOf(`${String(call(args))}\0${String(args[0])}\0${this.#saltOf(String(args[1]))}`),
    );

    for (const method of ['transform', 'transformAsync', 'transformJson']) {
      intercept(transformer, method, ([file, options, source], call) => {
        if ((options as { isInternalModule?: boolean }).isInternalModule)
          return call([file, options, source]);
        const path = String(file);
        const text = this.#textOf(path, source);
        const transform = (given: string): unknown => {
          // Jest's own memory goes by modification time, which a variant does not change.
          transformer._cache = { ...transformer._cache, transformedFiles: new Map() };
          return call([path, options, method === 'transformJson' ? given.replace(/^\uFEFF/, '') : given]);
        };
        // Other options than those of this transform would leave ts-jest with another kind of module.
        const tell: Tell = (other, told) =>
          this.#watched(other, told, () =>
            transformer.transformSource(other, told, { ...(options as object), instrument: false }),
          );
        return this.#transformed(path, `${method} ${JSON.stringify(options)}`, text, () =>
          this.#checker ? this.#checker.transform(path, text, transform, tell) : transform(text),
        );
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
      const stop = this.#readsFor(path).watch(path, text);
      return (transform() as Promise<unknown>).finally(stop).then(keep);
    });
    this.#lastAsync = result.catch(() => undefined);
    return result;
  }

  #watched(path: string, text: string, transform: () => unknown): unknown {
    const stop = this.#readsFor(path).watch(path, text);
    try {
      return transform();
    } finally {
      stop();
    }
  }

  #readsFor(path: string): TransformReads {
    const transformer = transformerOf(this.#config, path);
    let reads = this.#reads.get(transformer);
    if (!reads) {
      reads = new TransformReads(this.#recorder, this.#config.cacheDirectory, onlyChecksTypes(this.#config));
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
