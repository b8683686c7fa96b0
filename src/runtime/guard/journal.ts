// The journal of one guarded run: a file to which all its processes append each change before they make it.
import { join } from 'node:path';
import type { ProgramStart, Refused } from '../../model/guard.ts';
import { bytesFrom, closeSync, mkdirSync, openSync, pathAndParents, writeSync } from './disk.ts';

// Taken before any test can replace them.
const { parse, stringify } = JSON;

/** What lay at a path before the run changed it. */
export interface Original {
  type: 'file' | 'folder' | 'link' | 'other';
  signature: string;
  mode: number;
  uid: number;
  gid: number;
  /** In seconds. */
  accessed: number;
  modified: number;
  /** For a file, the name of its copy in the journal's folder. For a link, its target. */
  content?: string;
  /** It changed while another program ran, so the change may be someone else's after all. */
  byProgram?: boolean;
}

/** A path that the command line of another program names, as it was when that program started. */
export interface Watched {
  path: string;
  /** Null if nothing lay there. Absent if the journal knew the path already. */
  original?: Original | null;
  /** For a folder, the paths directly inside it. */
  inner?: string[];
}

/** A call, a child process or a server, from its start to its end. Times are in epoch milliseconds. */
export interface Activity {
  began: number;
  ended?: number;
  /** The paths that it changes, with all that lies under them. */
  paths?: string[];
  /** It only appends to those paths. */
  appends?: boolean;
  /** The unmutated run appends to a file outside the project. */
  mayBeLog?: boolean;
  /** It makes a temporary folder whose name begins with this. */
  prefix?: string;
  /** It may write files in ways that the guard cannot see. */
  unseen?: boolean;
  program?: ProgramStart;
  watched?: Watched[];
}

export type JournalEntry =
  | { kind: 'process'; pid: number }
  | { kind: 'created'; path: string; anew?: boolean }
  /** `replaced`: the run has put a whole tree of its own in the place of a path that was saved. */
  | { kind: 'temporary' | 'read' | 'replaced'; path: string }
  /** With `anew`, this outranks an earlier entry for the path, as when someone else has edited it since. */
  | { kind: 'saved'; path: string; original: Original; anew: boolean }
  /** The run has made a hard link to a file that is not its own. */
  | { kind: 'linked'; inode: string; path: string }
  | { kind: 'began'; id: string; activity: Activity }
  | { kind: 'input'; id: string; text: string }
  | { kind: 'ended'; id: string; at: number; signatures?: [path: string, signature: string][] }
  | { kind: 'port'; port: number }
  | { kind: 'socket' | 'crowded' }
  | { kind: 'refused'; refused: Refused }
  | { kind: 'fault'; code: string };

/** Reads and writes a journal, and sums up its entries. */
export class Journal {
  readonly folder: string;
  readonly processes = new Set<number>();
  /** By each path that the run changed: what lay there, or null if the run created it. */
  readonly originals = new Map<string, Original | null>();
  /** Folders with a random name, made by `mkdtemp`. All that lies in them is the run's own. */
  readonly temporaries = new Set<string>();
  /** Folders that existed and in whose place the run has put its own. What has no original in them is the run's own. */
  readonly replaced = new Set<string>();
  /** By path: its signature after the run last changed it. */
  readonly signatures = new Map<string, string>();
  /** The paths that were read as well as appended to. */
  readonly read = new Set<string>();
  /** By inode: the path of a file to which the run made a hard link. */
  readonly links = new Map<string, string>();
  readonly activities = new Map<string, Activity>();
  readonly unfinished = new Set<Activity>();
  readonly ports = new Set<number>();
  /** The run listened on a fixed port or opened a connection. */
  usedSocket = false;
  /** The run stopped itself, since it needed something that the runs beside it could use too. */
  crowded = false;
  refused: Refused | undefined;
  /** The code of an error that the machine caused, such as `ENOSPC`. */
  fault: string | undefined;
  readonly file: string;
  #offset = 0;

  constructor(folder: string) {
    this.folder = folder;
    this.file = join(folder, 'journal');
  }

  get isEmpty(): boolean {
    return this.#offset === 0;
  }

