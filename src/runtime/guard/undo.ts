// Puts back what a guarded run changed, by its journal. It never overwrites what someone else changed meanwhile.
import fs, { type BigIntStats } from 'node:fs';
import { dirname, join } from 'node:path';
import { remove, retryWhileHeld } from '../../process/held-files.ts';
import { link } from '../../project/links.ts';
import { inodeOf, pathAndParents, pathsIn, realPlace, signatureOf, statusAt, treeAt } from './disk.ts';
import { isDuring, type Activity, type Journal, type Original } from './journal.ts';
import { programEnded } from './program-paths.ts';

export interface UndoOptions {
  /** The paths that stay as the run left them, such as its logs. */
  keep?: readonly string[];
  /** The run had a native addon, which may have written to the paths that the run created. */
  hadAddon?: boolean;
  /** Told before a file is overwritten whose content may be someone's edit after all. */
  onDoubtfulOverwrite?: (path: string) => void;
  /** When the last process of the run ended at the latest, in epoch milliseconds. */
  until: number;
}

/** The random part that `mkdtemp` adds to a name. */
const RANDOM_LENGTH = 6;

/** Gives the paths that someone else changed after the run did, whose earlier content was not put back. */
export function undo(journal: Journal, options: UndoOptions): string[] {
  for (const [id, activity] of journal.activities) {
    const { watched } = activity;
    // Long after a program was killed, a change to what it named may be anyone's.
    const inTime = watched?.filter(({ path }) => Number(statusAt(path)?.ctimeMs ?? 0) <= options.until);
    if (inTime && journal.unfinished.has(activity))
      for (const entry of programEnded(id, options.until, inTime)) journal.take(entry);
  }
  return new Undoing(journal, options).run();
}

class Undoing {
  readonly #journal: Journal;
  readonly #options: UndoOptions;
  readonly #unseen: Activity[];
  readonly #left: Set<string>;
  /** By each path that a call was changing when its process ended. */
  readonly #cutShort = new Map<string, Activity>();

