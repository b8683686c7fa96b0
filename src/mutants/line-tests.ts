// Says which tests execute some lines of a file, for `why`.
import type { Execution } from './execution.ts';
import { testKey } from '../model/identity.ts';

export interface LineTests {
  tests: Execution['tests'];
  /** `no-statement` if the lines hold nothing that is executed, as a comment or a type. `partly` if more tests may execute them unseen. */
  known: 'wholly' | 'partly' | 'no-statement';
}

/**
 * A line counts as the first statement that begins on it, and otherwise as the innermost one around it. The first
 * line of a function counts as the function.
 */
export function testsOfLines(
  executions: readonly Execution[],
  { first, last }: { first: number; last: number },
): LineTests {
  const whole = executions.filter(({ statement }) => !statement.isArm);
  const chosen = new Set<Execution>();
  const end = whole.reduce((most, { statement }) => Math.max(most, statement.endLine), 0);
  for (let line = first; line <= Math.min(last, end); line++) {
    const found =
      whole.find(
        ({ statement: { begins } }) =>
          begins?.kind === 'function' && begins.line === line && !isInOther(whole, line),
      ) ??
      whole.find(({ statement }) => statement.line === line) ??
      whole.findLast(({ statement }) => statement.line < line && line <= statement.endLine);
    if (found) chosen.add(found);
  }
  const tests = new Map(
    [...chosen].flatMap((one) => one.tests).map((test) => [test.file + testKey(test), test]),
  );
  const known =
    chosen.size === 0
      ? 'no-statement'
      : [...chosen].every(({ isComplete }) => isComplete)
        ? 'wholly'
        : 'partly';
  return { tests: [...tests.values()], known };
}

/** Whether a statement inside a function begins on the line, as one with a callback does. */
function isInOther(executions: readonly Execution[], line: number): boolean {
  const first = executions.find(({ statement }) => statement.line === line)?.statement;
  return first?.functionIndex !== undefined && first.begins?.line !== line;
}
