/**
 * What a run depended on, recorded while it ran. Paths are real paths relative to the session's
 * root with `/`, so one that lies outside starts with `../`. Installed packages are left out.
 */
export interface InputRecord {
  /** Project modules that the test process evaluated, by any means. */
  modules: string[];
  /** Files read as data, snapshots included, and folders listed. */
  files: string[];
  /** Paths that were looked for and not found. */
  absent: string[];
  /** Modules and files that a child process or a worker thread loaded or read. */
  elsewhere: string[];
  /** The command line of each program that was started. Only Node programs report what they read. */
  commands: string[][];
}

export function emptyInputs(): InputRecord {
  return { modules: [], files: [], absent: [], elsewhere: [], commands: [] };
}
