// The parts of Vitest that the worker relies on, beyond its public types. The canaries check them.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';

export interface Task {
  type: 'test' | 'suite';
  name: string;
  mode: string;
  suite?: Suite;
  file: Suite;
  concurrent?: boolean;
  location?: { line: number };
  result?: { state: string; errors?: Record<string, unknown>[]; duration?: number };
}

export interface Suite extends Task {
  tasks: Task[];
  /** Given for a file. */
  filepath?: string;
}

export interface Test extends Task {
  context: { signal: AbortSignal };
  timeout: number;
  fails?: boolean;
  retry?: unknown;
}

export interface TestRunner {
  config: { hookTimeout: number };
  onBeforeCollect?(paths: string[]): unknown;
  onCollected?(files: Suite[]): unknown;
  onBeforeRunSuite?(suite: Suite): unknown;
  onAfterRunSuite?(suite: Suite): unknown;
  onBeforeTryTask?(test: Test, options: unknown): unknown;
  runTask?(test: Test): unknown;
  onAfterTryTask?(test: Test, options: unknown): unknown;
  onTaskFinished?(test: Test): unknown;
  onAfterRunTask?(test: Test): unknown;
  onAfterRunFiles?(files: Suite[]): unknown;
}

export type RunnerClass = new (config: unknown) => TestRunner;

/** Where hooks are registered while a file is collected. */
export interface Collector {
  on(...args: unknown[]): void;
}

export interface WorkerState {
  config: {
    runner?: string;
    includeTaskLocation?: boolean;
    snapshotOptions: { updateSnapshot: string; snapshotEnvironment?: object };
  };
  moduleExecutionInfo: Map<string, unknown>;
  onCleanup: (teardown: () => unknown) => void;
}

export interface Vitest {
  /** All that a test can import from `vitest`. */
  api: Record<string, unknown>;
  TestRunner: RunnerClass;
  getTestFn: (test: Test) => () => unknown;
  getCurrentSuite: () => Collector;
  chai: {
    expect: object;
    Assertion: { prototype: object };
    AssertionError: new () => Error;
    util: { flag(assertion: unknown, name: string): unknown };
  };
  vi: Record<'useRealTimers' | 'restoreAllMocks' | 'unstubAllGlobals' | 'unstubAllEnvs', () => void>;
}

/** Vitest 4 dropped vite-node, and with it this entry. */
export function usesViteNode(install: string): boolean {
  return existsSync(join(install, 'dist', 'execute.js'));
}

export function importFrom<T>(install: string, file: string): Promise<T> {
  return import(pathToFileURL(join(install, 'dist', file)).href) as Promise<T>;
}

export async function loadVitest(install: string): Promise<Vitest> {
  type Statics = Pick<Vitest, 'getTestFn' | 'getCurrentSuite'>;
  const api = await importFrom<Pick<Vitest, 'chai' | 'vi'> & { TestRunner?: RunnerClass & Statics }>(
    install,
    'index.js',
  );
  const { chai, vi, TestRunner } = api;
  if (TestRunner) {
    return {
      api,
      chai,
      vi,
      TestRunner,
      getTestFn: TestRunner.getTestFn,
      getCurrentSuite: TestRunner.getCurrentSuite,
    };
  }
  // Before 4.1, Vitest exports them from entries of their own.
  const { VitestTestRunner } = await importFrom<{ VitestTestRunner: RunnerClass }>(install, 'runners.js');
  const suite = await importFrom<{ getFn: Vitest['getTestFn'] } & Statics>(install, 'suite.js');
  return {
    api,
    chai,
    vi,
    TestRunner: VitestTestRunner,
    getTestFn: suite.getFn,
    getCurrentSuite: suite.getCurrentSuite,
  };
}
