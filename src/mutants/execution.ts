// Decides whether tests execute a statement, from the runs with probes.
import type { TestName } from '../model/identity.ts';
import type { CoverageIndex } from './coverage.ts';
import type { Statement } from './statements.ts';

export interface Execution {
  statement: Statement;
  /** The tests that were seen to execute the statement. */
  tests: (TestName & { file: string })[];
  /** False if further tests may execute it unseen, as where its file could not be traced. */
  isComplete: boolean;
}

/** How many tests execute each line on which a statement begins. */
export interface ExecutedLines {
  file: string;
  lines: { line: number; tests: number }[];
}

export function executionOf(statement: Statement, index: CoverageIndex, allTestsRun: boolean): Execution {
  const { coverages, needProbeRun } = index.ofStatement(statement);
  const traced = coverages.filter(({ isReachUnknown }) => !isReachUnknown);
  const mayHide = traced.some(
    ({ reach }) => reach.broken !== undefined || reach.unmutated.includes(statement.file),
  );
  return {
    statement,
    tests: traced.flatMap(({ fileState: { file }, reach, reached }) =>
      reached
        .flatMap((at) => reach.tests[at] ?? [])
        .map(({ name, occurrence }) => ({ file, name, occurrence })),
    ),
    isComplete: allTestsRun && needProbeRun.length === 0 && traced.length === coverages.length && !mayHide,
  };
}

export function isUnexecuted({ tests, isComplete }: Execution): boolean {
  return isComplete && tests.length === 0;
}

/** Of one file's executions. A line counts as its first statement does, and is left out if nothing is known of that. */
export function firstOnEachLine(executions: readonly Execution[]): Execution[] {
  const byLine = new Map<number, Execution>();
  for (const execution of executions.filter(({ statement }) => !statement.isArm))
    if (!byLine.has(execution.statement.line)) byLine.set(execution.statement.line, execution);
  return [...byLine.values()].filter(({ tests, isComplete }) => isComplete || tests.length > 0);
}

export function executedLines(executions: readonly Execution[]): ExecutedLines[] {
  const byFile = new Map<string, Execution[]>();
  for (const execution of executions) {
    const { file } = execution.statement;
    if (!byFile.get(file)?.push(execution)) byFile.set(file, [execution]);
  }
  return [...byFile].map(([file, inFile]) => ({
    file,
    lines: firstOnEachLine(inFile).map(({ statement, tests }) => ({
      line: statement.line,
      tests: tests.length,
    })),
  }));
}
