import type { FileJob } from '../../../runtime/job.ts';

export interface MochaJob extends FileJob {
  /** The folder of the project's Mocha. */
  install: string;
  /** The absolute paths of the files to load, in order. Unless the process is shared, only the tests of `path` run. */
  files: string[];
}
