// The types of the answer of `verify`.
import type { SavedDefinition } from '../definitions/write.ts';
import type { ChangeReasonCode, ChangeVerdict } from '../judge/change.ts';
import type { Evidence, TestReasonCode, TestVerdict } from '../judge/fix.ts';
import type { Failure } from '../model/failure.ts';
import type { Weakness } from '../source/assertions.ts';

/** Why the tests of a whole file have no verdicts. */
export type FileReasonCode = 'not-collected' | 'cannot-run' | 'tests-in-source' | 'no-tests-in-file';

export interface VerifiedTest {
  workspace: string;
  /** The runner's own project name, empty where it has none. */
  project: string;
  file: string;
  /** Empty for a file that could not be run as a whole. */
  name: string[];
  occurrence: number;
  line?: number;
  verdict: TestVerdict;
  /** Stable, in kebab case, for programs. */
  reasonCode: TestReasonCode | FileReasonCode;
  /** One or two sentences for people. */
  reason: string;
  /** Null unless the test is caught. */
  evidence: Evidence | null;
  /** True if the change added or edited the test. */
  changed: boolean;
  /** True if the test was judged on the base plus the new declarations. */
  bridged: boolean;
  /** The launch that gave this verdict, if the test script runs the suite in several ways. */
  launch?: string;
  /** The error that decided the verdict. */
  failure?: Failure;
  /** For a changed test that is non-discriminating: why, where that can be told. */
  notes?: Note[];
}

export interface Note {
  code: 'not-reached' | 'mocked' | 'weak-assertions';
  weak?: Weakness[];
  text: string;
}

export interface VerifiedHunk {
  file: string;
  /** The hunk's first line in the fix. For a pure removal, the line that follows the gap. */
  line: number;
  removed: string[];
  added: string[];
  state: 'held' | 'loose' | 'unknown';
  reasonCode: 'failed' | 'passed' | 'not-reached' | 'not-loaded' | 'red-on-fix' | 'flaky' | 'blocked';
  /** For a blocked hunk: what the code tried to do without it. */
  detail?: string;
  /** The test that fails without the hunk. */
  test?: { file: string; name: string[] };
}

/** Whether the present tests catch the bug of a blind commit. */
export interface Today {
  state: 'repaired' | 'open' | 'unknown';
  reason: string;
  /** The test that decided it. */
  test?: { file: string; name: string[] };
}

export type Saved = ({ saved: true } & SavedDefinition) | { saved: false; reason: string };

export interface VerifyResult {
  verdict: ChangeVerdict;
  reasonCode: ChangeReasonCode;
  reason: string;
  /**
   * True for a feature, or a change that only adds files and declarations. Any test fails without
   * those, so a catch says little.
   */
  newCode: boolean;
  /** True if the subject says that the change is no fix, as `refactor:` does. Its tests should then pass on both sides. */
  notAFix: boolean;
  /** The commit that was verified, or null for the working tree. */
  fix: string | null;
  base: string;
  /** The subject of the newest commit of the change. */
  subject: string | null;
  /** Changed tests first, and within those the catches. */
  tests: VerifiedTest[];
  counts: Record<TestVerdict, number>;
  /** The caught tests, by their kind of evidence. */
  evidence: Record<Evidence, number>;
  /** The changed files that would give another install. */
  dependencies: string[];
  /** The runners that are too old to be watched, and were read through their own report. */
  readFromReport: string[];
  /** For each workspace that ran the slow way, a sentence that says why. */
  slowWays: string[];
  runs: number;
  strict: boolean;
  /** The workspace that `--workspace` chose, or null. */
  workspace: string | null;
  /** Given with `--hunks`. */
  hunks?: VerifiedHunk[];
  /** Given for a blind commit in the past. */
  today?: Today['state'];
  todayDetail?: Omit<Today, 'state'>;
  /** Given with `--keep`: the root of the project in each checkout that was left. */
  kept?: { arm: string; root: string }[];
  /** Given with `--save`. */
  save?: Saved;
}
