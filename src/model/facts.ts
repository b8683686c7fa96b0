// What a run of one test file reports, in the same shape for every runner. The judges decide from these
// facts.
import type { SideEffects } from './guard.ts';
import type { TestFile, TestName } from './identity.ts';
import type { InputRecord } from './inputs.ts';

/** A stack frame, at its place in the original source. */
export interface Frame {
  /** `project` is any file outside installed packages. Frames of Node and of Redproof are dropped. */
  owner: 'project' | 'package' | 'runner';
  /** Relative to the session's root. */
  file: string;
  line: number;
  column: number;
}

/** What the runner's structures say an error is. Message text never decides it. */
export type ErrorKind =
  /** A matcher, snapshot or assertion count of the runner's own `expect`. */
  | 'matcher'
  /** `node:assert` or a library like it, which the code under test may call too. */
  | 'assert'
  /** A failed Testing Library query. */
  | 'query'
  /** An error that a type checker reports. */
  | 'type'
  | 'timeout'
  /** Any other thrown value. */
  | 'thrown'
  /** A failure that the runner itself made up, or a shape that the adapter does not know. */
  | 'unknown';

/** Where an error arose. `load` and `unhandled` belong to the file, the others to a test. */
export type Phase = 'body' | 'hook' | 'load' | 'unhandled';

export interface ErrorFacts {
  kind: ErrorKind;
  phase: Phase;
  /** The error's `name`, then the names of its classes. */
  names: string[];
  /** The error's `code`, such as `ENOENT`. */
  code?: string;
  /** The text to show to people. No verdict depends on it. */
  message: string;
  /** Innermost first. */
  frames: Frame[];
  /** The installed package in which the error was made, by its stack. */
  madeIn?: string;
  /** A known assertion library made the error to say that an expectation failed. */
  byLibrary?: true;
  expected?: string;
  actual?: string;
}

export interface TestFacts extends TestName {
  /** `interrupted`: it was running when the process hung or died. `not-run`: its turn never came. */
  state: 'passed' | 'failed' | 'skipped' | 'interrupted' | 'not-run';
  /** The test's own errors, and those of the hooks of the suites around it. */
  errors: ErrorFacts[];
  /** Declared as expected to fail. */
  inverted: boolean;
  /** The fixtures that had been set up when the test's body ended or should have begun. */
  fixtures: string[];
  /** The probes that the test executed, with those executed at load or in a `beforeAll` above it. */
  reached: number[];
  durationMs: number;
  /** What the test and its own hooks printed in a plain run, where the runner tells that apart. */
  output?: string;
  /** Where the test file declares it. Known when the request asked for `lines`. */
  line?: number;
  /**
   * The test's process was still alive well after every test had ended, and a plain run would wait for it.
   */
  lingered?: boolean;
}

/** How a run ended. `step` is what the process was doing when it was ended or died. */
export type Ending =
  | { kind: 'finished' }
  | { kind: 'hung'; step: Step }
  /** `fromOutside`: a signal ended it that neither Redproof nor the run had sent. */
  | { kind: 'crashed'; step: Step; detail: string; fromOutside?: boolean };

export type Step = 'load' | 'hook' | 'body';

/** Code that took far more steps than without its mutant. It may be endless, or only slow. */
export interface Runaway {
  steps: number;
  /** The test that was running. */
  test?: TestName;
}

/** What one run of one test file recorded. The shape is the same for every runner. */
export interface RunFacts {
  file: TestFile;
  ending: Ending;
  /** In the order of declaration. Empty if the file did not load. */
  tests: TestFacts[];
  /** The probes that were executed while no test ran: at load, in a hook of a suite, or after the last test. */
  reachedOutsideTests?: number[];
  /** How many times the run executed a probe. */
  steps?: number;
  /** Given if the code was stopped for taking too many steps. The tests' states then say nothing. */
  runaway?: Runaway;
  /** The steps of a run with a step limit came to `MANY_STEPS`. */
  tookManySteps?: boolean;
  /** Errors of the file as a whole. */
  errors: ErrorFacts[];
  /** The files whose replaced text the test process confirmed that it evaluated. */
  applied: string[];
  /** By source file that was loaded only as a build: the ranges of the function bodies that never ran. */
  idleInBuilds?: Record<string, [start: number, end: number][]>;
  /** The runner's set-up files for this test file. They are test code wherever they lie. */
  setupFiles: string[];
  inputs: InputRecord;
  /** What a plain run printed, up to 1 MiB. */
  output?: string;
  /** Given for a guarded run. */
  effects?: SideEffects;
  /** The test that was running when the guard first refused something in the test process. */
  refusedIn?: TestName;
  /** The file holds type tests, which a variant can fail although nothing executes it. */
  checksTypes?: boolean;
  /** Counts the runs of this operating-system process, from 1. A first run inherits no state. */
  runInProcess: number;
  /** A used process gave the run up, so these facts say nothing. The run loop hands no such run to a judge. */
  abandoned?: boolean;
  /** The process was shown to hold nothing of this run afterwards, so a later run in it inherits nothing. */
  leftClean?: boolean;
  durationMs: number;
}
