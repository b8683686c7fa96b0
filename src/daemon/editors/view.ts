// What the daemon tells an editor. Lines and columns start at 1, count UTF-16 units, and hold for the file on disk.
import type { DefectResult } from '../../defects/result.ts';
import type { TestFailure, TestState } from '../../freshness/results/result.ts';
import type { Results } from '../../freshness/results/tally.ts';
import type { TestName } from '../../model/identity.ts';
import type { Problem } from '../../model/problem.ts';
import type { Freshness } from '../../model/verdicts.ts';
import type { CommentForm } from '../../mutants/disable-comment.ts';
import type { LineTests } from '../../mutants/line-tests.ts';
import type { MutantResult } from '../../mutants/result.ts';
import type { Activity } from '../scheduling/scheduler.ts';

/** A part of one line. */
export interface Span {
  line: number;
  column: number;
  endColumn: number;
}

/** What is known of each file, and of the project. */
export interface View<Entry> {
  files: Map<string, Entry>;
  status: ProjectStatus;
}

/** How a view differs from the one that was sent before it. Null stands for a file that has left the view. */
export interface ViewUpdate<Entry> {
  files: [file: string, entry: Entry | null][];
  status: ProjectStatus;
}

export interface ProjectStatus {
  /** Only the view of the tests has these two. */
  activity?: Activity['activity'];
  counts?: Results['counts'];
  /** What the marks do not show. A problem that `blocks` keeps tests from running which otherwise would. */
  problems: (Pick<Problem, 'reason' | 'next'> & { blocks: boolean })[];
}

export interface FileEntry {
  /** The text that the places hold for. Given for a file that is open in an editor. */
  text?: string;
}

export interface ShownTest extends TestName {
  project: string;
  state: TestState;
  freshness: Freshness;
  /** Absent if the text does not show where the test is declared. */
  line?: number;
  /** It has only those places that still hold. */
  failure?: TestFailure;
}

/** One failure at one line, however many tests share it. */
export interface FailureMark {
  span: Span;
  test: { file: string; name: string[] };
  otherTests: number;
  failure: TestFailure;
  freshness: Freshness;
}

/** A file in the view of the tests. */
export interface TestsEntry extends FileEntry {
  /** Given for a test file. */
  tests?: ShownTest[];
  isRunning?: boolean;
  failures?: FailureMark[];
  /** A syntax error, with the number of test files that need the file and do not load, and the error of one. */
  unparsed?: { span: Span; message: string; testFiles: number; loadError?: string };
}

export interface ShownMutant extends MutantResult {
  /** The mutated code, as far as it lies on its first line. */
  span: Span;
}

export interface ShownFunction {
  line: number;
  /** Absent while it is not known how many tests execute it. */
  tests?: number;
  mutants: number;
  /** Those that a test noticed. */
  killed: number;
  /** Those without a verdict. */
  undecided: number;
}

export type LineState = 'executed' | 'executed-by-failing-test' | 'not-executed';

export type ShownDefect = Pick<
  DefectResult,
  'id' | 'state' | 'reason' | 'reasonCode' | 'freshness' | 'defect' | 'test'
>;

/** A file in the view of the evidence, which is slower to make than that of the tests. */
export interface EvidenceEntry extends FileEntry {
  /** Given for an open source file. */
  source?: {
    digest: string;
    /** Those that were tried, and one for each piece of code that is not reached. */
    mutants: ShownMutant[];
    functions: ShownFunction[];
    lines: [line: number, state: LineState][];
  };
  /** The named defects that the file defines, and that are faulty or not detected. */
  definitions?: (ShownDefect & { span: Span })[];
  /** For an open test file: the named defects of its tests. */
  defects?: ShownDefect[];
}

export interface TestAt {
  file: string;
  name: string[];
  line?: number;
  state?: TestState;
}

/** What the daemon knows of one line of an open source file. */
export interface LineFacts extends Pick<LineTests, 'known'> {
  /** The nearest of the tests that execute it. */
  tests: TestAt[];
  total: number;
  /** One of those tests, or else one that executes the function around the line, or else the nearest test file. */
  nearest?: TestAt;
  commentForm?: CommentForm;
}
