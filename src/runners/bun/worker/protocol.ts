import type { GuardPreload } from '../../../runtime/guard/rules-file.ts';
import type { FileJob } from '../../../runtime/job.ts';

export interface BunJob extends FileJob {
  guard: GuardPreload;
  /** The timeout of a test or hook that has none of its own. */
  timeoutMs: number;
  /** The session's own folder, which holds the last preload. */
  scratch: string;
  /** The variables that Redproof has set for Bun itself, each with the value that the tests are to see. */
  hiddenVariables: [name: string, value: string | null][];
  /**
   * Loading what watches sockets, database clients and native libraries costs a quarter of a short run. So it is
   * left out for changed code that runs beside other runs, which it does only if its baseline used none of these.
   */
  watchesNetwork: boolean;
}
