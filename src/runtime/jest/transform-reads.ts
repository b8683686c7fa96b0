import { appendFileSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Observation } from '../../model/inputs.ts';
import { digestOf } from '../../project/digests.ts';
import { FileLog } from '../file-log.ts';
import type { Recorder } from '../recorder.ts';

// Taken before they are traced, or replaced by a test.
const [append, read] = [appendFileSync, readFileSync];
const { parse, stringify } = JSON;

/**
 * What transformers read. They remember it, in this process and through the session's cache,
 * so a later run depends on it without being seen to read it.
 */
export class TransformReads {
  readonly #recorder: Recorder;
  readonly #folder: string;
  readonly #byChecker: boolean;
  readonly #lasting = new Map<string, Observation>();
  #variant: ReadonlyMap<string, string> = new Map();

  /** `byChecker` says that nothing but a type checker reads the project's scripts. */
  constructor(recorder: Recorder, cacheFolder: string, byChecker: boolean) {
    this.#byChecker = byChecker;
    this.#recorder = recorder;
    this.#folder = cacheFolder;
  }

  begin(variant: ReadonlyMap<string, string>): void {
    this.#variant = variant;
    for (const seen of this.#lasting.values()) this.#report(seen);
  }

  /** Records what is read for a module's transform, until the function that it gives is called. */
  watch(path: string): () => void {
    const notes = join(this.#folder, `reads-${digestOf(path)}`);
    const stop = this.#recorder.divert(
      new FileLog((seen) => {
        if (/^(?:installed|written|appended)$/.test(seen.kind) || ('path' in seen && seen.path === path))
          return;
        // Noted at once, since another process may find the result in the cache as soon as it is there.
        if (this.#keep(seen) && /^(?:file|folder|names|import)$/.test(seen.kind))
          this.#recorder.unrecorded(() => append(notes, `${stringify(seen)}\n`));
      }),
    );
    return () => {
      stop();
      for (const line of this.#recorder.unrecorded(() => linesOf(notes)))
        this.#keep(parse(line) as Observation);
    };
  }

  #keep(seen: Observation): boolean {
    const key = stringify(seen);
    if (this.#lasting.has(key)) return false;
    this.#lasting.set(key, seen);
    this.#report(seen);
    return true;
  }

  /** A type checker is told of a variant's text, though it has read the file. */
  #report(seen: Observation): void {
    if ('path' in seen && this.#variant.has(seen.path)) return;
    if (!this.#byChecker) return this.#recorder.observe({ ...seen, by: 'plugin' });
    // It asks for a file's status only to learn whether it is there.
    const asked =
      seen.kind === 'size'
        ? { ...seen, kind: 'entry' as const, digest: seen.digest.replace(/ \d+$/, '') }
        : seen;
    this.#recorder.observe({ ...asked, by: 'checker' });
  }
}

function linesOf(path: string): string[] {
  try {
    return read(path, 'utf8').split('\n').slice(0, -1);
  } catch {
    return [];
  }
}
