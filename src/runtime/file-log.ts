import { basename, dirname, join } from 'node:path';
import { ABSENT, type Observation } from '../model/inputs.ts';
import {
  entryDigest,
  fileDigest,
  folderDigest,
  namesIn,
  signatureOf,
  sizeDigest,
  statusOf,
} from '../project/digests.ts';
import { isInstalled } from '../project/paths.ts';

/** The random part that `mkdtemp` adds to a name. */
const TEMPORARY_SUFFIX = 6;

// Taken before any test can replace it.
const { stringify } = JSON;

/** Turns one run's file-system calls into observations. What the run wrote first is no input of it. */
export class FileLog {
  readonly #sink: (observation: Observation) => void;
  readonly #seen = new Set<string>();
  readonly #written = new Set<string>();
  readonly #temporaries = new Set<string>();

  constructor(sink: (observation: Observation) => void) {
    this.#sink = sink;
  }

  /** Passes each observation on once. */
  observe(observation: Observation): void {
    if (this.#isNew(stringify(observation))) this.#sink(observation);
  }

  read(path: string): void {
    const digest = this.#digestIfNew('file', path);
    if (digest !== undefined) this.#sink({ kind: 'file', path, digest });
  }

  /** A module that is loaded as it is on disk, without probes. */
  load(path: string): void {
    const digest = this.#digestIfNew('module', path);
    if (digest !== undefined) this.#sink({ kind: 'module', path, stamp: { digest, probed: false } });
  }

  /** A file, or all that lies in a folder. */
  readAll(path: string): void {
    const status = statusOf(path);
    if (typeof status === 'string' || !status.isDirectory()) this.read(path);
    else if (this.#counts(path)) this.observe({ kind: 'tree', path });
  }

  look(kind: 'entry' | 'size', path: string): void {
    if (!this.#counts(path)) return;
    this.observe({ kind, path, digest: kind === 'entry' ? entryDigest(path) : sizeDigest(path) });
  }

  list(path: string, recursive: boolean): void {
    if (!this.#counts(path)) return;
    if (recursive) return this.observe({ kind: 'names', path });
    const names = namesIn(path);
    const listed = typeof names === 'string' ? [] : names.map((name) => name.replace(/\/$/, ''));
    const own = listed.filter((name) => this.isOwn(join(path, name)));
    this.observe({ kind: 'folder', path, digest: folderDigest(names, own), ...(own.length > 0 && { own }) });
  }

  wrote(path: string | undefined): void {
    if (path === undefined || this.isOwn(path)) return;
    this.#written.add(path);
    this.#sink({ kind: 'written', path });
  }

  /** A call that makes the path, and any missing folders above it, but keeps what is there. */
  make(path: string): void {
    if (statusOf(path) !== ABSENT) return;
    if (dirname(path) !== path) this.make(dirname(path));
    this.wrote(path);
  }

  append(path: string): void {
    this.make(path);
    this.observe({ kind: 'appended', path });
  }

  wroteTemporary(prefix: string): void {
    this.#temporaries.add(prefix);
  }

  isOwn(path: string): boolean {
    if (this.#written.size === 0 && this.#temporaries.size === 0) return false;
    if (this.#written.has(path)) return true;
    if (
      basename(path).length >= TEMPORARY_SUFFIX &&
      this.#temporaries.has(path.slice(0, -TEMPORARY_SUFFIX))
    ) {
      this.observe({ kind: 'written', path });
      return true;
    }
    return dirname(path) !== path && this.isOwn(dirname(path));
  }

  /** A file that is read again is hashed again only if it has been written to. */
  #digestIfNew(kind: string, path: string): string | undefined {
    if (this.isOwn(path)) return undefined;
    if (isInstalled(path)) {
      this.observe({ kind: 'installed', path });
      return undefined;
    }
    const status = statusOf(path);
    const signature = typeof status === 'string' ? status : signatureOf(status);
    return this.#isNew(`${kind}\0${path}\0${signature}`) ? fileDigest(path, status) : undefined;
  }

  #counts(path: string): boolean {
    return !isInstalled(path) && !this.isOwn(path);
  }

  #isNew(key: string): boolean {
    return this.#seen.size < this.#seen.add(key).size;
  }
}
