// Supplies the hooks and the members of tasks that Vitest lacks before 3.2, and that following a run relies on.
import { intercept, isRecord } from '../../../../runtime/intercept.ts';
import type { FileRun } from '../file-run.ts';
import { importFrom, type RunnerClass, type Suite, type Test } from '../internals.ts';
import { testsUnder } from '../tasks.ts';

/** An old version gives its timeout neither a class nor a signal. */
const TIMED_OUT = /^Test timed out in (\d+)ms\./;
/** A timer may fire a little before the clock says that its time is up. */
const TIMER_SLACK_MS = 2;

const now = performance.now.bind(performance);

type HooksOf = (suite: Suite) => { afterEach: (() => unknown)[] };

export async function withNewerHooks(Base: RunnerClass, install: string): Promise<RunnerClass> {
  const suiteApi = await importFrom<{ getHooks?: HooksOf }>(install, 'suite.js').catch(() => undefined);
  const timeouts = new Map<Test, AbortController>();
  /** The tests whose try has begun, and whose end has not been passed on. */
  const trying = new Set<Test>();

  return class extends Base {
    override onCollected(files: Suite[]): unknown {
      for (const test of files.flatMap(testsUnder)) if (!('signal' in test.context)) this.#complete(test);
      return super.onCollected?.(files);
    }

    override onBeforeTryTask(test: Test, options: unknown): unknown {
      trying.add(test);
      return super.onBeforeTryTask?.(test, options);
    }

    override async runTask(test: Test): Promise<void> {
      const started = now();
      try {
        await super.runTask?.(test);
      } catch (error) {
        const [, limit] = TIMED_OUT.exec(isRecord(error) ? String(error['message']) : '') ?? [];
        if (now() - started + TIMER_SLACK_MS >= Number(limit)) timeouts.get(test)?.abort(error);
        throw error;
      }
    }

    override onTaskFinished(test: Test): unknown {
      return trying.delete(test) ? super.onTaskFinished?.(test) : undefined;
    }

    #complete(test: Test): void {
      const timeout = new AbortController();
      timeouts.set(test, timeout);
      Object.defineProperty(test.context, 'signal', { value: timeout.signal });
      test.timeout ??= Reflect.get(this.config, 'testTimeout') as number;
      const hooks = suiteApi?.getHooks?.(test.suite ?? test.file).afterEach;
      if (!hooks || hooks.some((hook) => markers.has(hook))) return;
      // The config decides from which end the hooks run.
      const marker = (context?: { task: Test }): unknown => context && this.onTaskFinished(context.task);
      markers.add(marker);
      hooks.unshift(marker);
      hooks.push(marker);
    }
  };
}

/** The `afterEach` hooks that stand in for `onTaskFinished`. */
const markers = new WeakSet<object>();

/** In Vitest 1 a file has no `file`, and Vitest would follow one for ever. So the file has it only while the run looks. */
export function lendFileLinks(run: FileRun): void {
  for (const method of ['suiteStarted', 'suiteEnded']) {
    intercept(run, method, (args, call) => {
      const suite = args[0] as Partial<Suite>;
      if (suite.file) return call(args);
      suite.file = suite as Suite;
      try {
        return call(args);
      } finally {
        delete suite.file;
      }
    });
  }
}