  constructor(journal: Journal, options: UndoOptions) {
    this.#journal = journal;
    this.#options = options;
    this.#left = new Set(journal.signatures.values());
    this.#unseen = [...journal.activities.values()].filter(({ unseen }) => unseen);
    for (const activity of journal.unfinished)
      for (const path of activity.paths ?? [])
        if (!this.#cutShort.has(path)) this.#cutShort.set(path, activity);
  }

  run(): string[] {
    const { originals, temporaries, unfinished } = this.#journal;
    for (const [path, original] of originals) {
      const status = original?.type !== 'file' && statusAt(path);
      if (status && status.isDirectory() && signatureOf(status) !== original?.signature)
        makeWritable(path, status);
    }
    for (const path of temporaries) if (isInPlace(path)) removeTree(path);
    for (const activity of unfinished) this.#removeUnnamedTemporary(activity);

    // Removing comes first, as the run may have filled the disk.
    for (const [path, original] of originals) if (!original) this.#removeCreated(path);
    for (const path of [...this.#journal.replaced].flatMap((folder) => [...treeAt(folder)]))
      if (!originals.has(path)) this.#removeCreated(path);
    return this.#putAllBack();
  }

  /** A path that cannot be put back stops none of the others. Its error is thrown at the end. */
  #putAllBack(): string[] {
    const [edited, folders, errors]: [string[], [string, Original][], unknown[]] = [[], [], []];
    // Parents come first, so that a link which took the place of a folder is gone before anything goes through it.
    for (const [path, original] of [...this.#journal.originals].toSorted(([a], [b]) => a.length - b.length)) {
      if (!original || this.#options.keep?.includes(path)) continue;
      try {
        if (!this.#putBack(path, original)) edited.push(path);
        else if (original.type === 'folder') folders.push([path, original]);
      } catch (error) {
        errors.push(error);
      }
    }
    if (errors.length > 0) throw errors[0];
    for (const [path, original] of folders.reverse()) setAttributes(path, original);
    return edited;
  }

  /** Whether the path is as the run left it. */
  #isRunsOwn(path: string, status: BigIntStats | undefined): boolean {
    if (this.#journal.signatures.get(path) === signatureOf(status)) return true;
    const cutShort = [...pathAndParents(path)].flatMap((one) => this.#cutShort.get(one) ?? []);
    // Beyond the paths that it names, another program is taken to write only where the run has created something.
    const unseen = this.#unseen.filter(({ watched }) => !watched || this.#isNewInCreated(path, status));
    return [...cutShort, ...unseen].some(
      (activity) => !status || isDuring(activity, Number(status.ctimeMs), this.#options.until),
    );
  }

  /** A file that is older than the run has been moved there, and is no work of the run. */
  #isNewInCreated(path: string, status: BigIntStats | undefined): boolean {
    const [first] = this.#journal.activities.values();
    const born = Number(status?.birthtimeMs ?? 0);
    const isNew = born === 0 || (!!first && isDuring({ began: first.began }, born));
    return (
      isNew && (this.#journal.createdAround(path) !== undefined || this.#journal.isInReplacedFolder(path))
    );
  }

  #removeCreated(path: string): void {
    const status = statusAt(path);
    if (!status || !isInPlace(path) || this.#options.keep?.includes(path)) return;
    if (status.isDirectory()) {
      makeWritable(path, status);
      for (const inner of pathsIn(path)) this.#removeCreated(inner);
      if (pathsIn(path).length === 0) retryWhileHeld(() => fs.rmdirSync(path));
    } else if (
      (this.#options.hadAddon && this.#isNewInCreated(path, status)) ||
      this.#isRunsOwn(path, status) ||
      this.#isOwnByAnotherName(status)
    ) {
      retryWhileHeld(() => fs.unlinkSync(path));
    }
  }

  /** Whether a file is one that the run left, under a hard link or inside a folder that it moved. */
  #isOwnByAnotherName(status: BigIntStats): boolean {
    return this.#journal.links.has(inodeOf(status)) || this.#left.has(signatureOf(status));
  }

  /** False if someone else has changed the path since the run did. */
  #putBack(path: string, original: Original): boolean {
    if (!isInPlace(path)) return false;
    let status = statusAt(path);
    if (signatureOf(status) === original.signature || original.type === 'other') return true;
    const isSameType =
      original.type === 'folder' ? status?.isDirectory() : original.type === 'file' && status?.isFile();
    if (original.type === 'folder' && isSameType) return true;
    if (!this.#isRunsOwn(path, status)) return false;
    if (original.byProgram && status?.isFile()) this.#options.onDoubtfulOverwrite?.(path);
    // A kill from here on leaves the path half restored, which must not pass for someone's edit.
    this.#noteRestoring(path);
    // The same file is restored in place, so that its other hard links get their content back too.
    if (status && !(isSameType && original.signature.startsWith(`${inodeOf(status)} `))) {
      if (status.isDirectory()) this.#removeCreated(path);
      else retryWhileHeld(() => fs.unlinkSync(path));
      if ((status = statusAt(path))) return false;
    }
    if (status) makeWritable(path, status);
    if (original.type === 'folder') fs.mkdirSync(path);
    else if (original.type === 'link') link(original.content ?? '', path);
    else retryWhileHeld(() => fs.copyFileSync(join(this.#journal.folder, original.content ?? ''), path));
    if (original.type === 'file') setAttributes(path, original);
    return true;
  }

  #noteRestoring(path: string): void {
    try {
      this.#journal.append({
        kind: 'began',
        id: `undo ${path}`,
        activity: { began: Date.now(), paths: [path] },
      });
    } catch {
      // On a full disk it is still better to try.
    }
  }

  /** A process may have ended between making a temporary folder and noting its name. The folder is then empty. */
  #removeUnnamedTemporary(activity: Activity): void {
    const { prefix } = activity;
    if (prefix === undefined) return;
    for (const path of pathsIn(dirname(`${prefix}X`))) {
      if (!path.startsWith(prefix) || path.length !== prefix.length + RANDOM_LENGTH) continue;
      const status = statusAt(path);
      const isNew = status?.isDirectory() && isDuring(activity, Number(status.ctimeMs), this.#options.until);
      if (isNew && pathsIn(path).length === 0) retryWhileHeld(() => fs.rmdirSync(path));
    }
  }
}

/** Whether the folder above a path exists, and no link has taken the place of that or of one above it. */
function isInPlace(path: string): boolean {
  return !!statusAt(dirname(path))?.isDirectory() && realPlace(path, false) === path;
}

function removeTree(root: string): void {
  for (const path of treeAt(root)) {
    const status = statusAt(path);
    if (status?.isDirectory()) makeWritable(path, status);
  }
  remove(root);
}

function makeWritable(path: string, status: BigIntStats): void {
  const [mode, needed] = [Number(status.mode) & 0o7777, status.isDirectory() ? 0o700 : 0o600];
  if ((mode & needed) !== needed) fs.chmodSync(path, mode | needed);
}

function setAttributes(path: string, { mode, uid, gid, accessed, modified }: Original): void {
  const status = fs.statSync(path);
  try {
    if (status.uid !== uid || status.gid !== gid) fs.chownSync(path, uid, gid);
    if ((status.mode & 0o7777) !== mode) fs.chmodSync(path, mode);
    fs.utimesSync(path, accessed, modified);
  } catch (error) {
    // Only its owner may set these, and whoever may write to another's file could not have changed them.
    if ((error as NodeJS.ErrnoException).code !== 'EPERM') throw error;
  }
}
