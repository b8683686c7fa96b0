// The parts of Node's own test classes that Redproof watches. Reporters hear of a test only after
// the event loop has turned, which under an endless loop is never. The canaries check all of it.
import { createHook, executionAsyncResource } from 'node:async_hooks';

/** A test, a suite, a hook, or the root above them all. */
export interface Task {
  name: string;
  /** Null for the root and for hooks. */
  parent: Task | null;
  root: Task;
  entryFile?: string | null;
  reportedType?: string;
  hookType?: string;
  subtests: Task[];
  fn: () => unknown;
  timeout: number | null;
  concurrency: number;
  skipped: boolean;
  isTodo?: boolean;
  /** Left out by a name pattern or by `only`. */
  filtered?: boolean;
  expectFailure?: unknown;
  passed: boolean;
  /** Null until the task has ended. */
  endTime: unknown;
  error: unknown;
  plan: object | null;
  reporter: object;
  /** From Node 24 on, `--test-timeout` is each test's default. */
  config?: { timeout?: number };
}

/** How node:test wraps whatever fails a test. */
export interface Failure {
  failureType?: string;
  code?: string;
  cause?: unknown;
}

export function isSuite(task: Task): boolean {
  return task.reportedType === 'suite';
}

/** The tests that stand for the root of one run each, in a process that makes several runs. */
export const standInRoots = new WeakSet<Task>();

/** Null for the root of a run, and for hooks. */
export function parentOf(task: Task): Task | null {
  return standInRoots.has(task) ? null : task.parent;
}

export function rootOf(task: Task): Task {
  return tasksAbove(task)[0] ?? task;
}

/** The suites and tests around a task, outermost first, beginning with the root. */
export function tasksAbove(task: Task): Task[] {
  const parent = parentOf(task);
  return parent ? [...tasksAbove(parent), parent] : [];
}

/** With `withFile`, the name begins with the path of the test file that was loading when the task was declared. */
export function nameOf(task: Task, withFile: boolean): string[] {
  const tasks = [...tasksAbove(task).slice(1), task];
  return [...(withFile ? [tasks[0]?.entryFile ?? ''] : []), ...tasks.map(({ name }) => name)];
}

/** Every test below a task, subtests included. */
export function testsUnder(task: Task): Task[] {
  return task.subtests.flatMap((child) => [...(isSuite(child) ? [] : [child]), ...testsUnder(child)]);
}

/** Calls back as the root is being made, before it has any member. Node exports neither it nor its class. */
export function onRoot(found: (root: Task, prototype: object) => void): void {
  // Under `--test-isolation=none`, Node loads its preloads in the scope of a root that it has made already.
  const current = executionAsyncResource();
  if ('createSubtest' in current)
    return found(current as unknown as Task, Object.getPrototypeOf(current) as object);
  const hook = createHook({
    init(_id, type, _trigger, resource) {
      if (type !== 'Test' || !('createSubtest' in resource)) return;
      hook.disable();
      found(resource as unknown as Task, Object.getPrototypeOf(resource) as object);
    },
  }).enable();
}

/** Whether anything has imported node:test, if only a module that then failed to link. */
export function usesNodeTest(): boolean {
  return (Reflect.get(process, 'moduleLoadList') as string[]).includes('NativeModule test');
}
