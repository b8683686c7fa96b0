// Follows the tests of `bun test` as they run, and reports their steps, errors and reach. Bun's report gives their states.
import type { ErrorFacts, Phase } from '../../../model/facts.ts';
import { callSiteLine } from '../../../runtime/call-site.ts';
import { ChosenTests } from '../../../runtime/chosen-tests.ts';
import { describeError } from '../../../runtime/errors.ts';
import { emit } from '../../../runtime/events.ts';
import { isRecord } from '../../../runtime/intercept.ts';
import { Reach } from '../../../runtime/reach.ts';
import type { Recorder } from '../../../runtime/trace/recorder.ts';
import { Bun, type Callable } from './bun.ts';
import type { HookType } from './declarations.ts';
import { isFromMatcher } from './matchers.ts';
import type { BunJob } from './protocol.ts';

export interface Marks {
  isSkipped?: boolean;
  isOnly?: boolean;
  inverted?: boolean;
  timeoutMs?: number;
}

/** A test, a suite, or the root of a file. */
export interface Task extends Marks {
  title?: string;
  line?: number;
  parent?: Task;
  /** Absent for a test. */
  children?: Task[];
  /** The test's place among those that have been reported. */
  index?: number;
  /** Whether the test's body, or a hook or a test of the suite, has run. */
  hasBegun?: boolean;
  /** The run leaves it out, though Bun does not know that. */
  isLeftOut?: boolean;
  errors?: ErrorFacts[];
}

/** The time from a first `beforeEach` to the last `afterEach`. Bun does not say for which test a hook runs. Tests that run at once share one turn. */
interface Turn {
  tests: Set<Task>;
  /** How many tests have had their first `beforeEach`, and not their last `afterEach`. */
  open: number;
  /** Its `beforeEach` hooks were not run, as its test is left out. */
  isLeftOut?: boolean;
}

