import { intercept } from '../../../runtime/intercept.ts';
import { failureType } from './errors.ts';
import type { FileRun } from './file-run.ts';
import { isSuite, parentOf, type Task } from './internals.ts';
import type { Body } from './test-reach.ts';

/** What the root of node:test shows of the end of a run. */
export interface RootEvents {
  testsEnded(): void;
  eventLoopEmptied(): void;
  disowned(): void;
}

type Method = (task: Task, args: unknown[], call: (args?: unknown[]) => unknown, run: FileRun) => unknown;

/** Makes the run see each step of node:test as it happens. No step waits a tick longer for that. */
export function observeTasks(
  root: Task,
  prototype: object,
  current: () => FileRun | undefined,
  ending: RootEvents,
): void {
  const on = (name: string, method: Method): void =>
    intercept(prototype, name, (args, call, self) => {
      const task = self as Task;
      // A test may make a tree of its own with `run()`.
      const ours = task.root === root || task.hookType !== undefined;
      if (ours && name === 'createSubtest') silence(root);
      const run = ours && current();
      return run ? method(task, args, (given = args) => call(given), run) : call(args);
    });
  const isTest = (task: Task): boolean => parentOf(task) !== null && !isSuite(task);
  /** The task that a hook's arguments were made for. */
  const owners = new WeakMap<object, Task>();

  on('createSubtest', (_parent, _args, call, run) => {
    const task = call() as Task;
    if (isSuite(task)) return task;
    watchPlan(task, run);
    run.declared(task);
    return task;
  });

  on('getRunArgs', (task, _args, call) => {
    const made = call() as object;
    owners.set(made, task);
    return made;
  });

  on('run', (task, _args, call, run) => {
    if (isTest(task)) run.selection.apply(task);
    const running = call() as Promise<unknown>;
    if (task.hookType) void running.then(() => run.leave(task));
    if (task === root) void running.then(() => ending.testsEnded());
    return running;
  });

  on('runHook', (task, [type, args], call, run) => {
    if (run.selection.isIdle(task)) return Promise.resolve();
    const owner = owners.get(args as object) ?? task;
    if (type === 'beforeEach') run.begin(owner);
    else if (type !== 'before') run.leave(owner);
    if (isSuite(owner)) run.reach.enterSuite(owner);
    const running = call() as Promise<unknown>;
    // After a failure node:test ignores what these throw.
    if (type === 'after' || type === 'afterEach')
      running.catch((error: unknown) => run.failure(owner, error));
    return running;
  });

  on('runInAsyncScope', (task, [body, ...rest], call, run) => {
    if (task.hookType) run.enter(task);
    if (!isTest(task) || task.skipped) return call();
    run.begin(task);
    run.enter(task);
    return call([run.reach.body(task, body as Body), ...rest]);
  });

  on('fail', (task, [failure], call, run) => {
    const result = call();
    if (task.hookType) return result;
    if (failureType(failure) === 'cancelledByParent') run.cancelled(task, failure);
    else run.failure(task, failure);
    run.amend(task);
    return result;
  });

  // The last thing that a task does before the next one starts.
  on('addReadySubtest', (_parent, [task], call, run) => {
    run.ended(task as Task);
    return call();
  });

  on('postRun', (task, _args, call) => {
    if (task === root) ending.eventLoopEmptied();
    return call();
  });

  // While it handles an uncaught error, this is how the root says that no test takes the blame.
  on('diagnostic', (task, _args, call) => {
    if (task === root) ending.disowned();
    return call();
  });
}

const silenced = new WeakSet<Task>();

/** The report would go to standard output in binary, between the lines that explain a crash. */
function silence(root: Task): void {
  if (silenced.has(root)) return;
  silenced.add(root);
  intercept(root.reporter, 'push', (args, call) => args[0] !== null || call(args));
}

/** An unmet plan fails a test just as a thrown string does, so it is caught where it is checked. */
function watchPlan(test: Task, run: FileRun): void {
  let current: object | null = null;
  Object.defineProperty(test, 'plan', {
    get: () => current,
    set(plan: object) {
      current = plan;
      intercept(plan, 'check', (args, call) => {
        try {
          return call(args);
        } catch (failure) {
          run.planFailed(test, failure as object);
          throw failure;
        }
      });
    },
  });
}
