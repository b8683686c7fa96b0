import { randomUUID } from 'node:crypto';
import { isTypeScript } from '../../../model/endings.ts';
import { PROBE_GLOBAL } from '../../../model/variant.ts';
import { digestOf } from '../../../project/digests.ts';
import { isInstalled } from '../../../project/paths.ts';
import { intercept, isRecord } from '../../../runtime/intercept.ts';
import { requireIn } from './internals.ts';

type InstrumentedSource = ReadonlyMap<string, string>;

/** Has a text transformed, which is the only way to hand it to ts-jest. */
export type Tell = (path: string, text: string) => void;

/**
 * Has ts-jest's type checker judge a variant as if it were on disk. A mutation counts for the files
 * that import it. Probes count for nothing, since they undo the narrowing of types.
 */
export class TypeChecker {
  /** Keeps apart the results of one text under different variants, whatever key ts-jest gives. */
  salt = '';
  readonly #onDisk: (path: string) => string;
  /**
   * The files for which the type checker may hold another text than the disk has, with that text if it is
   * known.
   */
  readonly #held = new Map<string, string | undefined>();
  readonly #told = new Set<string>();
  #uninstrumented: InstrumentedSource = new Map();
  #changed: InstrumentedSource = new Map();
  #unchecked: string | undefined;

  constructor(tsJest: string, onDisk: (path: string) => string) {
    this.#onDisk = onDisk;
    const { ConfigSet } = requireIn(tsJest)(tsJest) as Record<string, unknown>;
    if (!isRecord(ConfigSet)) return;
    intercept(
      ConfigSet['prototype'] as object,
      'shouldReportDiagnostics',
      (args, call) => args[0] !== this.#unchecked && call(args),
    );
  }

  begin(uninstrumented: InstrumentedSource): void {
    this.#uninstrumented = uninstrumented;
    this.#changed = new Map([...uninstrumented].filter(([path, text]) => text !== this.#onDisk(path)));
    this.salt = this.#changed.size > 0 ? digestOf(JSON.stringify([...this.#changed])) : '';
  }

  /** A text with probes is transformed once the text that it stands for has passed the check. */
  transform(path: string, text: string, transform: (text: string) => unknown, tell: Tell): unknown {
    if (!isInstalled(path)) this.#inform(tell);
    const uninstrumented = this.#uninstrumented.get(path);
    if (uninstrumented === undefined || uninstrumented === text) return transform(text);
    const probed = withTypedProbes(path, text);
    const judged = transform(uninstrumented);
    if (judged instanceof Promise)
      return judged.then(() => {
        const stop = this.#overlook(path, tell);
        return (transform(probed) as Promise<unknown>).finally(stop);
      });
    const stop = this.#overlook(path, tell);
    try {
      return transform(probed);
    } finally {
      stop();
    }
  }

  /** Gives the type checker the texts that it lacks. Each such file makes TypeScript build a new program. */
  #inform(tell: Tell): void {
    for (const path of this.#held.keys()) {
      if (this.#changed.has(path)) continue;
      this.#tell(path, this.#onDisk(path), tell);
      this.#held.delete(path);
    }
    for (const [path, text] of this.#changed) {
      if (this.#held.get(path) === text) continue;
      this.#introduce(path, tell);
      this.#tell(path, text, tell);
      this.#held.set(path, text);
    }
  }

  /** Lets a file's text with probes through, until the function that it gives is called. */
  #overlook(path: string, tell: Tell): () => void {
    this.#introduce(path, tell);
    this.#unchecked = path;
    return () => {
      this.#unchecked = undefined;
      this.#held.set(path, undefined);
    };
  }

  /**
   * The type checker takes a file's first text from disk whatever it is given, so it must see the file
   * once beforehand.
   */
  #introduce(path: string, tell: Tell): void {
    if (!this.#told.has(path)) this.#tell(path, this.#onDisk(path), tell);
  }

  #tell(path: string, text: string, tell: Tell): void {
    const [salt, unchecked] = [this.salt, this.#unchecked];
    [this.salt, this.#unchecked] = [randomUUID(), path];
    try {
      tell(path, text);
    } catch {
      // The same error comes again if the file is loaded.
    }
    [this.salt, this.#unchecked] = [salt, unchecked];
    this.#told.add(path);
  }
}

/** The probes' global is declared nowhere, and under `noEmitOnError` even an unreported error stops a file. */
function withTypedProbes(path: string, text: string): string {
  const untyped = isTypeScript(path) ? '(globalThis as any)' : '/** @type {any} */(globalThis)';
  return text.replaceAll(`globalThis.${PROBE_GLOBAL}`, `${untyped}.${PROBE_GLOBAL}`);
}
