// What a run was seen to read, load and write. `freshness/record/` turns this into the stored form in
// `record.ts`.
import type { TestPatterns } from './record.ts';

/** How a module was loaded: the digest of its bytes on disk, and whether its functions had probes. */
export interface ModuleStamp {
  digest: string;
  probed: boolean;
}

/**
 * Who made an observed call, if not the test process: its child or thread, a transform, a transform's type
 * checker, or the config and global set-up.
 */
export type Actor = 'child' | 'plugin' | 'checker' | 'shared';

/** What a `stat` tells beside a path's kind and size. The time of last access is left out: every read moves it. */
export const STATUS_MEMBERS = [
  'mode',
  'uid',
  'gid',
  'nlink',
  'ino',
  'dev',
  'blocks',
  'mtime',
  'ctime',
  'birthtime',
] as const;

export type StatusMember = (typeof STATUS_MEMBERS)[number];

/** One entry of a folder. */
export interface Member {
  name: string;
  kind: 'folder' | 'link' | 'other';
}

/** The ways in which a run can use a path that it created. */
export type LeftKind = 'file' | 'entry' | 'size' | 'folder' | 'names' | 'tree';

/** One thing that a run was seen to do. A `digest` is of what it found at that moment. */
export type Observation = { by?: Actor } &
  /** `replaced`: a child loaded the variant's text in its place. */
  (
    | { kind: 'module'; path: string; stamp?: ModuleStamp; replaced?: true }
    /** `asManifest`: the runner or a compiler read this `package.json` for its own settings. */
    | { kind: 'file' | 'entry' | 'size'; path: string; digest: string; asManifest?: true }
    /** A child also gives the `members` that it found, since it cannot tell which of them its parent made. */
    | { kind: 'folder'; path: string; digest: string; own?: string[]; members?: Member[] }
    | { kind: 'status'; path: string; member: StatusMember; digest: string }
    /** The outcome of a write depended on whether this path exists. */
    | { kind: 'needed'; path: string }
    /**
     * The run used a path that it had created only because nothing was there. A later run would use what
     * this one leaves.
     */
    | { kind: 'left'; as: LeftKind; path: string; own?: string[] }
    /** The run listed, or read, everything below a folder. */
    | { kind: 'names' | 'tree'; path: string }
    /** The run's process held every test file that these patterns choose. */
    | { kind: 'collected'; patterns: TestPatterns }
    /** A compiler read this `tsconfig` file, with those that it extends and refers to. */
    | { kind: 'compiler-config'; path: string }
    /** The run read a file of an installed package. */
    | { kind: 'installed'; path: string }
    /** `wasAbsent`: nothing was at the path before the call. */
    | { kind: 'written' | 'appended'; path: string; wasAbsent?: true }
    /** The call for which the path was reported as `written` has left it as it was. */
    | { kind: 'unchanged'; path: string }
    /** The module at `path` imported something that its text may not spell out. */
    | { kind: 'import'; path: string; specifier: string }
    /** The module at `path`, which may be an installed one, looked for a module and found none. */
    | { kind: 'unresolved'; path: string; specifier: string }
    /** The run read the text of a stack that has a frame in this module. */
    | { kind: 'stack'; path: string }
    /** A transform of the run is not known to drop comments and types unread. */
    | { kind: 'comments-read' }
    /** A manual mock of this name would have taken a module's place, as of a package that an installed one imported. */
    | { kind: 'mockable'; name: string }
    /** The functions that ran, of the module whose stamp has this digest. */
    | { kind: 'functions'; digest: string; indexes: number[] }
    /** The run read the text of a function, with its probe, of the module that has this digest. */
    | { kind: 'source-read'; digest: string }
    /** A Node child began to report what it reads. `names` are the words of its command line, without folders. */
    | { kind: 'reporter'; names: string[] }
    | { kind: 'variable'; name: string }
    | { kind: 'variables'; prefix: string }
    | {
        kind: 'command';
        words: string[];
        /** The folder in which the program was started, spelled as a `path` is. */
        folder?: string;
        /** The program was given no preload, so it reports nothing even if it is Node. */
        untraced?: boolean;
        /** The program is not Node, and has been given a preload that reports as Node's does. */
        reports?: true;
      }
    /**
     * The run changed a file in place other than by appending, or used what may keep a state: a socket, a
     * native addon or a database.
     */
    | {
        kind: 'trace';
        /** The run used a native addon or a built-in database, whose writes are not seen. */
        addon?: boolean;
        /** The other machine that the run connected to. */
        remoteHost?: string;
      }
  );

/**
 * What a run depended on, recorded while it ran. Paths are relative to the session's root with `/`,
 * so one that lies outside starts with `../`. The lists sum up the observations by real path, and
 * leave installed packages out.
 */
export interface InputRecord {
  observations: Observation[];
  /** When the session was opened, in epoch milliseconds. The runner may remember what it has seen since. */
  since?: number;
  /** When the project was last known to have the same files, by name, as it had then. */
  namesSince?: number;
  /** Project modules that the test process loaded, by any means, and those that a child loaded with the variant's text. */
  modules: string[];
  /** Files read as data, snapshots included, and folders listed. */
  files: string[];
  /** Paths that were looked for and not found. */
  absent: string[];
  /** Modules and files that were loaded or read outside the test process, as they are on disk. */
  elsewhere: string[];
  /** The command line of each program that the test started. Only Node programs report what they read. */
  commands: string[][];
}

/** The digest of a path where nothing is. */
export const ABSENT = 'absent';

export function emptyInputs(): InputRecord {
  return { observations: [], modules: [], files: [], absent: [], elsewhere: [], commands: [] };
}
