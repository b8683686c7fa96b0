// The parts of Jest 29 and 30 that Redproof touches. Canaries check that an install agrees.
import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';

export interface ProjectConfig {
  id: string;
  rootDir: string;
  roots: string[];
  displayName?: { name: string };
  cacheDirectory: string;
  runner: string;
  testRunner: string;
  testEnvironment: string;
  runtime?: string;
  globals: { 'ts-jest'?: object };
  testMatch: string[];
  testRegex: (string | RegExp)[];
  testPathIgnorePatterns: string[];
  modulePathIgnorePatterns: string[];
  moduleFileExtensions: string[];
  setupFiles: string[];
  setupFilesAfterEnv: string[];
  globalSetup?: string;
  globalTeardown?: string;
  transform: TransformEntry[];
}

export type TransformEntry = [pattern: string, path: string, options?: object];

export interface Block {
  type: 'describeBlock';
  name: string;
  mode?: string;
  parent?: Block;
  children: (Block | Test)[];
}

export interface Test {
  type: 'test';
  name: string;
  mode?: string;
  parent: Block;
  concurrent: boolean;
  failing: boolean;
  timeout?: number;
  /** Made where the test is declared. */
  asyncError: { stack?: string };
  /** Each is a thrown value, or a pair of it and an error made at the declaration. */
  errors: unknown[];
}

export interface Hook {
  type: 'beforeAll' | 'afterAll' | 'beforeEach' | 'afterEach';
  timeout?: number;
}

export interface CircusState {
  rootDescribeBlock: Block;
  hasFocusedTests: boolean;
  testNamePattern?: RegExp | null;
  testTimeout: number;
  unhandledErrors: unknown[];
  describeRetryOptions?: WeakMap<Block, unknown>;
}

export type CircusEvent =
  | { name: 'run_start' | 'teardown' }
  | { name: 'run_describe_start' | 'run_describe_finish'; describeBlock: Block }
  | { name: 'test_started' | 'test_fn_start' | 'test_fn_success' | 'test_done' | 'test_skip'; test: Test }
  | { name: 'test_fn_failure'; test: Test; error: unknown }
  | { name: 'hook_start'; hook: Hook }
  | { name: 'hook_failure'; hook: Hook; error: unknown; test?: Test; describeBlock?: Block }
  | { name: 'error'; error: unknown };

export interface Environment {
  global: typeof globalThis;
  handleTestEvent?(event: CircusEvent, state: CircusState): unknown;
}

export interface ScriptTransformer {
  _cache: { configString: string; transformedFiles: Map<string, unknown> };
  transformSource(path: string, text: string, options: object): unknown;
}

export interface TransformPackage {
  createScriptTransformer(config: ProjectConfig): Promise<ScriptTransformer>;
}

export type RuntimeArguments = [
  config: ProjectConfig,
  environment: Environment,
  resolver: object,
  transformer: ScriptTransformer,
  texts: Map<string, string>,
  ...rest: unknown[],
];

export interface TestWorker {
  setup(data: { serializableResolvers: object[] }): unknown;
  worker(data: {
    config: object;
    globalConfig: object;
    path: string;
    context: object;
  }): Promise<{ console?: { message: string }[] }>;
}

/** `require` as the last of a chain of packages has it, each found from the one before, as pnpm needs. */
export function requireIn(install: string, ...chain: string[]): NodeJS.Require {
  return createRequire(join(folderIn(install, ...chain), 'package.json'));
}

export function folderIn(install: string, ...chain: string[]): string {
  return chain.reduce(
    (folder, name) => dirname(createRequire(join(folder, 'package.json')).resolve(`${name}/package.json`)),
    install,
  );
}
