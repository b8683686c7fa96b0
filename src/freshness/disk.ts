import type { BigIntStats } from 'node:fs';
import { join, posix } from 'node:path';
import type { CheckerMemory } from '../model/record.ts';
import { fileDigest, namesIn, signatureOf, statusOf, UNREADABLE } from '../project/digests.ts';
import { projectFiles } from '../project/files.ts';
import { isInstalled } from '../project/paths.ts';

export interface Place {
  root: string;
  stateDir: string;
}

const SECOND_NS = 1_000_000_000n;
/** A second write within this time of the first may leave a file's times as they are. */
const FINE_CLOCK_MS = 50;
const COARSE_CLOCK_MS = 2_500;

/** One view of the project's files, each read at most once. Paths are root-relative. */
export class Disk {
  readonly root: string;
  /** Told of each file that goes into a digest, and of when what counts of it last changed. */
  onConsulted: ((file: string, changedAt: number, part: 'name' | 'content') => void) | undefined;
  readonly #stateDir: string;
  readonly #memory: CheckerMemory;
  readonly #digests = new Map<string, { digest: string; status: BigIntStats | string }>();
  readonly #names = new Map<string, string[] | string>();
  readonly #files = new Map<string, readonly string[]>();
  #byStem: Map<string, string[]> | undefined;

  constructor({ root, stateDir }: Place, memory: CheckerMemory, files?: readonly string[]) {
    this.root = root;
    this.#stateDir = stateDir;
    this.#memory = memory;
    if (files) this.#files.set('.', files);
  }

  path(file: string): string {
    return join(this.root, file);
  }

  digest(file: string): string {
    let known = this.#digests.get(file);
    if (!known) {
      const status = statusOf(this.path(file));
      known = { status, digest: typeof status === 'string' ? status : this.#read(file, status) };
      this.#digests.set(file, known);
    }
    // A package manager's hard links change the change time of every install that shares them.
    const time = isInstalled(file) ? 'mtimeMs' : 'ctimeMs';
    if (typeof known.status !== 'string') this.onConsulted?.(file, Number(known.status[time]), 'content');
    return known.digest;
  }

  /** For a file that counts by its name alone. */
  consult(file: string): void {
    const status = this.onConsulted && statusOf(this.path(file));
    if (typeof status === 'object') this.onConsulted?.(file, Number(status.birthtimeMs), 'name');
  }

  names(folder: string): string[] | string {
    const names = this.#names.get(folder) ?? namesIn(this.path(folder));
    this.#names.set(folder, names);
    return names;
  }

  /** Sorted. */
  files(folder = '.'): readonly string[] {
    const files = this.#files.get(folder) ?? projectFiles(this.root, this.#stateDir, folder).toSorted();
    this.#files.set(folder, files);
    return files;
  }

  /** The files whose name up to its first dot is `stem`. An index file also goes by its folder's name. */
  withStem(stem: string): string[] {
    if (!this.#byStem) {
      const byStem = (this.#byStem = new Map<string, string[]>());
      for (const file of this.files()) {
        const own = stemOf(file);
        for (const name of own === 'index' ? [own, stemOf(posix.dirname(file))] : [own]) {
          byStem
            .set(name, byStem.get(name) ?? [])
            .get(name)
            ?.push(file);
        }
      }
    }
    return this.#byStem.get(stem) ?? [];
  }

  #read(file: string, status: BigIntStats): string {
    const signature = signatureOf(status);
    const stamp = this.#memory.stamp(file);
    if (stamp?.signature === signature) return stamp.digest;
    const readAt = Date.now();
    const digest = fileDigest(this.path(file), status);
    const margin = status.ctimeNs % SECOND_NS === 0n ? COARSE_CLOCK_MS : FINE_CLOCK_MS;
    const settled = Math.max(Number(status.ctimeMs), Number(status.mtimeMs)) < readAt - margin;
    if (settled && status.isFile() && digest !== UNREADABLE)
      this.#memory.keepStamp(file, { signature, digest });
    return digest;
  }
}

export function stemOf(path: string): string {
  return posix.basename(path).replace(/(?<=.)\..*$/, '');
}
