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

/** A line counts as its first statement does. A line of which nothing is known is left out. */
export function executedLines(executions: readonly Execution[]): ExecutedLines[] {
  const byFile = new Map<string, Map<number, Execution>>();
  for (const execution of executions.filter(({ statement }) => !statement.isArm)) {
    const { file, line } = execution.statement;
    const lines = byFile.get(file) ?? new Map<number, Execution>();
    byFile.set(file, lines.set(line, lines.get(line) ?? execution));
  }
  return [...byFile].map(([file, lines]) => ({
    file,
    lines: [...lines]
      .filter(([, { tests, isComplete }]) => isComplete || tests.length > 0)
      .map(([line, { tests }]) => ({ line, tests: tests.length })),
  }));
}
