// Counts the results of the test files in scope, and lists their failures and problems.
import { distinct } from '../../model/distinct.ts';
import { testKey, type TestFile, type TestName } from '../../model/identity.ts';
import type { Problem } from '../../model/problem.ts';
import type { Freshness } from '../../model/verdicts.ts';
import { worstFreshness } from '../check/checker.ts';
import { causesOf } from '../check/reasons.ts';
import type { CodeAround } from './failure-places.ts';
import { problemsOfNoTests } from './no-tests.ts';
import { problemsOfFile, problemsOfProject } from './problems.ts';
import { TEST_STATES, type TestFailure, type TestResult, type TestState } from './result.ts';
import type { TestScope } from './scope.ts';
import type { TestFileState, ProjectSnapshot } from './project-snapshot.ts';

export interface FailedTest extends TestFile, TestName, TestFailure {
  /** The code around `place`, if that file is as it was in the run. */
  code?: CodeAround;
  state: 'failed' | 'crashed';
  freshness: Freshness;
  /**
   * The numbers, from 1, of the launches under which the test fails. Given if the test script has
   * several.
   */
  launches?: number[];
}

/** A test file in one runner project, over all the launches that run it. */
export interface FileStanding extends TestFile {
  freshness: Freshness;
  /** Why the file's result is not current. */
  causes: string[];
}

export interface Results {
  /** True only when there are tests, all are current, none fails and there is no problem. */
  passing: boolean;
  /** True if a test fails, a result is not current, or there is a problem. */
  gates: boolean;
  /**
   * The numbers of tests. A file that has never run, or that failed as a whole, counts as one test.
   */
  counts: { states: Record<TestState, number>; freshness: Record<Freshness, number>; files: number };
  failures: FailedTest[];
  problems: Problem[];
  notCurrent: FileStanding[];
}

const NOT_RUN: TestResult = { name: [], occurrence: 1, state: 'not-run' };

/** `known` are further problems in the scope. */
export function tally(snapshot: ProjectSnapshot, scope: TestScope, known: readonly Problem[] = []): Results {
  const fileStates = scope.fileStates();
  const files = byTestFile(fileStates);
  const states = { passed: 0, failed: 0, skipped: 0, crashed: 0, interrupted: 0, 'not-run': 0 };
  const counts = { states, freshness: { current: 0, stale: 0, unknown: 0 }, files: files.length };
  const failures: FailedTest[] = [];
  const notCurrent: FileStanding[] = [];

  for (const launches of files) {
    const fileState = fileStanding(snapshot, launches);
    const { causes: _causes, ...about } = fileState;
    if (fileState.freshness !== 'current') notCurrent.push(fileState);
    for (const { name, occurrence, state, failure } of testsOf(launches)) {
      states[state]++;
      counts.freshness[fileState.freshness]++;
      if (!failure || (state !== 'failed' && state !== 'crashed')) continue;
      failures.push({
        ...about,
        name,
        occurrence,
        state,
        ...failure,
        launches: failingLaunches(launches, { name, occurrence }),
      });
    }
  }
  const found = [
    ...known,
    ...scope.problems(problemsOfProject(snapshot)),
    ...fileStates.flatMap(problemsOfFile),
  ];
  found.push(...problemsOfNoTests(snapshot, scope, found));
  const problems = distinct(found);
  const open = failures.length + notCurrent.length + states['not-run'] + states.interrupted;
  const gates = open > 0 || problems.length > 0;
  return {
    passing: !gates && states.passed > 0,
    gates,
    counts,
    failures,
    problems,
    notCurrent,
  };
}

export interface ListedTest extends TestFile, TestName {
  state: TestState;
  freshness: Freshness;
}

export function listTests(snapshot: ProjectSnapshot, scope: TestScope): ListedTest[] {
  return byTestFile(scope.fileStates()).flatMap((launches) => {
    const { causes: _causes, ...about } = fileStanding(snapshot, launches);
    return testsOf(launches).map(({ name, occurrence, state }) => ({ ...about, name, occurrence, state }));
  });
}

export type Launches = [TestFileState, ...TestFileState[]];

/** Brings together the launches of each test file and runner project, in the order of the files' names. */
export function byTestFile(fileStates: readonly TestFileState[]): Launches[] {
  const groups = new Map<string, Launches>();
  for (const fileState of fileStates) {
    const key = `${fileState.file}\0${fileState.workspace}\0${fileState.project}`;
    groups.set(key, [...(groups.get(key) ?? []), fileState] as Launches);
  }
  return [...groups].toSorted(([a], [b]) => (a < b ? -1 : 1)).map(([, launches]) => launches);
}

export function fileStanding(snapshot: ProjectSnapshot, launches: Launches): FileStanding {
  const [{ workspace, project, file }] = launches;
  const checks = launches.map((fileState) => snapshot.check(fileState));
  const never = launches.some(({ record }) => !record) ? ['it has not been run'] : [];
  return {
    workspace,
    project,
    file,
    freshness: worstFreshness(checks),
    causes: [...never, ...causesOf(checks)],
  };
}

/** The tests of a file over all its launches. Each test counts once, in its worst state. */
export function testsOf(launches: Launches): TestResult[] {
  if (launches.length === 1) return launches[0].result?.tests ?? [NOT_RUN];
  const worst = new Map<string, TestResult>();
  for (const test of launches.flatMap(({ result }) => result?.tests ?? [NOT_RUN])) {
    const other = worst.get(testKey(test));
    if (!other || TEST_STATES.indexOf(test.state) < TEST_STATES.indexOf(other.state))
      worst.set(testKey(test), test);
  }
  return [...worst.values()];
}

function failingLaunches(launches: Launches, test: TestName): number[] | undefined {
  const all = launches[0].launchFiles.workspace.launches;
  if (all.length === 1) return undefined;
  return launches
    .filter(({ result }) => result?.tests.some((other) => other.failure && testKey(other) === testKey(test)))
    .map(({ launchFiles }) => all.indexOf(launchFiles.launch) + 1);
}
