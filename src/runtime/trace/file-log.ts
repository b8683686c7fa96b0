import nodePath from 'node:path';
import type { LeftKind, Observation, StatusMember } from '../../model/inputs.ts';
import {
  entryDigest,
  fileDigest,
  folderDigest,
  linkStatusOf,
  membersOf,
  memberDigest,
  signatureOf,
  sizeDigest,
  statusOf,
} from '../../project/digests.ts';
import { isInstalled } from '../../project/paths.ts';
import { OwnPaths, type Settle } from './own-paths.ts';

// Taken before any test can replace them.
const { stringify } = JSON;
// oxlint-disable-next-line typescript/unbound-method -- they do not use `this`
const { dirname, join } = nodePath;

/** Turns one run's file-system calls into observations. What the run wrote first is no input of it. */
export class FileLog {
  readonly #sink: (observation: Observation) => void;
  readonly #own: OwnPaths;
  readonly #isChild: boolean;
  readonly #seen = new Set<string>();
  /** The paths whose mode, owner or times the run has set. */
  readonly #altered = new Set<string>();
  /** The folders that the run would have made if they had been missing. */
  readonly #ensured = new Set<string>();

  constructor(sink: (observation: Observation) => void, { isChild = false } = {}) {
    this.#isChild = isChild;
    this.#sink = sink;
    this.#own = new OwnPaths(sink);
  }

  /** Passes each observation on once. */
  observe(observation: Observation): void {
    if (this.#isNew(stringify(observation))) this.#sink(observation);
  }

  read(path: string): void {
    const digest = this.#digestIfNew('file', path);
    if (digest !== undefined) this.#sink({ kind: 'file', path, digest });
  }

  readManifest(path: string): void {
    const digest = this.#digestIfNew('manifest', path);
    if (digest !== undefined) this.#sink({ kind: 'file', path, digest, asManifest: true });
  }

  /** A module that is loaded as it is on disk, without probes. */
  load(path: string): void {
    const digest = this.#digestIfNew('module', path);
    if (digest !== undefined) this.#sink({ kind: 'module', path, stamp: { digest, probed: false } });
  }

  /** A file with its mode, or all that lies in a folder. */
  readAll(path: string): void {
    const status = statusOf(path);
    if (typeof status === 'string' || !status.isDirectory()) {
      this.read(path);
      this.status(path)?.look('mode');
    } else if (this.#counts('tree', path)) {
      this.observe({ kind: 'tree', path });
    }
  }

  look(kind: 'entry' | 'size', path: string): void {
    if (!this.#counts(kind, path)) return;
    this.observe({ kind, path, digest: kind === 'entry' ? entryDigest(path) : sizeDigest(path) });
  }

  /** The real path also changes with each link on the way to it. */
  resolve(path: string): void {
    this.look('entry', path);
    for (let folder = dirname(path); folder !== dirname(folder); folder = dirname(folder)) {
      if (!this.#isNew(`on the way\0${folder}`)) return;
      const status = linkStatusOf(folder);
      if (typeof status !== 'string' && status.isSymbolicLink()) this.look('entry', folder);
    }
  }

  /** Takes the path's status as it is now, of which the run may look at members later. Nothing if none would count. */
  status(path: string): { inode: bigint; isFolder: boolean; look(member: StatusMember): void } | undefined {
    const status = this.isOwn(path) || this.#altered.has(path) ? '' : statusOf(path);
    if (typeof status === 'string') return undefined;
    return {
      inode: status.ino,
      isFolder: status.isDirectory(),
      look: (member) => this.observe({ kind: 'status', path, member, digest: memberDigest(status, member) }),
    };
  }

  list(path: string, recursive: boolean): void {
    if (recursive) {
      if (this.#counts('names', path)) this.observe({ kind: 'names', path });
      return;
    }
    const ownership = this.#own.ownershipOf(path);
    if (ownership === 'replaced') return;
    const listing = membersOf(path);
    const present = (typeof listing === 'string' ? [] : listing)
      .map(({ name }) => name)
      .filter((name) =>
        ownership ? this.#own.ownershipOf(join(path, name)) === 'replaced' : this.isOwn(join(path, name)),
      );
    // A name that the run has removed is its own too: it would be missing whatever was there before.
    const own = [...new Set([...present, ...this.#own.replacedIn(path)])];
    const about = { path, ...(own.length > 0 && { own }) };
    const members = this.#isChild && typeof listing !== 'string' && { members: listing };
    if (ownership) this.observe({ kind: 'left', as: 'folder', ...about });
    else this.observe({ kind: 'folder', digest: folderDigest(listing, own), ...about, ...members });
  }

  /** A call overwrites or removes whatever is at the path. */
  replace(path: string): Settle[] {
    return [...this.#own.replace(path), (outcome) => outcome === 'failed' && this.#needs(path)];
  }

  /** A call makes the path, and any missing folders above it, but keeps what is there. */
  make(path: string): Settle[] {
    this.#ensured.add(path);
    return [...this.#own.create(path), (outcome) => outcome === 'failed' && this.#needs(path)];
  }

  /** A call makes the path, and fails if something is there. */
  makeNew(path: string): Settle[] {
    this.needsFolderOf(path);
    const settles = this.make(path);
    this.#needs(path);
    return settles;
  }

  append(path: string): Settle[] {
    const settles = this.make(path);
    this.observe({ kind: 'appended', path });
    return settles;
  }

  /** A call changes an existing path in place: its length, mode, owner or times. */
  alter(path: string): void {
    this.#needs(path);
    this.#altered.add(path);
    this.observe({ kind: 'trace' });
  }

  /** A call fails unless the folder that is to hold the path exists. */
  needsFolderOf(path: string): void {
    const folder = dirname(path);
    if (!this.#ensured.has(folder) && !this.isOwn(folder)) this.#needs(folder);
  }

  wroteTemporary(prefix: string): void {
    this.#own.addTemporary(prefix);
  }

  isOwn(path: string): boolean {
    return this.#own.ownershipOf(path) !== undefined;
  }

  /** The outcome of a write depends on whether the path exists. The run may go on to change that, so it gets no digest. */
  #needs(path: string): void {
    if (this.#counts('entry', path)) this.observe({ kind: 'needed', path });
  }

  /** A file that is read again is hashed again only if it has been written to. */
  #digestIfNew(kind: string, path: string): string | undefined {
    if (!this.#counts('file', path)) return undefined;
    if (isInstalled(path)) {
      this.observe({ kind: 'installed', path });
      return undefined;
    }
    const status = statusOf(path);
    const signature = typeof status === 'string' ? status : signatureOf(status);
    return this.#isNew(`${kind}\0${path}\0${signature}`) ? fileDigest(path, status) : undefined;
  }

  /** Whether the path is an input as it is now. One that the run created counts as the run leaves it. */
  #counts(as: LeftKind, path: string): boolean {
    const ownership = this.#own.ownershipOf(path);
    if (ownership === 'created') this.observe({ kind: 'left', as, path });
    return ownership === undefined;
  }

  #isNew(key: string): boolean {
    return this.#seen.size < this.#seen.add(key).size;
  }
}
