// Keeps transformed modules from command to command. Jest's own cache does not notice what a transformer
// reads, so each entry here also names a list of those reads, and serves only while they find the same.
import { mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { basename, join } from 'node:path';
import type { Observation } from '../../../model/inputs.ts';
import { buildDigest } from '../../../process/entry.ts';
import { digestOf, statusOf } from '../../../project/digests.ts';
import { isInstalled } from '../../../project/paths.ts';
import { intercept } from '../../../runtime/intercept.ts';
import type { Recorder } from '../../../runtime/trace/recorder.ts';
import { digestNow, StoredReads, textOf, type Found, type Read } from './stored-reads.ts';

// Taken before they are traced, or replaced by a test.
const [makeFolder, remove, write] = [mkdirSync, rmSync, writeFileSync];
const loadedModules = createRequire(import.meta.url).cache;
const startedAt = performance.timeOrigin;

/** Each folder of installed packages on a module's path. Its time moves when a package in it is replaced. */
const PACKAGE_FOLDERS = /[\\/]node_modules(?:[\\/]@[^\\/]+)?(?=[\\/])/g;

/** One transform of one module as it is on disk. */
export interface Transform {
  /** The transformer's file. */
  transformer: string;
  /** Says which module is transformed, and how. The cache holds one entry for each place, so it stays small. */
  place: string;
  /** The file in the session's cache, which Jest names by the text, the config and the transformer's own key. */
  file: string;
}

export class LastingTransforms {
  readonly #folder: string;
  readonly #recorder: Recorder;
  readonly #version = `${buildDigest()} ${process.version}`;
  /** All that this process's transformers have read. A read without a transformer counts for each. */
  readonly #reads: { transformer?: string; found: Found }[] = [];
  /** By transformer: its stored lists, the id of the last that this process wrote, and how far into `#reads` that goes. */
  readonly #lists = new Map<string, { stored: StoredReads; id?: string; length: number }>();
  readonly #noted = new Set<string>();
  readonly #code = new Set<string>();
  #working = 0;
  /** A transformer has done something whose outcome no later process can check. */
  #isUncheckable = false;

  constructor(folder: string, recorder: Recorder) {
    this.#folder = folder;
    this.#recorder = recorder;
    // So far the process has loaded only preloads, of which Redproof's own lie in a temporary folder.
    for (const path of Object.keys(loadedModules)) if (!isInstalled(path)) this.#code.add(path);
    // What a native addon, a thread or another program reads is not seen.
    intercept(process, 'dlopen', (args, call) => {
      this.#isUncheckable ||= this.#working > 0;
      return call(args);
    });
    intercept(recorder, 'observe', (args, call) => {
      this.#isUncheckable ||= this.#working > 0 && (args[0] as Observation).kind === 'command';
      return call(args);
    });
  }

  /** False for a transform whose reads nobody watches, such as that of a custom environment. */
  get isWorking(): boolean {
    return this.#working > 0;
  }

  /** A transformer loads or works, until the function that this gives is called. */
  working(): () => void {
    this.#working++;
    return () => {
      this.#working--;
    };
  }

  note(read: Read, transformer?: string): void {
    const key = JSON.stringify([read, transformer]);
    if (this.#noted.size === this.#noted.add(key).size) return;
    const digest = 'digest' in read ? read.digest : this.#recorder.unrecorded(() => digestNow(read));
    if (digest === undefined) this.#isUncheckable = true;
    else this.#reads.push({ transformer, found: [read, digest] });
  }

  /** The stored file that stands for `transform.file`, with those of its reads that are new to this process. */
  find(transform: Transform): { file: string; reads: Observation[] } | undefined {
    return this.#recorder.unrecorded(() => {
      const [name, list] = textOf(this.#entryOf(transform)).split(' ');
      if (!name?.startsWith(this.#keyOf(transform)) || !list) return undefined;
      const reads = this.#listOf(transform).stored.take(list);
      return reads && { file: join(this.#folder, name), reads: reads.filter((read) => read.kind !== 'code') };
    });
  }

  /** Stores the result that this process has just made. */
  keep(transform: Transform): void {
    this.#recorder.unrecorded(() => {
      this.#noteCode();
      if (this.#isUncheckable || [...this.#recorder.lastingModules.values()].includes(true)) return;
      try {
        this.#write(transform);
      } catch {
        // A cache that cannot be written costs only time.
      }
    });
  }

  #write(transform: Transform): void {
    const list = this.#listOf(transform);
    const added = this.#reads
      .slice(list.length)
      .flatMap(({ transformer = transform.transformer, found }) =>
        transformer === transform.transformer ? [found] : [],
      );
    if (added.length > 0 || !list.id) list.id = list.stored.extend(list.id, added);
    list.length = this.#reads.length;

    const entry = this.#entryOf(transform);
    const [older = ''] = textOf(entry).split(' ');
    const name = `${this.#keyOf(transform)}-${list.id}`;
    makeFolder(this.#folder, { recursive: true });
    for (const ending of ['.map', '']) {
      const text = textOf(transform.file + ending);
      if (older !== '') remove(join(this.#folder, basename(older) + ending), { force: true });
      if (text !== '') write(join(this.#folder, name + ending), text);
    }
    write(entry, `${name} ${list.id}`);
  }

  /** Any module of the process may be a part of a transformer. */
  #noteCode(): void {
    for (const module of [...Object.keys(loadedModules), ...this.#recorder.lastingModules.keys()]) {
      if (this.#code.has(module)) continue;
      const folders = Array.from(module.matchAll(PACKAGE_FOLDERS), ({ index, 0: name }) =>
        module.slice(0, index + name.length),
      );
      for (const path of [module, ...folders]) {
        if (this.#code.size === this.#code.add(path).size) continue;
        const status = statusOf(path);
        // The process may hold an older text than the disk has.
        this.#isUncheckable ||= typeof status === 'string' || Number(status.ctimeMs) > startedAt;
        this.note({ kind: 'code', path });
      }
    }
  }

  #listOf({ transformer }: Transform): { stored: StoredReads; id?: string; length: number } {
    const list = this.#lists.get(transformer) ?? {
      stored: new StoredReads(join(this.#folder, 'reads')),
      length: 0,
    };
    this.#lists.set(transformer, list);
    return list;
  }

  #entryOf({ place }: Transform): string {
    return join(this.#folder, digestOf(place));
  }

  #keyOf({ place, file }: Transform): string {
    return digestOf(`${this.#version} ${place} ${basename(file)}`);
  }
}