  /** Takes in what any process has appended since the last call. */
  refresh(): this {
    const bytes = bytesFrom(this.file, this.#offset);
    // A line that lacks its end is still being written.
    const length = bytes ? bytes.lastIndexOf('\n') + 1 : 0;
    this.#offset += length;
    for (const line of bytes?.toString('utf8', 0, length).split('\n') ?? []) {
      const entry = entryOf(line);
      if (entry) this.take(entry);
    }
    return this;
  }

  makeFolder(): void {
    mkdirSync(this.folder, { recursive: true, mode: 0o700 });
  }

  append(...entries: JournalEntry[]): void {
    // The line break in front keeps these apart from a line that a kill cut short.
    const bytes = Buffer.from(`\n${entries.map((entry) => stringify(entry)).join('\n')}\n`);
    const descriptor = openSync(this.file, 'a', 0o600);
    try {
      for (let done = 0; done < bytes.length;) done += writeSync(descriptor, bytes, done);
    } finally {
      closeSync(descriptor);
    }
    this.refresh();
  }

  /** The paths that the run only appended to, as far as the guard saw. With `outsideOnly`, those outside the project. */
  appendedOnly(outsideOnly = false): string[] {
    const activities = [...this.activities.values()];
    const rewritten = new Set(activities.flatMap(({ appends, paths = [] }) => (appends ? [] : paths)));
    const appended = activities.flatMap(({ appends, mayBeLog, paths = [] }) =>
      (outsideOnly ? mayBeLog : appends) ? paths : [],
    );
    return [...new Set(appended)].filter((path) => !rewritten.has(path) && !this.read.has(path));
  }

  isTemporary(path: string): boolean {
    return this.temporaries.size > 0 && [...pathAndParents(path)].some((one) => this.temporaries.has(one));
  }

  isInReplacedFolder(path: string): boolean {
    return this.replaced.size > 0 && [...pathAndParents(path)].some((one) => this.replaced.has(one));
  }

  /** The outermost path that the run created and that is this path or holds it. */
  createdAround(path: string): string | undefined {
    return [...pathAndParents(path)].findLast(
      (one) => this.originals.get(one) === null || this.temporaries.has(one),
    );
  }

  /** Counts an entry without writing it. */
  take(entry: JournalEntry): void {
    switch (entry.kind) {
      case 'process':
        this.processes.add(entry.pid);
        return;
      case 'created':
        if (entry.anew || !this.originals.has(entry.path)) this.originals.set(entry.path, null);
        return;
      case 'saved':
        if (entry.anew || !this.originals.has(entry.path)) this.originals.set(entry.path, entry.original);
        return;
      case 'temporary':
        this.temporaries.add(entry.path);
        return;
      case 'replaced':
        this.replaced.add(entry.path);
        return;
      case 'read':
        this.read.add(entry.path);
        return;
      case 'linked':
        this.links.set(entry.inode, entry.path);
        return;
      case 'began':
        this.activities.set(entry.id, entry.activity);
        this.unfinished.add(entry.activity);
        return;
      case 'input': {
        const program = this.activities.get(entry.id)?.program;
        if (program) program.input += entry.text;
        return;
      }
      case 'ended': {
        const activity = this.activities.get(entry.id);
        if (activity) this.unfinished.delete(Object.assign(activity, { ended: entry.at }));
        for (const [path, signature] of entry.signatures ?? []) this.signatures.set(path, signature);
        return;
      }
      case 'port':
        this.ports.add(entry.port);
        return;
      case 'socket':
        this.usedSocket = true;
        return;
      case 'crowded':
        this.crowded = true;
        return;
      case 'refused':
        this.refused ??= entry.refused;
        return;
      case 'fault':
        this.fault ??= entry.code;
        return;
    }
  }
}

function entryOf(line: string): JournalEntry | undefined {
  try {
    return line === '' ? undefined : (parse(line) as JournalEntry);
  } catch {
    // A kill cut the line short, and so the change that it announced was never made.
    return undefined;
  }
}

/** File times come from a coarser clock than `Date.now()`. */
const CLOCK_SLACK_MS = 20;

/** Whether a file time lies within an activity. One that has not ended lasts until `until`. */
export function isDuring({ began, ended }: Activity, timeMs: number, until = Infinity): boolean {
  return timeMs >= began - CLOCK_SLACK_MS && timeMs <= (ended ?? until) + CLOCK_SLACK_MS;
}
