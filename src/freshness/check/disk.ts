// Reads and digests the project's files, and skips files whose size and times are unchanged.
import type { BigIntStats } from 'node:fs';
import { join, posix } from 'node:path';
import type { CheckerMemory } from '../../model/record.ts';
import { fileDigest, namesIn, signatureOf, statusOf, UNREADABLE } from '../../project/digests.ts';
import { projectFiles } from '../../project/files.ts';
import { isInstalled } from '../../project/paths.ts';
import { walk, type Found } from './walk.ts';

export interface ProjectFolders {
  root: string;
  stateDir: string;
}

const OWNER_MAY_RUN = 0o100n;
const SECOND_NS = 1_000_000_000n;
/** A second write within this time of the first may leave a file's times as they are. */
const FINE_CLOCK_MS = 50;
const COARSE_CLOCK_MS = 2_500;

/** One view of the project's files, each read at most once. Paths are root-relative. */
export class Disk {
  readonly root: string;
  /**
   * Called for each file that goes into a digest, with the time at which its name or content last
   * changed.
   */
  onConsulted: ((file: string, changedAt: number, part: 'name' | 'content') => void) | undefined;
  readonly #stateDir: string;
  readonly #memory: CheckerMemory;
  readonly #digests = new Map<string, { digest: string; status: BigIntStats | string }>();
  readonly #names = new Map<string, string[] | string>();
  #files: readonly string[] | undefined;
  readonly #walks = new Map<string, readonly Found[]>();
  #byStem: Map<string, string[]> | undefined;

  constructor({ root, stateDir }: ProjectFolders, memory: CheckerMemory, files?: readonly string[]) {
    this.root = root;
    this.#stateDir = stateDir;
    this.#memory = memory;
    this.#files = files;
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
    // Use the modification time for installed files. A package manager's hard links alter the
    // change time in every install that shares the file.
    const time = isInstalled(file) ? 'mtimeMs' : 'ctimeMs';
    if (typeof known.status !== 'string') this.onConsulted?.(file, Number(known.status[time]), 'content');
    return known.digest;
  }

  /** Whether the file's owner may execute it. */
  isExecutable(file: string): boolean {
    const status = this.#digests.get(file)?.status ?? statusOf(this.path(file));
    return typeof status !== 'string' && status.isFile() && (status.mode & OWNER_MAY_RUN) !== 0n;
  }

  /** Reports to `onConsulted` a file whose name, but not its content, goes into a digest. */
  consult(file: string): void {
    const status = this.onConsulted && statusOf(this.path(file));
    if (typeof status === 'object') this.onConsulted?.(file, Number(status.birthtimeMs), 'name');
  }

  names(folder: string): string[] | string {
    const names = this.#names.get(folder) ?? namesIn(this.path(folder));
    this.#names.set(folder, names);
    return names;
  }

  /** Every file of the project, sorted. */
  files(): readonly string[] {
    return (this.#files ??= projectFiles(this.root, this.#stateDir).toSorted());
  }

  /** What a test would find below a folder. */
  walk(folder: string): readonly Found[] {
    const found = this.#walks.get(folder) ?? walk({ root: this.root, stateDir: this.#stateDir }, folder);
    this.#walks.set(folder, found);
    return found;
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
