// Says which tests execute one line of an open source file, from the latest views.
import { sameTest } from '../../model/identity.ts';
import { commentFormAbove } from '../../mutants/disable-comment.ts';
import type { Execution } from '../../mutants/execution.ts';
import { testsOfLines } from '../../mutants/line-tests.ts';
import { nearnessOf } from '../scheduling/queue.ts';
import type { TracedSource } from './evidence-view.ts';
import type { LineFacts, TestAt, TestsEntry } from './view.ts';

const MOST_TESTS = 10;

export function lineFacts(
  { source, executions }: TracedSource,
  line: number,
  testFiles: ReadonlyMap<string, TestsEntry>,
): LineFacts {
  const byNearness = (a: TestAt, b: TestAt): number =>
    nearnessOf(a.file, [source.file]) - nearnessOf(b.file, [source.file]);
  const located = (tests: Execution['tests']): TestAt[] =>
    tests
      .map(({ file, name, occurrence }) => {
        const shown = testFiles.get(file)?.tests?.find((test) => sameTest(test, { name, occurrence }));
        return { file, name, line: shown?.line, state: shown?.state };
      })
      .toSorted((a, b) => Number(b.state === 'failed') - Number(a.state === 'failed') || byNearness(a, b));

  const { tests, known } = testsOfLines(executions, { first: line, last: line });
  const around = executions.findLast(
    ({ statement: { begins }, tests: its }) =>
      its.length > 0 && begins && begins.line <= line && line <= begins.endLine,
  );
  const files = [...testFiles].flatMap(([file, entry]): TestAt[] =>
    entry.tests ? [{ file, name: [] }] : [],
  );
  const own = located(tests).slice(0, MOST_TESTS);
  return {
    tests: own,
    total: tests.length,
    known,
    nearest: own[0] ?? located(around?.tests ?? [])[0] ?? files.toSorted(byNearness)[0],
    commentForm: commentFormAbove(source, line),
  };
}
