// The parts of the project's Mocha that Redproof uses. They are the same from version 9 to 12.
import type { EventEmitter } from 'node:events';
import { existsSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { TOOLCHAIN } from '../../../runtime/trace/loaders.ts';

export const MOCHA_FILES = /[\\/]node_modules[\\/]mocha[\\/]/;

/** Mocha, and the packages that transform modules for it. */
export const TOOL_FILES = new RegExp(`${MOCHA_FILES.source}|${TOOLCHAIN.source}`);

/** A test or a hook. */
export interface Runnable {
  type?: 'test' | 'hook';
  parent: Suite;
  file?: string;
  timeout(): number;
  retries(): number;
  titlePath(): string[];
  isPending(): boolean;
  /** For a further try of a test: the first one. */
  retriedTest?(): Runnable | undefined;
}

export type HookType = 'beforeAll' | 'beforeEach' | 'afterEach' | 'afterAll';

export interface Suite extends EventEmitter {
  parent?: Suite;
  file?: string;
  tests: Runnable[];
  suites: Suite[];
  getHooks(type: HookType): Runnable[];
  hasOnly(): boolean;
  eachTest(visit: (test: Runnable) => void): void;
}

export interface Runner extends EventEmitter {
  /** How many of the tests `--grep` chooses. */
  grepTotal(suite: Pick<Suite, 'eachTest'>): number;
  abort(): void;
  dispose(): void;
}

export interface Mocha {
  suite: Suite;
  files: string[];
  loadFilesAsync(): Promise<void>;
  run(onEnd: (failures: number) => void): Runner;
}

export interface MochaClass {
  new (options: object): Mocha;
  interfaces: object;
  Suite: { prototype: object };
  Runnable: { prototype: object };
}

/** The options of the command line, the config and the manifest, as Mocha has read and checked them. */
export interface Options {
  spec: string[];
  extension: string[];
  ignore?: string[];
  file?: string[];
  require?: string[];
  recursive?: boolean;
  sort?: boolean;
  parallel?: boolean;
  jobs?: number;
  exit?: boolean;
}

export interface RunHelpers {
  /** Loads the modules of `--require`, and gives their root hooks and global fixtures as options. */
  handleRequires(modules?: string[]): Promise<object>;
  /** Loads an interface or a reporter that is not Mocha's own. */
  validateLegacyPlugin(options: object, name: string, known: object): void;
}

/** The path of a file in Mocha's `lib`, given without its extension. */
export function libPath(install: string, name: string): string {
  const path = join(install, 'lib', name);
  return existsSync(`${path}.cjs`) ? `${path}.cjs` : `${path}.js`;
}

export function lib<Exports>(install: string, name: string): Exports {
  const path = libPath(install, name);
  return createRequire(path)(path) as Exports;
}

export interface TakenOver {
  /** Resolves once Mocha's command has been started. Mocha ends the process if it rejects an option. */
  options: Promise<Options>;
  helpers: RunHelpers;
}

/** Makes Mocha's command stop once it has read and checked its options, before it loads any module for them. */
export function takeOverCommand(install: string): TakenOver {
  const shared = lib<RunHelpers>(install, 'cli/run-helpers');
  const helpers = { ...shared };
  // The command takes these two as it loads.
  Object.assign(shared, { handleRequires: () => Promise.resolve({}), validateLegacyPlugin: () => undefined });
  const command = lib<object>(install, 'cli/run');
  Object.assign(shared, helpers);
  return { helpers, options: new Promise((handler) => Object.assign(command, { handler })) };
}

export function startCommand(install: string, args: string[]): void {
  lib<{ main(args: string[]): unknown }>(install, 'cli/cli').main(args);
}
