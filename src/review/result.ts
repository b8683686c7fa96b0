// What a review of a change finds, beside the mutants of its lines.
import type { ChangedTestVerdict } from '../judge/changed-test.ts';
import type { MutantResult } from '../mutants/result.ts';

/** A changed statement that no test executes. */
export interface Unexecuted {
  file: string;
  line: number;
  endLine: number;
}

export const CHANGED_TEST_STATES = ['kills', 'kills-nothing', 'unknown'] as const;

/** A test that the change added or edited. */
export interface ChangedTest {
  file: string;
  name: string[];
  occurrence: number;
  line?: number;
  state: (typeof CHANGED_TEST_STATES)[number];
  reasonCode: ChangedTestVerdict['code'] | 'cannot-run';
  reason: string;
  /** For the state `kills`: the id of a mutant on which the test fails. */
  mutant?: string;
}

/** A mutant that a test killed before the change, and that no test kills now. */
export interface LostKill extends Pick<
  MutantResult,
  'id' | 'file' | 'line' | 'column' | 'old' | 'new' | 'lines'
> {
  /** As it was before the change. The name is `[]` if the file as a whole failed. */
  test: { file: string; name: string[] };
}

export interface Review {
  unexecuted: Unexecuted[];
  changedTests: ChangedTest[];
  lostKills: LostKill[];
  /** Why more kills may have been lost than `lostKills` lists. Null if none can have been. */
  lostKillsInDoubt: {
    code: 'budget' | 'undecided-mutants' | 'cannot-run' | 'red-old-tests';
    reason: string;
  } | null;
}

export function emptyReview(): Review {
  return { unexecuted: [], changedTests: [], lostKills: [], lostKillsInDoubt: null };
}
