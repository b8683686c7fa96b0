import { leftOutBy } from '../../../model/choice.ts';
import { among, sameTest, withOccurrences } from '../../../model/identity.ts';
import { framesOf } from '../../../runtime/stack.ts';
import type { Block, CircusState, Test } from './internals.ts';
import { RUNNER_FILES, type WorkerJob } from './protocol.ts';

export function testsUnder(block: Block): Test[] {
  return block.children.flatMap((child) => (child.type === 'test' ? [child] : testsUnder(child)));
}

/** Outermost first, beginning with the file's own block. */
export function blocksAbove({ parent }: Test | Block): Block[] {
  return parent ? [...blocksAbove(parent), parent] : [];
}

export function nameOf(test: Test): string[] {
  return [...suiteNames(test).filter((name) => name !== ''), test.name];
}

export function lineOf(test: Test, path: string): number | undefined {
  return framesOf(test.asyncError.stack, '', RUNNER_FILES).find(({ file }) => file === path)?.line;
}

export function willRun(test: Test, { hasFocusedTests, testNamePattern }: CircusState): boolean {
  if (test.mode === 'skip' || test.mode === 'todo' || test.parent.mode === 'skip') return false;
  if (hasFocusedTests && test.mode === undefined) return false;
  return testNamePattern?.test([...suiteNames(test), test.name].join(' ')) ?? true;
}

/** Marks the tests that the job leaves out as skipped. Jest runs no hook of a suite that is left empty. */
export function leaveOut(tests: Test[], job: WorkerJob): void {
  const { upTo } = job;
  const named = withOccurrences(tests.map((test) => ({ test, name: nameOf(test) })));
  const isSkipped = leftOutBy(job);
  const last = upTo ? named.findIndex((entry) => sameTest(entry, upTo)) : -1;
  for (const [index, entry] of named.entries()) {
    // A concurrent test may start before tests that are declared above it.
    const later = last !== -1 && index > last && !entry.test.concurrent;
    if (later || isSkipped(entry)) entry.test.mode = 'skip';
  }
}

/** After a failure that the job does not expect, marks the later tests as skipped. */
export function bailAfter(failed: Test, tests: Test[], { bail }: WorkerJob): void {
  if (!bail) return;
  const at = tests.indexOf(failed);
  const named = withOccurrences(tests.map((test) => ({ name: nameOf(test) })))[at];
  if (!named || among(bail.except)(named)) return;
  for (const test of tests.slice(at + 1)) if (!test.concurrent) test.mode = 'skip';
}

function suiteNames(test: Test): string[] {
  return blocksAbove(test)
    .slice(1)
    .map(({ name }) => name);
}
