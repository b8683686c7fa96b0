// Follows jest-jasmine2, the default test framework of Jest 26, and tells of it in the events of jest-circus.
import { intercept, isRecord } from '../../../../runtime/intercept.ts';
import type { Block, CircusEvent, CircusState, Hook, Test } from '../internals.ts';
import type { Listener } from './old-events.ts';

/** A test's body or a hook. */
interface Step {
  fn(done: () => void): unknown;
  timeout?(): number;
}

interface Failure {
  error?: unknown;
  message: string;
}

interface Spec {
  description: string;
  disabled?: boolean;
  markedPending?: boolean;
  markedTodo?: boolean;
  /** Made where the test is declared. Jasmine fails the test with it when a step outlasts its timeout. */
  initError: Error;
  queueableFn: Step;
  result: { status?: string; failedExpectations: Failure[] };
}

interface Suite extends Record<'beforeAllFns' | 'afterAllFns' | 'beforeFns' | 'afterFns', Step[]> {
  id: string;
  description: string;
  children: (Suite | Spec)[];
}

interface Jasmine {
  _DEFAULT_TIMEOUT_INTERVAL: number;
  getEnv(): { topSuite(): Suite; addReporter(reporter: object): void };
}

/** Does nothing under another test framework. */
export function followJasmine(runtime: object, global: object, listener: Listener): void {
  let isFollowed = false;
  // Jasmine loads parts of itself after it has put its globals in the sandbox, and before any set-up file.
  intercept(runtime, 'requireInternalModule', (args, call) => {
    const jasmine: unknown = Reflect.get(global, 'jasmine');
    if (!isFollowed && isRecord(jasmine) && 'getEnv' in jasmine) {
      isFollowed = true;
      const typed = jasmine as unknown as Jasmine;
      intercept(typed.getEnv(), 'execute', (given, execute) => {
        new JasmineRun(typed, listener).begin();
        return execute(given);
      });
    }
    return call(args);
  });
}

class JasmineRun {
  readonly #jasmine: Jasmine;
  readonly #listener: Listener;
  readonly #blocks = new Map<string, Block>();
  readonly #specs = new Map<Spec, Test>();
  readonly #state: CircusState;
  readonly #uncaught = new Set<unknown>();
  /** The value that is being reported. Jasmine rewrites some errors on the way to a test's result. */
  #thrown: { value: unknown } | undefined;

  constructor(jasmine: Jasmine, listener: Listener) {
    this.#jasmine = jasmine;
    this.#listener = listener;
    this.#state = {
      rootDescribeBlock: this.#blockOf(jasmine.getEnv().topSuite(), undefined),
      hasFocusedTests: false,
      testTimeout: jasmine['_DEFAULT_TIMEOUT_INTERVAL'],
      unhandledErrors: [],
    };
  }

  begin(): void {
    const env = this.#jasmine.getEnv();
    this.#tell({ name: 'run_start' });
    this.#tell({ name: 'run_describe_start', describeBlock: this.#state.rootDescribeBlock });
    for (const [spec, test] of this.#specs) this.#follow(spec, test);
    this.#notingThrown(env, 'fail');
    intercept(process, 'emit', (args, call) => {
      if (args[0] === 'uncaughtException' || args[0] === 'unhandledRejection') this.#uncaught.add(args[1]);
      return call(args);
    });
    const onSuite =
      (name: 'run_describe_start' | 'run_describe_finish') =>
      ({ id }: { id: string }): void => {
        const describeBlock = this.#blocks.get(id);
        if (describeBlock) this.#tell({ name, describeBlock });
      };
    env.addReporter({
      suiteStarted: onSuite('run_describe_start'),
      suiteDone: onSuite('run_describe_finish'),
    });
  }

  #blockOf(suite: Suite, parent: Block | undefined): Block {
    const block: Block = { type: 'describeBlock', name: suite.description, parent, children: [] };
    this.#blocks.set(suite.id, block);
    block.children = suite.children.map((child) =>
      'children' in child ? this.#blockOf(child, block) : this.#testOf(child, block),
    );
    for (const step of [suite.beforeAllFns, suite.afterAllFns, suite.beforeFns, suite.afterFns].flat()) {
      intercept(step, 'fn', (args, call) => {
        this.#tell({ name: 'hook_start', hook: { type: 'beforeEach', timeout: step.timeout?.() } });
        return call(args);
      });
    }
    return block;
  }

  #testOf(spec: Spec, parent: Block): Test {
    const test: Test = {
      type: 'test',
      name: spec.description,
      mode: spec.disabled || spec.markedPending || spec.markedTodo ? 'skip' : undefined,
      parent,
      concurrent: false,
      failing: false,
      timeout: spec.queueableFn.timeout?.(),
      asyncError: { stack: spec.initError.stack },
      errors: [],
    };
    this.#specs.set(spec, test);
    return test;
  }

  #follow(spec: Spec, test: Test): void {
    let isInBody = false;
    const told = new Set<Failure | undefined>();
    const skipIfLeftOut = (): void => void (spec.markedPending ||= test.mode === 'skip');
    skipIfLeftOut();
    intercept(spec, 'execute', (args, call) => (skipIfLeftOut(), call(args)));
    // Jasmine asks for the hooks only of a test that is going to run.
    intercept(spec, 'beforeAndAfterFns', (args, call) => {
      this.#tell({ name: 'test_started', test });
      const { befores, afters } = call(args) as Record<'befores' | 'afters', Step[]>;
      const fn = (done: () => void): void => {
        isInBody = false;
        this.#tell({ name: 'test_fn_success', test });
        done();
      };
      return { befores, afters: [{ fn }, ...afters] };
    });
    intercept(spec.queueableFn, 'fn', (args, call) => {
      isInBody = true;
      this.#tell({ name: 'test_fn_start', test });
      return call(args);
    });
    this.#notingThrown(spec, 'onException');
    intercept(spec, 'addExpectationResult', (args, call) => {
      const result = call(args);
      if (args[0]) return result;
      told.add(spec.result.failedExpectations.at(-1));
      const thrown = this.#thrown ? this.#thrown.value : (args[1] as Failure).error;
      this.#failed(test, thrown === spec.initError ? spec.initError.message : thrown, isInBody);
      return result;
    });
    intercept(spec, 'resultCallback', (args, call) => {
      const result = call(args);
      const { status, failedExpectations } = spec.result;
      // What Jest adds as a test ends: a snapshot's error, or the stack of an assertion count's.
      for (const { error, message } of failedExpectations.filter((failure) => !told.has(failure)))
        test.errors.push(error ?? { message: message.split(/\n\s+at /)[0], stack: message });
      this.#tell({ name: status === 'passed' || status === 'failed' ? 'test_done' : 'test_skip', test });
      return result;
    });
  }

  #failed(test: Test, error: unknown, isInBody: boolean): void {
    const hook: Hook = { type: 'beforeEach' };
    test.errors.push([error]);
    if (this.#uncaught.has(error)) this.#tell({ name: 'error', error });
    else if (isInBody) this.#tell({ name: 'test_fn_failure', test, error });
    else this.#tell({ name: 'hook_failure', hook, error, test });
  }

  #notingThrown(owner: object, method: string): void {
    intercept(owner, method, (args, call) => {
      this.#thrown = { value: args[0] };
      try {
        return call(args);
      } finally {
        this.#thrown = undefined;
      }
    });
  }

  #tell(event: CircusEvent): void {
    this.#listener(event, this.#state);
  }
}
