import { normalize } from 'node:path';
import { leftOutBy, type Choice } from '../../../model/choice.ts';
import { among, sameTest, withOccurrences } from '../../../model/identity.ts';
import type { Suite, Task, Test } from './internals.ts';

export function testsUnder(task: Task): Test[] {
  return task.type === 'test' ? [task as Test] : (task as Suite).tasks.flatMap(testsUnder);
}

/** Outermost first, beginning with the file. */
export function suitesAbove(task: Task): Suite[] {
  return task.suite ? [...suitesAbove(task.suite), task.suite] : [task.file];
}

export function nameOf(test: Test): string[] {
  const suites = suitesAbove(test).filter((suite) => suite !== test.file && suite.name !== '');
  return [...suites.map((suite) => suite.name), test.name];
}

export function pathOf({ filepath = '' }: Suite): string {
  return normalize(filepath);
}

export function willRun(task: Task): boolean {
  return task.mode === 'run' || task.mode === 'queued';
}

/** Marks the tests that the job leaves out as skipped, and the suites that then have nothing to run. */
export function leaveOut(file: Suite, job: Choice): void {
  const { upTo } = job;
  const named = withOccurrences(testsUnder(file).map((test) => ({ test, name: nameOf(test) })));
  const isSkipped = leftOutBy(job);
  let last = upTo ? named.findIndex((entry) => sameTest(entry, upTo)) : -1;
  // Tests that run beside the last one are part of its place in the file.
  while (named[last]?.test.concurrent && named[last + 1]?.test.concurrent) last++;

  for (const [index, entry] of named.entries()) {
    const unwanted = (last !== -1 && index > last) || isSkipped(entry);
    if (unwanted && willRun(entry.test)) entry.test.mode = 'skip';
  }
  skipIdleSuites(file);
}

/** After a failure that the job does not expect, marks the tests that have not begun as skipped. */
export function bailAfter(failed: Test, { bail }: Choice): void {
  if (!bail) return;
  const named = withOccurrences(testsUnder(failed.file).map((test) => ({ test, name: nameOf(test) })));
  const isTolerated = among(bail.except);
  if (named.some((entry) => entry.test === failed && isTolerated(entry))) return;
  for (const { test } of named) if (!test.result && willRun(test)) test.mode = 'skip';
  skipIdleSuites(failed.file);
}

function skipIdleSuites(suite: Suite): void {
  for (const task of suite.tasks) {
    if (task.type !== 'suite' || !willRun(task)) continue;
    const tests = testsUnder(task);
    if (tests.length > 0 && !tests.some(willRun)) task.mode = 'skip';
    else skipIdleSuites(task as Suite);
  }
}
