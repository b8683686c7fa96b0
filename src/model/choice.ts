import { among, type TestName } from './identity.ts';

/** So many steps take a few hundredths of a second. */
export const MANY_STEPS = 1_000_000;

export interface StepLimits {
  most: number;
  /** From this step on, the code is also stopped if it uses much CPU time, since its steps may be costly. */
  watchCpuFrom: number;
}

/** Which tests of a file to run, and how. */
export interface Choice {
  /** Run the file up to and including this test, and skip the rest. By default all of it runs. */
  upTo?: TestName;
  /** Leave these tests out, such as one that is known to hang the process. */
  skip?: readonly TestName[];
  /** Run only the tests whose name, after those of its suites, matches this regular expression. */
  matching?: string;
  /** Skip the rest once a test has failed, unless it is one of these. */
  bail?: { except: readonly TestName[] };
  /** The one mutant that the variant's switches turn on. */
  active?: number;
  /** With this, the run stops mutated code that takes too many steps. */
  steps?: StepLimits;
  /** No later run will use the process, so it need not prepare to clean up. */
  isLast?: boolean;
  /** Record the line of each test. */
  lines?: boolean;
  /**
   * Run as the plain runner would, with its retries, and capture the output. Snapshots are
   * written only with `update`. Without this, the run is part of an experiment. `withOthers` asks a runner that
   * has one process for all its files to compare this file's results with those of such a process.
   */
  plain?: { update: boolean; withOthers?: boolean };
}

/** The choice alone, out of a request that holds more. */
export function choiceOf({
  upTo,
  skip,
  matching,
  bail,
  active,
  steps,
  isLast,
  lines,
  plain,
}: Choice): Choice {
  return { upTo, skip, matching, bail, active, steps, isLast, lines, plain };
}

/** Runners part the titles of a name with a space or with `>`, and Redproof's reports with `›`. */
const TITLE_SEPARATORS = [' ', ' > ', ' › '];

/** Tells whether `skip` or `matching` leaves a test out. */
export function leftOutBy({ skip, matching }: Choice): (test: TestName) => boolean {
  const isSkipped = among(skip);
  if (matching === undefined) return isSkipped;
  const pattern = new RegExp(matching);
  return (test) => isSkipped(test) || !TITLE_SEPARATORS.some((part) => pattern.test(test.name.join(part)));
}