export class FileRun {
  readonly reach = new Reach<Task | Turn>(() => this.#hasLoadedModule);
  readonly isPlain: boolean;
  /** The timeout of a test or hook that has none of its own. */
  timeoutMs: number;
  /** `only` is applied here, and not by Bun. */
  readonly appliesOnly: boolean;
  readonly #job: BunJob;
  readonly #recorder: Recorder;
  readonly #chosen: ChosenTests<Task>;
  /** The root of the file that loads or runs now, and whether its tests have been reported. */
  #file: { path: string; root: Task; tests?: Task[] } | undefined;
  #declaringSuite: Task | undefined;
  #declared = 0;
  #turn: Turn | undefined;
  #hasLoadedPreloads = false;
  /** Bun's node:test runs its hooks inside the test, where their errors cannot be told from the test's own. */
  #usesNodeTest = false;
  /** Bun does not tell when it has evaluated a module, so the rest of the turn counts as its loading. */
  #hasLoadedModule = false;

  constructor(job: BunJob, recorder: Recorder) {
    this.#job = job;
    this.#recorder = recorder;
    this.#chosen = new ChosenTests(job);
    this.timeoutMs = job.timeoutMs;
    this.isPlain = !!job.plain;
    this.appliesOnly = job.hiddenVariables.some(([name, value]) => name === 'CI' && value === null);
  }

  preloadsLoaded(): void {
    this.#hasLoadedPreloads = true;
  }

  moduleLoads(text: string): void {
    this.#usesNodeTest ||= /['"]node:test['"]/.test(text);
    this.#hasLoadedModule = true;
  }

  declare(kind: 'test' | 'suite', title: string | undefined, marks: Marks): Task {
    const parent = this.#declaringSuite ?? this.#currentFile().root;
    const line = this.#job.lines && kind === 'test' ? callSiteLine(Bun.main) : undefined;
    const task = { ...marks, title, line, parent, ...(kind === 'suite' && { children: [] }) };
    parent.children?.push(task);
    return task;
  }

  /** Bun calls the function of a suite once the file has loaded, and waits for it. */
  suite(own: Callable, taskFor: (values: unknown[]) => Task): Callable {
    return around(own, (args, call) => {
      this.#declaringSuite = taskFor(args);
      return observed(call, args, () => (this.#declaringSuite = undefined));
    });
  }

  body(own: Callable, taskFor: (values: unknown[]) => Task): Callable {
    return around(own, (args, call) => {
      const test = taskFor(args);
      this.#announce();
      if (test.isLeftOut || this.#chosen.isPastLast) return this.#leaveOut(test, args, own);
      this.#turn?.tests.add(test);
      for (let task: Task | undefined = test; task; task = task.parent) task.hasBegun = true;
      test.errors = [];
      this.#recorder.step('body', test.timeoutMs ?? this.timeoutMs, test.index);
      const ended = (failed: boolean, thrown?: unknown): void => {
        if (failed) test.errors?.push(this.#describe(thrown, 'body'));
        this.#chosen.ended(test, failed !== !!test.inverted);
      };
      return observed(call, args, ended, own.length >= args.length);
    });
  }

  hook(type: HookType, own: Callable, timeoutMs?: number): Callable {
    const suite = this.#hasLoadedPreloads ? (this.#declaringSuite ?? this.#currentFile().root) : undefined;
    const isForEach = type.endsWith('Each');
    return around(own, (args, call) => {
      if (suite) this.#announce();
      if (!isForEach) this.#closeTurn();
      if (this.#isNeedless(type, suite)) return skipped(args, own);
      if (!isForEach) this.reach.enterSuite(suite);
      if (type === 'beforeAll' && suite) suite.hasBegun = true;
      this.#recorder.step('hook', timeoutMs ?? this.timeoutMs);
      const turn = this.#turn;
      return observed(
        call,
        args,
        (failed, thrown) => {
          for (const test of failed && type === 'afterEach' ? (turn?.tests ?? []) : [])
            test.errors?.push(this.#describe(thrown, 'hook'));
        },
        own.length >= args.length,
      );
    });
  }

  /** For the `beforeEach` that comes before all others. */
  openTurn(): void {
    this.#announce();
    if (!this.#turn?.open) this.#closeTurn();
    if (!this.#turn) {
      this.#hasLoadedModule = false;
      this.#turn = { tests: new Set(), open: 0 };
      this.reach.enterSuite(this.#file?.root);
      this.reach.startTest(this.#turn);
    }
    this.#turn.open++;
  }

  /** For an `afterEach` of every test. The hooks that come after it still belong to the turn. */
  endTurn(): void {
    if (this.#turn) this.#turn.open--;
  }

  end(): void {
    this.#announce();
    this.#closeTurn();
    this.reach.close();
  }

  #closeTurn(): void {
    const turn = this.#turn;
    this.#turn = undefined;
    if (!turn) return;
    const reached = this.reach.endTest(turn, [...turn.tests].flatMap(tasksAbove));
    for (const { index = 0, errors = [] } of turn.tests) {
      const state = errors.length > 0 ? 'failed' : 'passed';
      emit({ type: 'result', test: index, result: { state, errors, fixtures: [], reached, durationMs: 0 } });
    }
  }

  /** Whether the hook only serves tests that the run leaves out. */
  #isNeedless(type: HookType, suite: Task | undefined): boolean {
    if (type === 'afterAll') return !!suite && !suite.hasBegun && !this.#isAnyWanted(suite);
    if (type === 'beforeAll') return !!suite && !this.#isAnyWanted(suite);
    const served = this.isPlain && suite ? testsUnder(suite) : [];
    if (served.length > 0 && served.every(({ isLeftOut }) => isLeftOut)) return true;
    if (type === 'afterEach') return !!this.#turn && !!this.#turn.isLeftOut;
    const next = this.#file?.tests?.find((test) => !test.hasBegun && !test.isSkipped);
    const isNeedless =
      this.#chosen.isPastLast || (!!next?.isLeftOut && this.#turn?.open === 1 && !this.isPlain);
    if (isNeedless && this.#turn) this.#turn.isLeftOut = true;
    return isNeedless;
  }

  #isAnyWanted(suite: Task): boolean {
    const tests = testsUnder(suite).filter(({ isSkipped }) => !isSkipped);
    return !this.#chosen.isPastLast && (tests.length === 0 || tests.some(({ isLeftOut }) => !isLeftOut));
  }

  #leaveOut(test: Task, args: unknown[], own: Callable): unknown {
    test.isSkipped = true;
    const result = { state: 'skipped' as const, errors: [], fixtures: [], reached: [], durationMs: 0 };
    emit({ type: 'result', test: test.index ?? 0, result });
    return skipped(args, own);
  }

  #currentFile(): { path: string; root: Task; tests?: Task[] } {
    if (this.#file?.path === Bun.main) return this.#file;
    this.#closeTurn();
    this.reach.enterSuite(undefined);
    return (this.#file = { path: Bun.main, root: { children: [] } });
  }

  /** Reports the file's tests, which are all known once the first of them, or of their hooks, runs. */
  #announce(): void {
    const file = this.#file;
    if (!file || file.tests) return;
    file.tests = testsUnder(file.root);
    const isChosen = chosenByOnly(file.root);
    const tests = file.tests.map((test) => {
      const titles = [test, ...tasksAbove(test)].flatMap(({ title }) => title ?? []).toReversed();
      const name = this.#job.isShared ? [file.path, ...titles] : titles;
      this.#chosen.declared(test, name);
      test.index = this.#declared++;
      test.isSkipped ||= tasksAbove(test).some(({ isSkipped }) => isSkipped);
      test.isLeftOut = this.#chosen.isUnwanted(test) || (this.appliesOnly && !isChosen.has(test));
      return {
        name,
        line: test.line,
        inverted: !!test.inverted,
        skipped: test.isLeftOut || !!test.isSkipped,
      };
    });
    emit({ type: 'declared', tests });
    this.#hasLoadedModule = false;
  }

  #describe(thrown: unknown, phase: Phase): ErrorFacts {
    const error = this.#recorder.unrecorded(() => describeError(thrown, phase));
    if (this.#usesNodeTest) return { ...error, kind: 'unknown' };
    return isFromMatcher(thrown, error) ? { ...error, kind: 'matcher' } : error;
  }
}

/** Bun goes by a function's length to tell whether it takes a callback, and a proxy keeps that. */
function around(own: Callable, run: (args: unknown[], call: Callable) => unknown): Callable {
  return new Proxy(own, { apply: (_, self: unknown, args: unknown[]) => run(args, own.bind(self)) });
}

/** Calls a function of the project, and tells how it ended, whether it returns, gives a promise or takes a callback. */
function observed(
  call: Callable,
  args: unknown[],
  onEnd: (failed: boolean, thrown?: unknown) => void,
  mayCallBack = false,
): unknown {
  const done = mayCallBack && isCallback(args.at(-1)) ? (args.at(-1) as Callable) : undefined;
  const reporting = (error?: unknown): unknown => (onEnd(!!error, error), done?.(error));
  const failed = (thrown: unknown): never => {
    onEnd(true, thrown);
    throw thrown;
  };
  let result: unknown;
  try {
    result = call(...(done ? args.with(-1, reporting) : args));
  } catch (thrown) {
    failed(thrown);
  }
  const passed = (): unknown => done ?? onEnd(false);
  if (isRecord(result) && typeof result['then'] === 'function')
    return Promise.resolve(result).then(() => void passed(), failed);
  passed();
  return result;
}

/** Whether the argument is Bun's `done`, and no value of a table or context of a test. */
function isCallback(value: unknown): boolean {
  return typeof value === 'function' && /^(?:bound )?done$/.test(value.name);
}

function skipped(args: unknown[], own: Callable): undefined {
  if (own.length >= args.length && isCallback(args.at(-1))) (args.at(-1) as Callable)();
}

function testsUnder(task: Task): Task[] {
  return task.children?.flatMap(testsUnder) ?? [task];
}

function tasksAbove({ parent }: Task): Task[] {
  return parent ? [parent, ...tasksAbove(parent)] : [];
}

/** The tests that run, given the marks of `only`. The innermost marks win. */
function chosenByOnly(root: Task): Set<Task> {
  const holdsMark = (task: Task): boolean => !!task.isOnly || !!task.children?.some(holdsMark);
  const chosenIn = (task: Task): Task[] =>
    task.children?.some(holdsMark) ? task.children.filter(holdsMark).flatMap(chosenIn) : testsUnder(task);
  return new Set(chosenIn(root));
}
