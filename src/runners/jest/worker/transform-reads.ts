import { randomUUID } from 'node:crypto';
import { appendFileSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Observation } from '../../../model/inputs.ts';
import { digestOf } from '../../../project/digests.ts';
import { isInstalled } from '../../../project/paths.ts';
import { FileLog } from '../../../runtime/trace/file-log.ts';
import type { Recorder } from '../../../runtime/trace/recorder.ts';

// Taken before they are traced, or replaced by a test.
const [append, read] = [appendFileSync, readFileSync];
const { parse, stringify } = JSON;

const NO_INPUT = new Set<Observation['kind']>([
  'installed',
  'written',
  'unchanged',
  'appended',
  'left',
  'needed',
  'unresolved',
]);
/** What another process must be told of. Each loads the transformers and looks for their configs by itself. */
const NOTED = new Set<Observation['kind']>([
  'file',
  'folder',
  'names',
  'tree',
  'import',
  'module',
  'variable',
]);

/** The notes of one process, and how many lines they had when it began a transform. */
type EarlierReads = [file: string, count: number];

/**
 * What one transformer reads. It may remember that, in this process and through the session's cache,
 * so a later run depends on it without being seen to read it.
 */
export class TransformReads {
  readonly #recorder: Recorder;
  readonly #folder: string;
  readonly #byChecker: boolean;
  readonly #lasting = new Map<string, Observation>();
  /** What this process has read itself, which is also noted, one line each, in `#ownNotes`. */
  readonly #ownReads = new Set<string>();
  readonly #ownNotes: string;
  /** How many lines have been taken from the notes of each other process. */
  readonly #taken = new Map<string, number>();
  #variant: ReadonlyMap<string, string> = new Map();
  #hasReported = false;

  /** `byChecker` says that nothing but a type checker reads the project's scripts. */
  constructor(recorder: Recorder, cacheFolder: string, byChecker: boolean) {
    this.#byChecker = byChecker;
    this.#recorder = recorder;
    this.#folder = cacheFolder;
    this.#ownNotes = join(cacheFolder, `reads-of-${randomUUID()}`);
  }

  begin(variant: ReadonlyMap<string, string>): void {
    this.#variant = variant;
    this.#hasReported = false;
  }

  /** The run loads a module that this transformer handles, so all that it has read so far counts. */
  reportEarlier(): void {
    if (this.#hasReported) return;
    this.#hasReported = true;
    for (const seen of this.#lasting.values()) this.#report(seen);
  }

  /** Adds what another process read for a transform whose result this one uses. */
  inherit(reads: readonly Observation[]): void {
    for (const seen of reads) if (!NO_INPUT.has(seen.kind)) this.#keep(seen);
  }

  /**
   * Records what is read for a module's transform, until the function that it gives is called. `onRead` hears
   * of each read, be it an input or not.
   */
  watch(path: string, text: string, onRead: (seen: Observation) => void): () => void {
    const notes = join(this.#folder, `reads-${digestOf(path)}`);
    const earlier = `${notes}-${digestOf(text)}`;
    // The first process to come to this text transforms it, perhaps with what it has read for other modules.
    if (!this.#byChecker && !isInstalled(path) && this.#linesOf(earlier).length === 0)
      this.#note(earlier, [this.#ownNotes, this.#ownCount] satisfies EarlierReads);
    const stop = this.#recorder.divert(
      new FileLog((seen) => {
        if ('path' in seen && seen.path === path) return;
        onRead(seen);
        if (NO_INPUT.has(seen.kind)) return;
        // Noted at once, since another process may find the result in the cache as soon as it is there.
        if (this.#keep(seen) && NOTED.has(seen.kind)) this.#note(notes, seen);
        if (
          !this.#byChecker &&
          NOTED.has(seen.kind) &&
          this.#ownCount < this.#ownReads.add(stringify(seen)).size
        )
          this.#note(this.#ownNotes, seen);
      }),
    );
    return () => {
      stop();
      const lines = this.#linesOf(notes);
      for (const line of this.#byChecker ? [] : this.#linesOf(earlier)) {
        const [file, count] = parse(line) as EarlierReads;
        if (file === this.#ownNotes || count <= (this.#taken.get(file) ?? 0)) continue;
        lines.push(...this.#linesOf(file).slice(this.#taken.get(file), count));
        this.#taken.set(file, count);
      }
      this.inherit(lines.map((line) => parse(line) as Observation));
    };
  }

  get #ownCount(): number {
    return this.#ownReads.size;
  }

  #note(file: string, value: unknown): void {
    this.#recorder.unrecorded(() => append(file, `${stringify(value)}\n`));
  }

  #linesOf(file: string): string[] {
    return this.#recorder.unrecorded(() => linesOf(file));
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
    // A type checker asks for a file's status only to learn whether the file exists.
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
